#include "job/inputs.hpp"

#include <glib.h>

#include "job/fingerprint.hpp"
#include "outputs/earlier_rows.hpp"
#include "pipeline/resume_log.hpp"
#include "support/basics.hpp"
#include "util/text_file.hpp"

namespace vidette::test {
namespace {

class Planning : public testing::Test {
 protected:
  Planning() {
    std::filesystem::create_directories(folder / "in/sub");
    for (const char* name : {"in/a.avi", "in/a.mp4", "in/sub/b.mkv", "in/notes.txt"})
      folder.write(name, "x");
  }

  std::vector<std::string> planned(std::string Input::* member) const {
    std::vector<std::string> values;
    for (const Input& input : planInputs(job))
      values.push_back((input.*member).substr((folder / "").size()));
    return values;
  }

  TempFolder folder;
  Job job{.sources = {{.location = folder / "in"}}};
};

TEST_F(Planning, OutputsMirrorAFolderAndNeverShareAName) {
  job.outputs = {.mot = folder / "mot", .annotated = folder / "out"};
  EXPECT_THAT(planned(&Input::path), ElementsAre("in/a.avi", "in/a.mp4", "in/sub/b.mkv"));
  EXPECT_THAT(planned(&Input::annotated), ElementsAre("out/a.mp4", "out/a-2.mp4", "out/sub/b.mkv"));
  EXPECT_THAT(planned(&Input::mot), ElementsAre("mot/a.txt", "mot/a-2.txt", "mot/sub/b.txt"));
  EXPECT_THAT(planInputs(job)[0].notes, ElementsAre(HasSubstr("notes.txt")));
  EXPECT_FALSE(std::filesystem::exists(folder / "out"));
}

TEST_F(Planning, NoOutputMayBeAnInputOrAnotherOutput) {
  job.outputs = {.json = folder / "in/sub/../a.mp4"};
  EXPECT_THAT(errorOf([&] { planInputs(job); }), HasSubstr("would overwrite the input"));
  job.outputs = {.json = folder / "x", .csv = folder / "x"};
  EXPECT_THAT(errorOf([&] { planInputs(job); }), HasSubstr("would overwrite another output"));
}

TEST_F(Planning, APartHasTheNamesThatItHasInTheWhole) {
  job.outputs = {.json = folder / "all.jsonl", .annotated = folder / "out"};
  job.sources[0].off = {"json", "track"};
  const Job part = splitJob(job).at(1).job;
  EXPECT_EQ(planInputs(part).at(0).annotated, folder / "out/a-2.mp4");
  EXPECT_EQ(part.sources.at(0).outputs.json, "");
  EXPECT_FALSE(part.track);
}

class Resuming : public Planning {
 protected:
  Resuming() { job.outputs.csv = folder / "rows.csv"; }

  /// Gives the names of the inputs that were run, of which only the first `most` finish.
  std::string runJob(std::size_t most = 3) {
    const auto fingerprint = [&](const Input& input) { return fingerprintOf(input, models); };
    std::vector<Input> inputs = planInputs(job);
    TableFile table(job.outputs.csv, "source,n\n", false, host);
    const ResumeLog log(job);
    log.skipFinished(inputs, fingerprint, {&table});
    std::string names;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const std::string row = inputs[i].id + ",1\n";
      table.write(row);
      if (i < most) log.noteFinished(inputs[i], fingerprint(inputs[i]), checksumOf(row), false);
      names += std::filesystem::path(inputs[i].path).filename().string() + " ";
    }
    return names;
  }

  std::string models = "first";
  std::atomic<bool> stopping = false;
  OutputHost host{[](const Notice& /*notice*/) {}, stopping};
};

TEST_F(Resuming, OnlyWhatIsUnfinishedOrHasChangedIsRunAgain) {
  g_setenv("VIDETTE_CACHE", (folder / "cache").c_str(), TRUE);
  EXPECT_EQ(runJob(1), "a.avi a.mp4 b.mkv ");
  EXPECT_EQ(runJob(), "a.mp4 b.mkv ");
  EXPECT_EQ(runJob(), "");
  EXPECT_EQ(std::ranges::count(readStart(job.outputs.csv, 4096), '\n'), 4);

  folder.write("in/a.mp4", "longer");
  EXPECT_EQ(runJob(), "a.mp4 ");
  std::filesystem::resize_file(job.outputs.csv, std::filesystem::file_size(job.outputs.csv) - 2);
  EXPECT_EQ(runJob(), "a.mp4 ");
  models = "second";
  EXPECT_EQ(runJob(), "a.avi a.mp4 b.mkv ");
}

}  // namespace
}  // namespace vidette::test

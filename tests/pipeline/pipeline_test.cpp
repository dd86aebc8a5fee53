#include "vidette/pipeline.hpp"

#include <map>

#include "support/harness.hpp"

namespace vidette::test {
namespace {

class PipelineTest : public testing::Test {
 protected:
  Job jobFor(int frames) const {
    return {.sources = {{.location = writeClip(folder, "clip.mkv", frames), .id = "gate"}},
            .stages = {{.model = tinyModel("finder")}}};
  }

  TempFolder folder;
};

TEST_F(PipelineTest, GivesEverySourcesFramesInOrderAndSparesThemAnothersFailure) {
  Job job = jobFor(15);
  job.sources.push_back({.location = folder.write("broken.mp4", "not a video"), .id = "broken"});
  job.sources.push_back({.location = writeClip(folder, "other.mkv", 9), .id = "yard"});
  job.outputs.annotated = folder / "out";
  Pipeline pipeline(job);
  std::map<std::string, std::uint64_t> frames;
  std::vector<Notice> notices;
  pipeline.onResult([&](const Result& result) {
    const auto index = static_cast<int>(frames[result.scene.source]++);
    EXPECT_EQ(result.scene.sequence, index);
    EXPECT_THAT(result.scene.objects.at(0).box, near(redRectFor(index).box(), 3));
  });
  pipeline.onNotice([&](const Notice& notice) { notices.push_back(notice); });
  const Summary summary = pipeline.run();

  EXPECT_THAT(frames, ElementsAre(std::pair("gate", 15), std::pair("yard", 9)));
  ASSERT_EQ(notices.size(), 1);
  EXPECT_THAT(notices[0].text, HasSubstr("broken.mp4"));
  EXPECT_EQ(summary.failedInputs, 1);
  EXPECT_EQ(summary.classes.at(0).detections, 24);
  EXPECT_EQ(summary.classes.at(0).tracks, 2);
  EXPECT_EQ(pipeline.progress().fraction, 1);
  EXPECT_THAT(errorOf([&] { pipeline.run(); }), HasSubstr("only once"));
}

TEST_F(PipelineTest, StagesAddToOneScene) {
  Job job = jobFor(2);
  job.stages.push_back({.model = tinyModel("meter"), .classes = {"blue"}});
  Pipeline pipeline(job);
  std::vector<std::string> stages;
  pipeline.onResult([&](const Result& result) {
    for (const Object& object : result.scene.objects)
      stages.push_back(object.stage + " " + object.label);
  });
  pipeline.run();
  EXPECT_THAT(stages, ElementsAre("finder red", "meter blue", "finder red", "meter blue"));
}

TEST_F(PipelineTest, StopsFromACallbackOrBeforeItStarts) {
  Job job = jobFor(200);
  job.stages[0].model = tinyModel("finder_slow");
  Pipeline pipeline(job);
  pipeline.onResult([&](const Result& /*result*/) { pipeline.stop(); });
  const Summary summary = pipeline.run();
  EXPECT_TRUE(summary.stopped);
  EXPECT_LT(summary.frames, 200);

  Pipeline early(job);
  early.stop();
  EXPECT_EQ(early.run().frames, 0);
}

TEST_F(PipelineTest, ACallbacksExceptionComesOutOfRun) {
  Pipeline pipeline(jobFor(20));
  int calls = 0;
  pipeline.onResult(
      [&](const Result& /*result*/) { throw std::domain_error(std::to_string(++calls)); });
  EXPECT_THROW(pipeline.run(), std::domain_error);
  EXPECT_EQ(calls, 1);
}

}  // namespace
}  // namespace vidette::test

#include "outputs/shared_outputs.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/basics.hpp"
#include "util/text_file.hpp"

namespace vidette::test {
namespace {

class SharedTables : public testing::Test {
 protected:
  std::string written() const { return readStart(path, 4096); }

  TempFolder folder;
  std::string path = folder / "table";
  std::atomic<bool> stopping = false;
  std::mutex mutex;
  std::vector<std::string> notices;
  OutputHost host{[this](const Notice& notice) {
                    const std::scoped_lock lock(mutex);
                    notices.push_back(notice.text);
                  },
                  stopping};
};

TEST_F(SharedTables, AFileIsHeldUntilItsLastSourceLeavesAndThenAddedTo) {
  const Outputs ofJob;
  SharedOutputs outputs(ofJob, host);
  folder.write("table", "old\n");
  auto first = outputs.lease({.json = path});
  auto second = outputs.lease({.json = path});
  EXPECT_EQ(written(), "old\n");
  first->tables.at(path)->post("one\n");
  first.reset();
  EXPECT_THAT(errorOf([&] { OutputFile(path, OutputFile::Mode::Replace); }),
              HasSubstr("another run is writing it"));
  second.reset();
  OutputFile(path, OutputFile::Mode::Append).write("two\n");
  outputs.lease({.json = path})->tables.at(path)->write("three\n");
  EXPECT_EQ(written(), "one\ntwo\nthree\n");
}

TEST_F(SharedTables, AppendingDropsATornLine) {
  using namespace std::string_literals;
  for (const auto& [left, kept] : {std::pair("h\na\nhalf"s, "h\na\n"),
                                   {"h\na\n\0\0\0"s, "h\na\n"},
                                   {"torn header", "h\n"},
                                   {"h\na\n", "h\na\n"}}) {
    folder.write("table", left);
    TableFile(path, "h\n", true, host).write("b\n");
    EXPECT_EQ(written(), kept + "b\n"s);
  }
}

TEST_F(SharedTables, ALiveSourceNeverWaitsForAStalledPipeAndItsLossIsCounted) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
  const std::string row = std::string(1023, 'x') + "\n";
  constexpr int kRows = 10'000;
  {
    TableFile table(path, "", false, host);
    for (int i = 0; i < kRows; ++i) table.post(row);
  }
  int taken = 0;
  for (std::string bytes(row.size(), ' '); ::read(reader, bytes.data(), bytes.size()) > 0;) ++taken;
  close(reader);
  EXPECT_THAT(notices, ElementsAre(HasSubstr("does not keep up"),
                                   HasSubstr("of " + std::to_string(kRows - taken) + " results")));
}

TEST(TopicOwners, OnlyTopicsThatCollideChange) {
  const BrokerAddress address = brokerAddressOf("mqtt://broker/site");
  TopicOwners owners;
  EXPECT_EQ(owners.topicOf(address, "a b"), "site/a_b");
  EXPECT_THAT(owners.topicOf(address, "a/b"), testing::MatchesRegex("site/a_b-[0-9a-f]{8}"));
  EXPECT_EQ(owners.topicOf(address, "a b"), "site/a_b");
  EXPECT_THAT(owners.topicOf(address, "status"), testing::StartsWith("site/status-"));
  const BrokerAddress common = brokerAddressOf("kafka://broker/all");
  EXPECT_EQ(owners.topicOf(common, "a"), owners.topicOf(common, "b"));
}

}  // namespace
}  // namespace vidette::test

#include "outputs/brokers/outbox.hpp"

#include <filesystem>
#include <fstream>

#include "support/basics.hpp"

namespace vidette::test {
namespace {

/// Capitals have events.
void addAll(Outbox& outbox, std::string_view letters, std::size_t bytes = 1) {
  for (const char letter : letters)
    outbox.add({.record = std::string(bytes, letter), .hasEvents = letter <= 'Z'});
}

std::string deliverAll(Outbox& outbox) {
  std::string letters;
  while (const auto message = outbox.takeNext()) {
    letters += message->record.front();
    outbox.settle(message->ticket, true);
  }
  return letters;
}

std::array<std::uint64_t, 4> countsOf(const Outbox& outbox) {
  PublishStatus status;
  outbox.report(status);
  return {status.sent, status.delivered, status.dropped, status.waiting};
}

TEST(Outbox, DropsTheOldestPlainRecordsFirstAndEventsLast) {
  Outbox outbox({.recordLimit = 4}, "");
  addAll(outbox, "aBcdEfg");
  EXPECT_EQ(deliverAll(outbox), "BEfg");
  addAll(outbox, "ABCDeFg");
  EXPECT_EQ(deliverAll(outbox), "BCDF");
  EXPECT_THAT(countsOf(outbox), ElementsAre(14, 8, 6, 0));
}

TEST(Outbox, KeepsToItsBytesAndNeverDropsWhatIsUnderWay) {
  Outbox outbox({.byteLimit = 300}, "");
  addAll(outbox, "a", 100);
  ASSERT_TRUE(outbox.takeNext());
  addAll(outbox, "bcde", 100);
  outbox.rewind();
  EXPECT_EQ(deliverAll(outbox), "ade");
}

TEST(Outbox, TheSpoolIsBoundedKeepsTheOrderAndOutlastsARestart) {
  const TempFolder folder;
  const PublishOptions options{.recordLimit = 2, .spool = folder / "spool", .spoolLimit = 4};
  {
    Outbox outbox(options, "broker");
    addAll(outbox, "aAbBc");
    EXPECT_EQ(deliverAll(outbox), "AbBc");
    addAll(outbox, "CDdEFG");
    ASSERT_TRUE(outbox.takeNext());
    EXPECT_THAT(errorOf([&] { Outbox(options, "broker"); }), HasSubstr("in use"));
    EXPECT_EQ(Outbox(options, "another").waiting(), 0);
    outbox.abandon();
    EXPECT_THAT(countsOf(outbox), ElementsAre(11, 4, 3, 4));
  }
  Outbox outbox(options, "broker");
  addAll(outbox, "h");
  EXPECT_EQ(deliverAll(outbox), "DEFGh");
  EXPECT_THAT(countsOf(outbox), ElementsAre(5, 5, 0, 0));
}

class DamagedSpool : public testing::Test {
 protected:
  static constexpr int kPage = 4096;
  static constexpr int kRecords = 300;

  /// Every tenth is longer than a page.
  static std::string recordOf(int number) {
    return "{\"n\":" + std::to_string(number) + ",\"x\":\"" +
           std::string(number % 10 == 0 ? 6000 : 900, 'x') + "\"}";
  }

  /// The first third is delivered.
  static void fill(Outbox& outbox) {
    for (int i = 0; i < kRecords; ++i) outbox.add({.record = recordOf(i), .hasEvents = true});
    for (int i = 0; i < kRecords / 3; ++i) {
      if (const auto message = outbox.takeNext()) outbox.settle(message->ticket, true);
    }
  }

  /// Gives how many were left, all of which must be whole, in order, and not delivered before.
  static int drain(Outbox& outbox) {
    int count = 0;
    for (int next = kRecords / 3; const auto message = outbox.takeNext(); ++next, ++count) {
      while (next < kRecords && recordOf(next) != message->record) ++next;
      EXPECT_LT(next, kRecords);
      outbox.settle(message->ticket, true);
    }
    EXPECT_EQ(outbox.waiting(), 0);
    return count;
  }

  void SetUp() override {
    Outbox outbox(options, "");
    fill(outbox);
    for (const auto& entry : std::filesystem::directory_iterator(options.spool)) {
      if (entry.path().extension() == ".db") file = entry.path();
    }
  }

  void zero(std::uintmax_t page) const {
    std::fstream(file, std::ios::in | std::ios::out).seekp(page * kPage) << std::string(kPage, 0);
  }

  int countAfterRestart() const {
    Outbox outbox(options, "");
    EXPECT_THAT(outbox.takeNote(), HasSubstr("kept as " + file.string() + ".damaged-"));
    const int count = drain(outbox);
    EXPECT_THAT(countsOf(outbox), ElementsAre(count, count, 0, 0));
    return count;
  }

  const TempFolder folder;
  const PublishOptions options{.spool = folder / "spool"};
  std::filesystem::path file;
};

TEST_F(DamagedSpool, LosesNothingWithItsHeader) {
  zero(0);
  EXPECT_EQ(countAfterRestart(), 200);
  EXPECT_EQ(Outbox(options, "").takeNote(), "");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(options.spool), {}), 2);
}

TEST_F(DamagedSpool, LosesNothingWithTheRootOfItsTree) {
  zero(1);
  EXPECT_EQ(countAfterRestart(), 200);
}

TEST_F(DamagedSpool, LosesOnlyThePagesThatAreGone) {
  const std::uintmax_t pages = std::filesystem::file_size(file) / kPage;
  for (const int back : {20, 21}) zero(pages - back);
  EXPECT_THAT(countAfterRestart(), testing::AllOf(testing::Ge(190), testing::Lt(200)));
}

TEST_F(DamagedSpool, KeepsWhatComesBeforeACut) {
  std::filesystem::resize_file(file, std::filesystem::file_size(file) - 10 * kPage - 100);
  EXPECT_THAT(countAfterRestart(), testing::AllOf(testing::Ge(150), testing::Lt(200)));
}

TEST_F(DamagedSpool, StartsAnewIfItIsNoDatabase) {
  std::ofstream(file) << "something else";
  EXPECT_EQ(countAfterRestart(), 0);
}

TEST_F(DamagedSpool, IsReplacedWhileItIsInUse) {
  // More than SQLite keeps in memory.
  constexpr int kMore = 600;
  {
    Outbox outbox(options, "");
    for (int i = 0; i < kMore; ++i) outbox.add({.record = recordOf(0), .hasEvents = true});
  }
  Outbox outbox(options, "");
  const std::uintmax_t pages = std::filesystem::file_size(file) / kPage;
  for (std::uintmax_t page = 2; page < pages; page += 50) zero(page);
  while (const auto message = outbox.takeNext()) outbox.settle(message->ticket, true);
  EXPECT_THAT(outbox.takeNote(), HasSubstr("damaged"));
  const auto [sent, delivered, dropped, waiting] = countsOf(outbox);
  EXPECT_EQ(sent, 200 + kMore);
  EXPECT_GT(delivered, 700);
  EXPECT_GT(dropped, 0);
  EXPECT_EQ(waiting, 0);
}

}  // namespace
}  // namespace vidette::test

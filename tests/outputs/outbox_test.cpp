#include "outputs/brokers/outbox.hpp"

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

}  // namespace
}  // namespace vidette::test

#include "recording/archive_clock.hpp"

#include <algorithm>

#include <gtest/gtest.h>

#include "recording/deletion.hpp"
#include "recording/simulated_machine.hpp"

namespace vidette::test {
namespace {

constexpr std::int64_t kHourNs = 3600 * kSecondNs;

KeptSegment hourOfFootage(const char* camera, std::int64_t hour) {
  return {{camera, {hour * kHourNs, (hour + 1) * kHourNs}}};
}

TEST(ArchiveClock, FootageWithoutItsTimeIsAsOldAsWhatFollowsIsLong) {
  const SimulatedMachine machine;
  ArchiveClock clock(machine);
  // Two cameras at once, then a start in 1970, then the right time again.
  std::vector segments{hourOfFootage("a", 500000), hourOfFootage("b", 500000),
                       hourOfFootage("a", 500001), hourOfFootage("a", 0),
                       hourOfFootage("a", 500009)};
  clock.resume(std::nullopt, segments);
  const std::vector<std::int64_t> trueHours{3, 3, 2, 1, 0};
  for (std::size_t i = 0; i < segments.size(); ++i)
    EXPECT_LE(ageOf(segments[i], {.archiveNs = clock.nowNs()}), trueHours[i] * kHourNs) << i;
  EXPECT_GE(ageOf(segments[0], {.archiveNs = clock.nowNs()}), 2 * kHourNs);
  EXPECT_TRUE(std::ranges::is_sorted(segments, {}, &KeptSegment::archiveNs));
}

TEST(ArchiveClock, TimeWhileTheMachineWasOffCountsOnlyIfTheClockIsTrusted) {
  SimulatedMachine machine;
  machine.trueNs = 10 * kHourNs;
  std::vector segments{hourOfFootage("a", 9)};
  ArchiveClock before(machine);
  before.resume(std::nullopt, segments);
  const ArchiveClock::Reading last = before.read();

  machine.bootNs = 58 * kHourNs;
  machine.trueNs = 60 * kHourNs;
  ArchiveClock after(machine);
  EXPECT_EQ(after.resume(last, segments), 48 * kHourNs);
  Knowledge known{.archiveNs = after.nowNs()};
  EXPECT_EQ(ageOf(segments[0], known), 2 * kHourNs);
  known.trustedUtcNs = machine.utcNs();
  EXPECT_EQ(ageOf(segments[0], known), 50 * kHourNs);
}

}  // namespace
}  // namespace vidette::test

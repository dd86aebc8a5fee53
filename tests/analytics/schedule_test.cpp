#include "analytics/schedule.hpp"

#include "support/basics.hpp"

namespace vidette::test {
namespace {

bool holdsAt(const char* schedule, const char* time) {
  return Schedule(schedule).holds(WallTime(time).utcNs());
}

TEST(Schedule, ANightBelongsToTheDayOnWhichItBegins) {
  const char* nights = "mon-fri 22:00-06:00 Europe/Berlin";
  EXPECT_FALSE(holdsAt(nights, "2026-01-09T21:59:59+01:00"));  // A Friday.
  EXPECT_TRUE(holdsAt(nights, "2026-01-09T21:00:00Z"));
  EXPECT_TRUE(holdsAt(nights, "2026-01-10T05:59:59+01:00"));
  EXPECT_FALSE(holdsAt(nights, "2026-01-10T06:00:00+01:00"));
  EXPECT_FALSE(holdsAt(nights, "2026-01-10T23:00:00+01:00"));
  EXPECT_FALSE(holdsAt(nights, "2026-01-12T01:00:00+01:00"));
  EXPECT_TRUE(holdsAt("Fri \u2013 Monday, UTC", "2026-01-11T12:00:00Z"));
  EXPECT_FALSE(holdsAt("Fri \u2013 Monday, UTC", "2026-01-13T12:00:00Z"));
}

TEST(Schedule, FollowsTheClockWhenItChanges) {
  const char* nights = "22-6 Europe/Berlin";
  EXPECT_TRUE(holdsAt(nights, "2026-03-28T04:30:00Z"));
  EXPECT_FALSE(holdsAt(nights, "2026-03-29T04:30:00Z"));
  EXPECT_TRUE(holdsAt(nights, "2026-10-25T04:30:00Z"));
  // The hour that comes twice, and a year past the end of the zone's own table.
  for (const char* time : {"2026-10-25T00:30:00Z", "2026-10-25T01:30:00Z", "2045-07-01T00:30:00Z"})
    EXPECT_TRUE(holdsAt("02:00-03:00 Europe/Berlin", time)) << time;
  EXPECT_TRUE(holdsAt("sun 09:00-09:30 Australia/Lord_Howe", "2026-07-04T22:45:00Z"));
}

TEST(Schedule, RefusesWhatItWouldMisread) {
  for (const char* text :
       {"", "UTC", "22:00", "8-8", "25:00-26:00", "8am-5pm", "mo-fr", "mon Europe/Berln",
        "mon UTC+1", "mon /etc/localtime", "mon Berlin", "mon UTC UTC"})
    EXPECT_NE(errorOf([&] { holdsAt(text, "2026-01-01"); }), "") << text;
}

}  // namespace
}  // namespace vidette::test

#include "core/stream_telemetry.hpp"
#include "job/live_location.hpp"
#include "media/retimer.hpp"
#include "media/timestamp_repair.hpp"
#include "support/basics.hpp"

namespace vidette::test {
namespace {

constexpr std::int64_t kMs = 1'000'000;

TEST(Url, FindsTheLoginWhateverThePasswordHolds) {
  for (const char* password :
       {"plain", "a@b", "a#b", "100%", "a/b", "a:b", "a?b", "@#%/", "a@b/c@d", "a b"}) {
    for (const char* place : {"cam:554", "cam", "[::1]:554"}) {
      const Url url =
          Url::parse(std::string("rtsp://me:") + password + "@" + place + "/live?channel=1");
      EXPECT_EQ(url.user + " " + url.password, std::string("me ") + password);
      EXPECT_EQ(url.withoutLogin(), std::string("rtsp://") + place + "/live?channel=1");
      EXPECT_EQ(Url::parse(url.withLogin()).password, password);
    }
  }
  EXPECT_EQ(Url::parse("rtsp://me:a%40b@cam/").password, "a@b");
  EXPECT_EQ(Url::parse("http://cam:80/a@b").host, "cam");
  EXPECT_EQ(Url::parse("redis://:word@cache").password, "word");
}

TEST(LiveLocation, ANameHoldsNoSecret) {
  const auto nameOf = [](const char* text) {
    return LiveLocation::of(text).value_or(LiveLocation{}).name;
  };
  EXPECT_EQ(nameOf("rtsp://me:a@b#c@cam/1"), "rtsp://cam/1");
  EXPECT_EQ(nameOf("rtsp://me:12/34@cam/1"), "rtsp://cam/1");
  EXPECT_EQ(nameOf("rtsp://cam/user=me&password=abc&channel=2"),
            "rtsp://cam/user=me&password=***&channel=2");
  EXPECT_EQ(nameOf("rtspsrc location=rtsp://me:abc@cam ! queue"), "rtspsrc");
  for (const char* file : {"clip.mp4", "wow ! a cat/clip.mp4.", "src", "videos/mysrc"})
    EXPECT_EQ(LiveLocation::looksLikeOne(file), file[0] == 'w') << file;
}

TEST(Slug, IsSafeInAPathAndKeepsNamesApart) {
  EXPECT_EQ(slugOf("rtsp://10.0.0.5:554/a/b?c=1"), "10.0.0.5_554_a_b_c_1");
  EXPECT_EQ(slugOf("../../etc"), "etc");
  EXPECT_NE(slugOf("前门"), slugOf("后门"));
}

TEST(Retimer, KeepsTheSpacingThroughJitterAndFollowsADriftingClockForADay) {
  Retimer retimer;
  std::int64_t last = retimer.lead(5000 * kMs, 0);
  for (std::int64_t frame = 1; frame < 86400; ++frame) {
    const std::int64_t now = frame * 1'000'300'000 + (frame % 7) * 20 * kMs;
    const std::int64_t time = retimer.lead((5 + frame) * kSecondNs, now);
    ASSERT_LE(std::abs(time - std::exchange(last, time) - kSecondNs), kMs);
    ASSERT_LT(std::abs(time - now), 400 * kMs);
  }
}

TEST(Retimer, AJumpOfTheCamerasClockIsNotOurs) {
  Retimer retimer;
  retimer.lead(0, 100 * kMs);
  EXPECT_EQ(retimer.lead(3600 * kSecondNs, 140 * kMs), 140 * kMs);
  EXPECT_EQ(retimer.lead(3600 * kSecondNs + 40 * kMs, 190 * kMs), 180 * kMs);
  EXPECT_EQ(retimer.lead(0, 220 * kMs), 220 * kMs);
  EXPECT_EQ(retimer.lead(std::nullopt, 260 * kMs), 260 * kMs);
}

TEST(TimestampRepair, KeepsTheTimesOfReorderedFrames) {
  // In decoding order: an open group of pictures, whose B-frames come after the next keyframe.
  constexpr std::array kShown{8, 4, 2, 1, 3, 6, 5, 7};
  TimestampRepair steps;
  steps.repair(0, true, 0);
  for (std::size_t i = 0; i < 80; ++i) {
    const auto ownNs = static_cast<std::int64_t>(i / 8 * 8 + kShown.at(i % 8)) * 40 * kMs;
    const auto arrivedNs = static_cast<std::int64_t>(i + 1) * 40 * kMs;
    EXPECT_EQ(steps.repair(ownNs, i % 16 == 8, arrivedNs), ownNs) << i;
  }
}

TEST(TimestampRepair, KeepsTheSpacingAcrossAStepOfTheClock) {
  for (const std::int64_t stepMs : {-400, -5000, -100'000, 3'600'000}) {
    TimestampRepair steps;
    for (std::int64_t i = 0; i < 100; ++i) {
      const std::int64_t trueNs = i * 40 * kMs;
      const std::int64_t ownNs = trueNs + (i >= 55 ? stepMs * kMs : 0);
      ASSERT_EQ(steps.repair(ownNs, i % 10 == 0, trueNs), trueNs) << stepMs << " at " << i;
    }
  }
}

TEST(TimestampRepair, DoesNotTakeASmallStepBackForReordering) {
  for (const std::int64_t arrivalMs : {0, 50, 200}) {
    TimestampRepair steps;
    std::int64_t lastNs = -1;
    for (std::int64_t i = 0; i < 70; ++i) {
      const std::int64_t ownNs = (i * 50 - (i >= 41 ? 180 : 0)) * kMs;
      const std::int64_t timeNs = steps.repair(ownNs, i % 10 == 0, i * arrivalMs * kMs);
      ASSERT_GT(timeNs, lastNs) << arrivalMs << " at " << i;
      lastNs = timeNs;
    }
  }
}

TEST(TimestampRepair, KeepsAPauseThatReallyPassed) {
  TimestampRepair steps;
  for (const std::int64_t ms : {0, 40, 80, 60'000, 60'040})
    EXPECT_EQ(steps.repair(ms * kMs, true, ms * kMs), ms * kMs);
}

TEST(RollingSamples, GivesNearestRanksOfTheLastTenSeconds) {
  RollingSamples samples;
  samples.add(kSecondNs, 900 * kMs);
  for (int i = 1; i <= 200; ++i) samples.add(20 * kSecondNs + i * kMs, i * kMs);
  const RollingSamples::Spread spread = samples.read(21 * kSecondNs);
  EXPECT_EQ(spread.samples, 200);
  EXPECT_THAT(
      (std::array{spread.meanMs, spread.p50Ms, spread.p95Ms, spread.p99Ms, spread.maximumMs}),
      ElementsAre(100.5, 100, 190, 198, 200));
  EXPECT_FALSE(spread.truncated);
  EXPECT_EQ(samples.read(40 * kSecondNs).samples, 0);
  for (int i = 0; i < 5000; ++i) samples.add(50 * kSecondNs + i * kMs, kMs);
  EXPECT_TRUE(samples.read(55 * kSecondNs).truncated);
  EXPECT_NEAR(samples.read(55 * kSecondNs).windowMs, 4096, 2);
}

TEST(StreamTelemetry, CountsRatesAndStops) {
  using Where = StreamTelemetry::Point;
  StreamTelemetry telemetry("gate");
  for (std::int64_t i = 1; i <= 500; ++i) telemetry.pass(Where::Result, i * 40 * kMs);
  EXPECT_EQ(telemetry.read(20 * kSecondNs).flow(Where::Result).fps, 25);
  telemetry.pass(Where::Result, 23 * kSecondNs);
  const StreamTelemetry::Reading reading = telemetry.read(25 * kSecondNs);
  const StreamTelemetry::Flow& flow = reading.flow(Where::Result);
  EXPECT_EQ(flow.stops, 2);
  EXPECT_THAT((std::array{flow.stoppedMs, flow.longestStopMs, flow.ageMs.value_or(0)}),
              ElementsAre(5000, 3000, 2000));
  EXPECT_FALSE(reading.flow(Where::Draw).ageMs);
}

}  // namespace
}  // namespace vidette::test

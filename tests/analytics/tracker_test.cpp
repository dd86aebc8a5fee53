#include "analytics/tracker.hpp"

#include <cmath>
#include <random>
#include <set>

#include "analytics/assignment.hpp"
#include "support/basics.hpp"

namespace vidette::test {
namespace {

float bestByTrial(const std::vector<Pairing>& allowed, std::size_t row, unsigned usedColumns) {
  if (row == 6) return 0;
  float best = bestByTrial(allowed, row + 1, usedColumns);
  for (const Pairing& pairing : allowed) {
    if (pairing.row != row || (usedColumns >> pairing.column & 1) != 0) continue;
    best = std::max(
        best, pairing.gain + bestByTrial(allowed, row + 1, usedColumns | 1U << pairing.column));
  }
  return best;
}

TEST(Assignment, EqualsExhaustiveSearch) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 500; ++round) {
    std::vector<Pairing> allowed;
    for (std::size_t cell = 0; cell < 36; ++cell) {
      if (random() % 3 == 0)
        allowed.push_back({cell / 6, cell % 6, static_cast<float>(1 + random() % 20)});
    }
    float total = 0;
    std::set<std::size_t> used;
    for (const Pairing& pairing : bestAssignment(allowed)) {
      total += pairing.gain;
      ASSERT_TRUE(used.insert(pairing.row).second && used.insert(100 + pairing.column).second);
    }
    ASSERT_EQ(total, bestByTrial(allowed, 0, 0));
  }
}

Object person(float x, float confidence = 0.9F) {
  return {.label = "person", .classId = 0, .confidence = confidence, .box = {x, 200, 40, 100}};
}

class TrackerTest : public testing::Test {
 protected:
  std::vector<Object> at(double seconds, const std::vector<Object>& objects, bool detected = true) {
    Scene scene{.generation = generation, .ptsNs = std::llround(seconds * 1e9), .size = size};
    for (const Object& object : objects)
      (object.confidence < 0.25F ? scene.candidates : scene.objects).push_back(object);
    tracker.update(scene, detected);

    return scene.objects;
  }

  /// One person walks right at 100 pixels a second, from 100, for a second.
  void walk() {
    for (int i = 0; i <= 10; ++i) at(i / 10.0, {person(100 + 10.0F * static_cast<float>(i))});
  }

  Tracker tracker;
  Size size{1000, 600};
  std::uint64_t generation = 0;
};

TEST_F(TrackerTest, KeepsOneIdAtAnyFrameRate) {
  for (const int rate : {2, 10, 60, 240}) {
    tracker = {};
    for (int i = 0; i < 4 * rate; ++i) {
      const float seconds = static_cast<float>(i) / static_cast<float>(rate);
      const std::vector<Object> objects = at(seconds, {person(100 + 120 * seconds)});
      ASSERT_EQ(objects.size(), 1);
      ASSERT_EQ(objects[0].trackingId, 1) << rate;
      ASSERT_THAT(objects[0].box, near(person(100 + 120 * seconds).box, 4));
    }
  }
}

TEST_F(TrackerTest, CarriesBoxesOverFramesWithoutInference) {
  walk();
  for (int i = 11; i < 20; ++i) {
    const Object object = at(i / 10.0, {}, false).at(0);
    EXPECT_TRUE(object.predicted);
    EXPECT_EQ(object.trackingId, 1);
    EXPECT_THAT(object.box, near(person(100 + 10.0F * static_cast<float>(i)).box, 2));
  }
  EXPECT_FALSE(at(2, {person(300)}).at(0).predicted);
}

TEST_F(TrackerTest, NothingFoundIsNotTheSameAsNotInferred) {
  walk();
  EXPECT_TRUE(at(1.1, {}).at(0).predicted);
  EXPECT_TRUE(at(1.6, {}).empty());
  EXPECT_TRUE(at(1.7, {}, false).empty());
  EXPECT_EQ(at(2, {person(300)}).at(0).trackingId, 1);
}

TEST_F(TrackerTest, PromotesOnlyTheCandidatesThatContinueATrack) {
  walk();
  const std::vector<Object> objects = at(1.1, {person(700, 0.15F), person(210, 0.15F)});
  ASSERT_EQ(objects.size(), 1);
  EXPECT_EQ(objects[0].trackingId, 1);
  EXPECT_EQ(objects[0].confidence, 0.15F);
  EXPECT_FALSE(objects[0].predicted);
}

TEST_F(TrackerTest, ANewcomerIsReportedAtOnceAndNamedOnItsSecondHit) {
  at(0, {});
  EXPECT_FALSE(at(0.1, {person(500)}).at(0).trackingId);
  EXPECT_EQ(at(0.2, {person(505)}).at(0).trackingId, 1);
}

TEST_F(TrackerTest, PeopleWhoCrossKeepTheirIds) {
  std::vector<Object> objects;
  for (int i = 0; i <= 40; ++i) {
    const float step = 10.0F * static_cast<float>(i);
    objects =
        at(i / 10.0, std::abs(i - 20) < 3 ? std::vector{person(100 + step)}
                                          : std::vector{person(100 + step), person(500 - step)});
  }
  EXPECT_EQ(objects.at(0).trackingId, 1);
  EXPECT_EQ(objects.at(1).trackingId, 2);
}

TEST_F(TrackerTest, AVanThatIsBothCarAndTruckIsOneTrack) {
  const Object car{.label = "car", .classId = 2, .confidence = 0.7F, .box = {100, 100, 200, 120}};
  const Object truck{
      .label = "truck", .classId = 7, .confidence = 0.6F, .box = {102, 99, 200, 122}};
  std::set<std::uint64_t> ids;
  for (int i = 0; i < 100; ++i) {
    for (const Object& object :
         at(i / 10.0, i % 10 == 9 ? std::vector{truck} : std::vector{car, truck})) {
      if (object.trackingId) ids.insert(*object.trackingId);
    }
  }
  EXPECT_THAT(ids, ElementsAre(1));
}

TEST_F(TrackerTest, AppearanceDecidesWhoCameBack) {
  const auto looking = [](float x, const std::vector<float>& embedding) {
    Object object = person(x);
    object.embedding = embedding;
    return object;
  };
  for (int i = 0; i < 20; ++i)
    at(i / 10.0, i < 10 ? std::vector{looking(100, {1, 0})} : std::vector<Object>{});
  const std::vector<Object> objects = at(2, {looking(110, {0, 1}), looking(80, {1, 0})});
  EXPECT_FALSE(objects.at(0).trackingId);
  EXPECT_EQ(objects.at(1).trackingId, 1);
}

TEST_F(TrackerTest, VehiclesThatBrakeAndOvertakeKeepTheirIdsAtAnyRate) {
  size = {4000, 600};
  for (const int rate : {5, 30}) {
    tracker = {};
    for (int i = 0; i <= 4 * rate; ++i) {
      const float time = static_cast<float>(i) / static_cast<float>(rate);
      const auto car = [](float x, float y) {
        return Object{.label = "car", .confidence = 0.8F, .box = {x, y, 180, 80}};
      };
      const auto objects =
          at(time, {car(600 * time, 200), car(400 + 600 * time - 75 * time * time, 250),
                    car(3500 - 700 * time, 310)});
      for (std::size_t j = 0; j < 3; ++j)
        ASSERT_EQ(objects.at(j).trackingId, j + 1) << rate << " " << i;
    }
  }
}

TEST_F(TrackerTest, AnApproachingCarKeepsItsWidthAndItsId) {
  size = {1242, 375};
  for (int i = 0; i <= 35; ++i) {
    const float metres = 40 - static_cast<float>(i);
    const Box box{600 + 1400 / metres, 180, 1260 / metres, 900 / metres};
    const auto objects = at(i / 10.0, {{.label = "car", .confidence = 0.9F, .box = box}});
    ASSERT_EQ(objects.size(), 1) << i;
    ASSERT_EQ(objects[0].trackingId, 1) << i;
    ASSERT_NEAR(objects[0].box.width, box.width, 0.03 * box.width) << i;
  }
}

TEST_F(TrackerTest, SmoothsANoisyDetectorAndFollowsAPreciseOne) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
  const auto noise = [&] { return static_cast<float>(random() % 2001) / 1000 - 1; };
  float given = 0;
  float smoothed = 0;
  for (int i = 0; i < 600; ++i) {
    Object noisy = person(100 + static_cast<float>(i));
    noisy.box = boxAround({noisy.box.center().x + 6 * noise(), 250 + 10 * noise()},
                          40 + 12 * noise(), 100 + 20 * noise());
    // Another class, so that each has its own conditions.
    const float turn = std::sin(static_cast<float>(i) / 3);
    const Object dog{.label = "dog", .confidence = 0.9F, .box = {500 + 30 * turn, 450, 90, 60}};
    const auto objects = at(i / 20.0, {noisy, dog});
    if (i < 200) continue;
    given += std::abs(noisy.box.width - 40);
    smoothed += std::abs(objects.at(0).box.width - 40);
    ASSERT_THAT(objects.at(1).box, near(dog.box, 0.5));
  }
  EXPECT_LT(smoothed, 0.6 * given);
}

TEST_F(TrackerTest, ANewcomerIsNamedAtOnceOnlyWhereItsLikeHaveLasted) {
  for (const int lifetime : {1, 20}) {
    tracker = {};
    std::vector<Object> objects;
    for (int i = 0; i <= 30 * 50; ++i)
      objects = at(i / 10.0, i % 50 < lifetime ? std::vector{person(500)} : std::vector<Object>{});
    EXPECT_EQ(objects.at(0).trackingId.has_value(), lifetime == 20);
  }
}

TEST_F(TrackerTest, LostTracksArePredictedOnlyWhereTheyComeBackButAlwaysHidden) {
  for (const bool returns : {false, true}) {
    tracker = {};
    Scene scene;
    for (int i = 0; i <= 20 * 50 + 20; ++i) {
      scene = {.ptsNs = i * kSecondNs / 10, .size = size};
      if (returns ? i % 50 != 20 : i % 50 < 20) scene.objects = {person(500)};
      tracker.update(scene, true);
    }
    EXPECT_EQ(scene.objects.size(), returns ? 1 : 0);
    EXPECT_THAT((returns ? scene.objects : scene.candidates).at(0).box, near(person(500).box, 1));
  }
}

TEST_F(TrackerTest, WhatPassedTheThresholdIsTrackedHoweverLowItScores) {
  Scene scene;
  for (int i = 0; i <= 10; ++i) {
    scene = {.ptsNs = i * kSecondNs / 10,
             .objects = {person(100 + 5 * static_cast<float>(i), 0.02F), person(600)}};
    tracker.update(scene, true);
  }
  EXPECT_EQ(scene.objects.at(0).trackingId, 2);
}

TEST_F(TrackerTest, ABoxThatReachesBeyondTheFrameStaysWhole) {
  EXPECT_THAT(at(0, {person(-15)}).at(0).box, near(person(-15).box, 0.01));
}

TEST_F(TrackerTest, FollowsAShakingCamera) {
  for (int i = 0; i < 100; ++i) {
    const float shake = 70 * std::sin(static_cast<float>(i) * 0.3F);
    const auto objects = at(i / 10.0, {person(100 + shake), person(160 + shake),
                                       person(400 + shake), person(700 + shake)});
    ASSERT_EQ(objects.size(), 4) << i;
    for (std::size_t j = 0; j < 4; ++j) ASSERT_EQ(objects[j].trackingId, j + 1) << i;
    ASSERT_THAT(objects[0].box, near(person(100 + shake).box, 4));
  }
}

TEST_F(TrackerTest, RepeatedAndBackwardTimesKeepTheTrack) {
  walk();
  for (const double seconds : {1.0, 0.9, 1.1})
    EXPECT_EQ(at(seconds, {person(205)}).at(0).trackingId, 1);
}

TEST_F(TrackerTest, AJumpOrASeekEndsTracksAndNeverReusesAnId) {
  walk();
  EXPECT_EQ(at(3600, {person(200)}).at(0).trackingId, 2);
  EXPECT_EQ(at(3600.1, {person(200)}).at(0).trackingId, 2);
  ++generation;
  EXPECT_EQ(at(3600.2, {person(200)}).at(0).trackingId, 3);
}

TEST_F(TrackerTest, FollowsAChangeOfFrameSize) {
  walk();
  size = {2000, 1200};
  EXPECT_THAT(at(1.1, {}, false).at(0).box, near({420, 400, 80, 200}, 2));
}

TEST_F(TrackerTest, ATrackEndsAtTheEdge) {
  size = {235, 600};
  walk();
  at(1.1, {});
  EXPECT_TRUE(at(1.2, {}).empty());
  EXPECT_FALSE(tracker.hasTracks());
}

}  // namespace
}  // namespace vidette::test

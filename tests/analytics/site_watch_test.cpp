#include "analytics/site_watch.hpp"

#include <cmath>

#include "analytics/tiling.hpp"
#include "analytics/tracker.hpp"
#include "support/basics.hpp"
#include "util/fail.hpp"

namespace vidette::test {
namespace {

using testing::IsEmpty;

Zone theGate() {
  return {"gate", "50%,100,50%,400"};
}

Zone theYard() {
  return {"yard", "400,100,600,100,600,400,400,400"};
}

Object personAt(double x, float y = 250, float confidence = 0.9F) {
  return {.label = "person",
          .confidence = confidence,
          .box = boxAround({static_cast<float>(x), y}, 40, 100)};
}

/// The events of so many seconds at 10 frames a second, without those of occupancy.
std::vector<std::string> eventsOf(const Site& site, int seconds,
                                  const std::function<std::vector<Object>(double)>& found,
                                  int interval = 1) {
  Tracker tracker;
  SiteWatch watch(site);
  std::vector<std::string> events;
  for (int i = 0; i <= 10 * seconds; ++i) {
    Scene scene{.ptsNs = i * kSecondNs / 10, .size = {1000, 600}, .inferred = i % interval == 0};
    for (const Object& object : scene.inferred ? found(i / 10.0) : std::vector<Object>{})
      (object.confidence < 0.25F ? scene.candidates : scene.objects).push_back(object);
    tracker.update(scene, scene.inferred);
    watch.update(scene, scene.inferred, true);
    for (const Event& event : scene.events) {
      if (!event.count)
        events.push_back(
            concat(event.type, event.direction, event.type == "rule" ? concat(" ", i) : ""));
    }
  }
  return events;
}

TEST(Lines, JitterOnTheLineIsOneCrossing) {
  const auto lingering = [](double t) {
    return std::vector{personAt(t < 2   ? 400 + 50 * t
                                : t < 8 ? 500 + 7 * std::sin(9 * t)
                                        : 100 + 50 * t)};
  };
  EXPECT_THAT(eventsOf({{theGate()}}, 10, lingering), ElementsAre("crossingin"));
}

TEST(Lines, PassingBeyondTheEndIsNoCrossing) {
  EXPECT_THAT(
      eventsOf({{theGate()}}, 4, [](double t) { return std::vector{personAt(400 + 50 * t, 420)}; }),
      IsEmpty());
  Zone byFoot = theGate();
  byFoot.foot = true;
  EXPECT_THAT(
      eventsOf({{byFoot}}, 4, [](double t) { return std::vector{personAt(600 - 50 * t, 70)}; }),
      ElementsAre("crossingout"));
}

TEST(Lines, InIsUpwardsForALineFromLeftToRight) {
  EXPECT_THAT(eventsOf({{{"a", "0,50%,100%,50%"}}}, 4,
                       [](double t) {
                         return std::vector{personAt(100, static_cast<float>(400 - 50 * t))};
                       }),
              ElementsAre("crossingin"));
}

TEST(Lines, DetectingEveryTenthFrameCountsWhatHappenedAndNotWhatWasPredicted) {
  EXPECT_THAT(
      eventsOf(
          {{theGate()}}, 4, [](double t) { return std::vector{personAt(475 + 50 * t)}; }, 10),
      ElementsAre("crossingin"));
  EXPECT_THAT(
      eventsOf(
          {{theGate()}}, 8,
          [](double t) { return std::vector{personAt(std::min(340 + 50 * t, 490.0))}; }, 10),
      IsEmpty());
}

TEST(Zones, AParkedObjectWhoseScoreDipsMakesOneVisit) {
  Zone yard = theYard();
  yard.dwellSeconds = 4;
  const auto parked = [](double t) {
    return t > 12 && t < 17 ? std::vector<Object>{}
           : t > 25         ? std::vector<Object>{}
                            : std::vector{personAt(500, 250, t > 2 && t < 9 ? 0.15F : 0.8F)};
  };
  EXPECT_THAT(eventsOf({.zones = {yard}, .stationarySeconds = 6}, 60, parked),
              ElementsAre("enter", "dwell", "stationary", "leave"));
}

TEST(Zones, JitterOnTheEdgeIsOneVisitAndFramesWithoutInferenceEndNone) {
  for (const int interval : {1, 30})
    EXPECT_THAT(
        eventsOf(
            {.zones = {theYard()}}, 12,
            [](double t) { return std::vector{personAt(402 + 7 * std::sin(9 * t))}; }, interval),
        ElementsAre("enter"));
}

TEST(Rules, APersonWithoutAHelmetFiresOnceAfterTheDuration) {
  const Site site{.zones = {theYard()},
                  .rules = {{.name = "bare",
                             .classes = {"person"},
                             .zone = "yard",
                             .without = {"helmet"},
                             .seconds = 3}}};
  const auto wearing = [](const std::function<bool(int)>& worn) {
    return [=](double t) {
      Object person = personAt(500);
      if (worn(static_cast<int>(std::lround(10 * t))))
        person.objects.push_back({.label = "helmet"});
      return std::vector{person};
    };
  };
  EXPECT_THAT(eventsOf(site, 12, wearing([](int i) { return i < 20 || i == 30; })),
              ElementsAre("enter", "rule 50"));
  EXPECT_THAT(eventsOf(site, 12, wearing([](int i) { return i % 2 == 0; })), ElementsAre("enter"));
  EXPECT_THAT(eventsOf(site, 12, [](double) { return std::vector{personAt(100)}; }), IsEmpty());
}

TEST(Rules, ACooldownSpacesTheFirings) {
  EXPECT_THAT(eventsOf({.rules = {{.name = "any", .cooldownSeconds = 2}}}, 9,
                       [](double) { return std::vector{personAt(100), personAt(300)}; }),
              ElementsAre("rule 0", "rule 20"));
}

TEST(Tiling, AnObjectIsWholeAndSingleWhereverTheSeamsFall) {
  const std::vector<Rect> views = viewsOf({1920, 1080}, {640, 640});
  for (int step = 0; step < 100; ++step) {
    const auto offset = static_cast<float>(step);
    const Box truth{11 * offset, 5 * offset, 30 + 7 * offset, 20 + 5 * offset};
    std::vector<Scene> scenes(views.size());
    for (std::size_t i = 1; i < views.size(); ++i) {
      if (const Box seen = intersection(truth, views[i].box()); seen.area() > 0)
        scenes[i].objects.push_back(
            {.confidence = 0.5F + static_cast<float>((i * 7 + step) % 5) / 10, .box = seen});
    }
    const Scene merged = mergeViews(scenes, views);
    ASSERT_EQ(merged.objects.size(), 1) << step;
    EXPECT_THAT(merged.objects[0].box, near(truth)) << step;
  }
}

}  // namespace
}  // namespace vidette::test

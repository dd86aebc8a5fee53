#include "analytics/recount.hpp"

#include "core/objects.hpp"

namespace vidette {

void forgetSite(Scene& scene) {
  std::erase_if(scene.events, [](const Event& event) {
    constexpr std::array kTypes{"crossing",  "enter",      "leave", "dwell",
                                "occupancy", "stationary", "rule"};
    return std::ranges::count(kTypes, event.type) > 0;
  });
  scene.zones.clear();
  for (Object& object : scene.objects) {
    object.zones.clear();
    object.stationary = false;
    object.speedKmh.reset();
  }
}

Recount::Recount(const Stage& stage, Site site, std::optional<WallTime> start, bool still)
    : stage_(stage), limits_(stage), watch_(std::move(site), std::move(start)), still_(still) {}

bool Recount::isGoodEnough(const Object& object, Size frame) const {
  return object.confidence >=
             limits_.confidenceFor(object).value_or(stage_.confidence.value_or(0)) &&
         (limits_.isLargeEnough(object, object.box, frame) ||
          limits_.isLargeEnough(object, object.firstBox.value_or(Box{}), frame));
}

void Recount::update(Scene& scene) {
  forgetSite(scene);
  constexpr std::size_t kMostKept = 10'000;
  forEachObject(scene.objects, [&](const Object& object) {
    sawTrack_ = sawTrack_ || object.trackingId;
    if (classes_.size() >= kMostKept) return;
    classes_.emplace(object.label, object.classId);
    for (const Classification& found : object.classifications)
      classes_.emplace(found.label, found.classId);
  });
  sureFrames_ +=
      std::ranges::any_of(scene.objects, [](const Object& own) { return own.confidence >= 0.5F; });

  // A track that was once good enough goes on, as it does with weak boxes in a direct run.
  std::set<std::uint64_t> admitted;
  admitted_.update(scene, [&](const Object& object, bool& isIn) {
    isIn = isIn || isGoodEnough(object, scene.size);
    if (isIn) admitted.insert(object.trackingId.value_or(0));
  });
  setAsideIf(scene, [&](const Object& object) {
    return !suits(object, stage_.classes) ||
           !(object.trackingId ? admitted.contains(*object.trackingId)
                               : isGoodEnough(object, scene.size));
  });
  watch_.update(scene, scene.inferred, !still_);
}

bool Recount::lacksTracks() const {
  constexpr std::uint64_t kPatience = 10;
  return !sawTrack_ && sureFrames_ >= kPatience;
}

}  // namespace vidette

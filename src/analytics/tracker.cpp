#include "analytics/tracker.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "analytics/camera_motion.hpp"
#include "core/mapping.hpp"
#include "core/objects.hpp"

namespace vidette {
namespace {

// Matching. Overlap decides at high frame rates; at low ones boxes part, and distance does.
constexpr float kMaxDistance = 12;
constexpr float kDistanceWeight = 0.9F;
constexpr float kDistanceScale = 8;
constexpr float kHeightWeight = 0.75F;
constexpr float kCrowdingDoubt = 1.2F;
constexpr float kLeastAffinity = 0.25F;
constexpr float kLeastWeakAffinity = 0.7F;
constexpr float kOtherClassPenalty = 0.4F;
constexpr float kUnconfirmedFactor = 0.4F;
constexpr float kStaleSeconds = 2;
// Appearance is judged by cosine. It tips a close call, but cannot overrule geometry.
constexpr float kLookWeight = 1.5F;
constexpr float kNeutralLook = 0.7F;
constexpr float kMaxLookPenalty = 0.4F;
constexpr float kLookMemory = 0.9F;

// The life of a track.
constexpr float kConfirmingEvidence = 1.1F;
constexpr float kSureAtFirstSight = 0.5F;
constexpr float kPredictSeconds = 0.12F;
constexpr float kPredictHiddenSeconds = 0.9F;
constexpr float kPredictEvidence = 3;
constexpr float kForgetSeconds = 1.5F;
constexpr float kInsideShare = 0.45F;
constexpr float kTwinOverlap = 0.7F;
constexpr float kInsideEvidence = 8;
constexpr float kHiddenShare = 0.55F;
constexpr float kLeftShare = 0.6F;
constexpr float kParkedSeconds = 5;
constexpr float kMaxParkedMemorySeconds = 30;
constexpr float kParkedOverlap = 0.6F;
constexpr float kCoveredShare = 0.8F;

bool sameClass(const Object& a, const Object& b) {
  return a.classId == b.classId && a.label == b.label;
}

float affinity(const BoxFilter& filter, const Object& last, const Object& detection) {
  const Box predicted = filter.box();
  const Box& box = detection.box;
  const float likeness =
      iou({0, 0, predicted.width, predicted.height}, {0, 0, box.width, box.height});
  // Height tells depth, and wavers less than width.
  const float level =
      std::min(predicted.height, box.height) / std::max(predicted.height, box.height);
  const float nearness = std::exp(-filter.distance(box, detection.confidence) / kDistanceScale);
  // Detectors waver between car and truck, so another class costs something but not everything.
  return (iou(predicted, box) + kDistanceWeight * likeness * nearness) *
             std::pow(level, kHeightWeight) -
         (sameClass(last, detection) ? 0 : kOtherClassPenalty);
}

float lookBonus(const std::vector<float>& look, const std::vector<float>& embedding) {
  if (look.empty() || look.size() != embedding.size()) return 0;
  const float cosine = std::inner_product(look.begin(), look.end(), embedding.begin(), 0.0F);
  return std::max(kLookWeight * (cosine - kNeutralLook), -kMaxLookPenalty);
}

std::vector<Object*> trackable(std::vector<Object>& objects) {
  std::vector<Object*> pointers;
  for (Object& object : objects) {
    if (object.box.area() > 0 && std::isfinite(object.box.area())) pointers.push_back(&object);
  }
  return pointers;
}

/// An object as it would be at another place, for a frame in which it was not found.
Object movedTo(Object object, Point center) {
  const Point from = object.box.center();
  mapParts(object, Mapping::translation(center.x - from.x, center.y - from.y), kEverywhere);
  object.id = -1;
  object.crops.clear();
  forEachObject(object.objects, [](Object& child) {
    child.id = -1;
    child.predicted = true;
  });
  return object;
}

}  // namespace

bool Tracker::Track::isParked() const {
  return id && restingSeconds >= kParkedSeconds;
}

void Tracker::Track::remember(const Object& found) {
  if (hits++ == 0) firstBox = found.box;
  last = found;
  evidence += found.confidence;
  restingSeconds += std::exchange(unseenSeconds, 0);
  if (!staysAt(restingAt, filter.box())) {
    restingAt = filter.box();
    restingSeconds = 0;
  }
  missed = false;
  if (found.embedding.empty()) return;
  if (look.size() != found.embedding.size()) look = found.embedding;
  for (std::size_t i = 0; i < look.size(); ++i)
    look[i] = std::lerp(found.embedding[i], look[i], kLookMemory);
  const float length =
      std::sqrt(std::inner_product(look.begin(), look.end(), look.begin(), 1e-12F));
  for (float& value : look) value /= length;
}

void Tracker::update(Scene& scene, bool detected) {
  advance(scene);
  std::erase_if(scene.objects, [](const Object& object) { return object.predicted; });
  if (detected) followCamera(trackable(scene.objects));
  // A later stage may have run on a frame that the first one skipped.
  const std::vector<Object*> unmatched = associate(trackable(scene.objects), false);
  associate(trackable(scene.candidates), true);
  for (Track& track : tracks_) {
    if (track.detection != nullptr) {
      track.filter.correct(track.detection->box,
                           track.detection->confidence * (1 - kCrowdingDoubt * crowding(track)));
    } else if (detected) {
      track.missed = true;
    }
  }
  for (Object* object : unmatched) {
    tracks_.push_back({.filter = {object->box, object->confidence},
                       .last = {},
                       .sinceNs = scene.ptsNs.value_or(0),
                       .detection = object});
  }
  for (Track& track : tracks_) {
    if (track.detection != nullptr) track.remember(*track.detection);
  }
  if (detected) judgeTracks(std::exchange(firstSight_, false));
  report(scene);
}

void Tracker::halt() {
  for (Track& track : tracks_) track.filter.halt();
}

void Tracker::advance(const Scene& scene) {
  const bool sought = std::exchange(generation_, scene.generation) != scene.generation;
  if (sought) timeline_ = {};
  const Timeline::Tick tick = timeline_.advance(scene.ptsNs);
  if (sought || tick.jumped) {
    tracks_.clear();
    firstSight_ = true;
  }
  const Box before = Rect::of(std::exchange(size_, scene.size)).box();
  const Box now = Rect::of(size_).box();
  const float seconds = static_cast<float>(tick.stepNs) / kSecondNs;
  sinceDetectionSeconds_ += seconds;
  for (Track& track : tracks_) {
    if (before != now && before.area() > 0 && now.area() > 0) {
      track.filter.rescale(now.width / before.width, now.height / before.height);
    }
    if (track.missed && track.isParked()) track.filter.halt();
    // What is parked gets no harder to find.
    if (!track.isParked() || track.unseenSeconds < kForgetSeconds) track.filter.predict(seconds);
    track.justNamed = false;
    track.unseenSeconds += seconds;
    track.detection = nullptr;
  }
}

void Tracker::followCamera(const std::vector<Object*>& detections) {
  std::vector<Displacement> displacements;
  for (const Pairing& pairing : match(detections, false)) {
    const Track& track = tracks_[pairing.row];
    // A new track's speed is unknown, so traffic would pass for a pan.
    if (track.id && !track.missed && track.hits > 1)
      displacements.push_back({track.filter.box(), detections[pairing.column]->box});
  }
  const Point offset = commonOffset(displacements);
  for (Track& track : tracks_) track.filter.shift(offset, sinceDetectionSeconds_);
  sinceDetectionSeconds_ = 0;
}

std::vector<Pairing> Tracker::match(const std::vector<Object*>& detections, bool weak) const {
  std::vector<Box> boxes(detections.size());  // Side by side, for the quadratic part.
  std::ranges::transform(detections, boxes.begin(), &Object::box);
  std::vector<Pairing> allowed;
  for (std::size_t row = 0; row < tracks_.size(); ++row) {
    const Track& track = tracks_[row];
    if (track.detection != nullptr || (weak && !track.id)) continue;
    const bool overdue = track.missed && track.isParked() && track.unseenSeconds > kForgetSeconds;
    const Box reach = track.filter.reach(kMaxDistance);
    const float trust = (track.id ? 1 : kUnconfirmedFactor) /
                        (1 + (track.missed ? track.unseenSeconds / kStaleSeconds : 0));
    for (std::size_t column = 0; column < boxes.size(); ++column) {
      if (intersection(reach, boxes[column]).area() <= 0) continue;
      if (overdue && iou(track.filter.box(), boxes[column]) < kParkedOverlap) continue;
      const float gain = affinity(track.filter, track.last, *detections[column]) +
                         lookBonus(track.look, detections[column]->embedding) -
                         (weak ? kLeastWeakAffinity : kLeastAffinity);
      if (gain > 0) allowed.push_back({row, column, gain * trust});
    }
  }
  return bestAssignment(allowed);
}

std::vector<Object*> Tracker::associate(std::vector<Object*> detections, bool weak) {
  for (const Pairing& pairing : match(detections, weak)) {
    tracks_[pairing.row].detection = std::exchange(detections[pairing.column], nullptr);
  }
  std::erase(detections, nullptr);
  return detections;
}

/// A box inside a tracked one of its class is usually a part of it, unless it persists. A tracked
/// box under another name is always the same thing.
bool Tracker::isSecondGuess(const Track& track) const {
  return std::ranges::any_of(tracks_, [&](const Track& other) {
    if (!other.id || other.missed) return false;
    return sameClass(track.last, other.last)
               ? track.evidence < kInsideEvidence &&
                     shareIn(track.last.box, other.filter.box()) > kInsideShare
               : iou(track.last.box, other.filter.box()) > kTwinOverlap;
  });
}

/// A box that also covers another track may have merged the two.
float Tracker::crowding(const Track& track) const {
  float most = 0;
  for (const Track& other : tracks_) {
    if (&other != &track && other.id)
      most = std::max(most, iou(other.filter.box(), track.detection->box));
  }
  return most;
}

bool Tracker::isBehindAnother(const Track& track) const {
  const Box box = track.filter.box();
  return std::ranges::any_of(tracks_, [&](const Track& other) {
    return other.detection != nullptr && shareIn(box, other.last.box) > kHiddenShare;
  });
}

void Tracker::judgeTracks(bool firstSight) {
  const Box frame = Rect::of(size_).box();
  std::erase_if(tracks_, [&](const Track& track) {
    if (!track.missed) return false;
    const bool left = frame.area() > 0 && shareIn(track.filter.box(), frame) < kLeftShare;
    const float memory =
        track.isParked() ? std::min(track.restingSeconds, kMaxParkedMemorySeconds) : kForgetSeconds;
    return !track.id || left || track.unseenSeconds > memory;
  });
  for (Track& track : tracks_) {
    if (track.missed) {
      track.shown = track.evidence >= kPredictEvidence &&
                    track.unseenSeconds <= kPredictHiddenSeconds &&
                    (track.unseenSeconds <= kPredictSeconds || isBehindAnother(track));
      continue;
    }
    track.shown = true;
    const bool proven = firstSight ? track.evidence >= kSureAtFirstSight
                                   : track.hits > 1 && track.evidence >= kConfirmingEvidence;
    track.justNamed = !track.id && proven && !isSecondGuess(track);
    if (track.justNamed) track.id = nextId_++;
  }
}

void Tracker::report(Scene& scene) {
  const Box frame = Rect::of(size_).box();
  std::vector<Object> added;
  std::vector<Object> distrusted;
  for (const Track& track : tracks_) {
    if (track.id && track.detection == nullptr) scene.hiddenTracks.push_back(*track.id);
    if (track.detection == nullptr && !track.shown) continue;
    Box box = track.filter.box();
    if (frame.area() > 0 && track.last.angle == 0) box = intersection(box, frame);
    if (track.detection == nullptr && box.area() <= 0) continue;

    Object& object = track.detection != nullptr
                         ? *track.detection
                         : added.emplace_back(movedTo(track.last, track.filter.box().center()));
    // Hiding must also cover a box that the filter distrusts.
    if (track.detection != nullptr && shareIn(object.box, box) < kCoveredShare)
      distrusted.push_back({.stage = object.stage,
                            .label = object.label,
                            .classId = object.classId,
                            .box = object.box});
    if (box.area() > 0) object.box = box;
    object.firstBox = track.justNamed ? std::optional(track.firstBox) : std::nullopt;
    object.predicted = track.detection == nullptr;
    object.trackingId = track.id;
    object.trackedSinceNs = track.id ? track.sinceNs : 0;
  }
  for (Object& candidate : scene.candidates) {
    (candidate.trackingId ? scene.objects : distrusted).push_back(std::move(candidate));
  }
  scene.candidates = std::move(distrusted);
  std::ranges::move(added, std::back_inserter(scene.objects));
}

}  // namespace vidette

#include "analytics/tracker.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analytics/camera_motion.hpp"
#include "core/mapping.hpp"
#include "core/objects.hpp"

namespace vidette {
namespace {

// Matching. Overlap decides at high frame rates; at low ones boxes part, and distance does.
constexpr float kMaxDistance = 12;
constexpr float kDistanceWeight = 0.6F;
constexpr float kDistanceScale = 6;
constexpr float kLeastAffinity = 0.25F;
constexpr float kLeastWeakAffinity = 0.7F;
constexpr float kOtherClassPenalty = 0.4F;
constexpr float kUnconfirmedFactor = 0.6F;
constexpr float kStaleSeconds = 2;

// The life of a track.
constexpr float kConfirmingEvidence = 1.1F;
constexpr float kSureAtFirstSight = 0.5F;
constexpr float kPredictSeconds = 0.2F;
constexpr float kPredictHiddenSeconds = 0.9F;
constexpr float kPredictEvidence = 3;
constexpr float kForgetSeconds = 1.5F;
constexpr float kInsideShare = 0.7F;
constexpr float kInsideEvidence = 8;
constexpr float kHiddenShare = 0.4F;
constexpr float kLeftShare = 0.6F;

/// How much of `part` lies in `whole`.
float shareIn(const Box& part, const Box& whole) {
  return intersection(part, whole).area() / part.area();
}

bool sameClass(const Object& a, const Object& b) {
  return a.classId == b.classId && a.label == b.label;
}

float affinity(const BoxFilter& filter, const Object& last, const Object& detection) {
  const Box predicted = filter.box();
  const Box& box = detection.box;
  const float likeness =
      iou({0, 0, predicted.width, predicted.height}, {0, 0, box.width, box.height});
  const float nearness = std::exp(-filter.distance(box, detection.confidence) / kDistanceScale);
  // Detectors waver between car and truck, so another class costs something but not everything.
  return iou(predicted, box) + kDistanceWeight * likeness * nearness -
         (sameClass(last, detection) ? 0 : kOtherClassPenalty);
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

void Tracker::update(Scene& scene, bool detected) {
  advance(scene);
  std::erase_if(scene.objects, [](const Object& object) { return object.predicted; });
  if (detected) followCamera(trackable(scene.objects));
  // A later stage may have run on a frame that the first one skipped.
  const std::vector<Object*> unmatched = associate(trackable(scene.objects), false);
  associate(trackable(scene.candidates), true);
  for (Track& track : tracks_) {
    if (track.detection != nullptr) {
      track.filter.correct(track.detection->box, track.detection->confidence);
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
    if (track.detection == nullptr) continue;
    track.last = *track.detection;
    track.evidence += track.detection->confidence;
    track.unseenSeconds = 0;
    track.missed = false;
    ++track.hits;
  }
  if (detected) judgeTracks(std::exchange(firstSight_, false));
  report(scene);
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
    track.filter.predict(seconds);
    track.unseenSeconds += seconds;
    track.detection = nullptr;
  }
}

void Tracker::followCamera(const std::vector<Object*>& detections) {
  std::vector<Displacement> displacements;
  for (const Pairing& pairing : match(detections, false)) {
    const Track& track = tracks_[pairing.row];
    if (track.id && !track.missed)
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
    const Box reach = track.filter.reach(kMaxDistance);
    const float trust = (track.id ? 1 : kUnconfirmedFactor) /
                        (1 + (track.missed ? track.unseenSeconds / kStaleSeconds : 0));
    for (std::size_t column = 0; column < boxes.size(); ++column) {
      if (intersection(reach, boxes[column]).area() <= 0) continue;
      const float gain = affinity(track.filter, track.last, *detections[column]) -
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
               : iou(track.last.box, other.filter.box()) > kInsideShare;
  });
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
    return !track.id || left || track.unseenSeconds > kForgetSeconds;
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
    if (!track.id && proven && !isSecondGuess(track)) track.id = nextId_++;
  }
}

void Tracker::report(Scene& scene) {
  const Box frame = Rect::of(size_).box();
  std::vector<Object> added;
  for (const Track& track : tracks_) {
    if (track.detection == nullptr && !track.shown) continue;
    Box box = track.filter.box();
    if (frame.area() > 0 && track.last.angle == 0) box = intersection(box, frame);
    if (track.detection == nullptr && box.area() <= 0) continue;

    Object& object = track.detection != nullptr
                         ? *track.detection
                         : added.emplace_back(movedTo(track.last, track.filter.box().center()));
    if (box.area() > 0) object.box = box;
    object.predicted = track.detection == nullptr;
    object.trackingId = track.id;
    object.trackedSinceNs = track.id ? track.sinceNs : 0;
  }
  for (Object& candidate : scene.candidates) {
    if (candidate.trackingId) scene.objects.push_back(std::move(candidate));
  }
  scene.candidates.clear();
  std::ranges::move(added, std::back_inserter(scene.objects));
}

}  // namespace vidette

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

// A pairing's gain is the log of its odds against the detection being something else.
constexpr float kOverlapGain = 5.3F;
// Long steps spread every prediction thin, and yet most detections continue a track.
constexpr float kLongStepSeconds = 0.1F;
constexpr float kLongStepGain = 1.3F;
constexpr float kMissedCost = 0.6F;
constexpr float kScoreChangeCost = 1.9F;  // A score tells how hidden its object is.
constexpr float kOtherClassCost = 6;      // Detectors waver between car and truck.
// Trust in a detection is this power of its relative score, and its error grows as that falls.
constexpr float kTrustPower = 6.2F;
constexpr float kDoubtPerScore = 3.5F;
constexpr float kDoubtPerCrowding = 1.1F;  // A box that covers two tracks may have merged them.
// What passed the user's threshold can be tracked, however low that is.
constexpr float kLeastRelativeScore = 0.4F;
constexpr float kScoreMemory = 0.7F;
// A track with less evidence than so many good detections yields to the others.
constexpr float kFullEvidence = 10;
constexpr float kLeastEvidence = 0.1F;
constexpr float kEvidenceGain = 0.71F;
constexpr float kUnnamedShare = 0.1F;  // So a lost track takes its object back from a newcomer.
// Appearance is judged by cosine. It tips a close call, but cannot overrule geometry.
constexpr float kLookGain = 12;
constexpr float kNeutralLook = 0.7F;
constexpr float kMaxLookCost = 3;
constexpr float kLookMemory = 0.9F;

// The life of a track.
constexpr float kLastingSeconds = 1;
constexpr int kLastingHits = 3;
constexpr float kMaxChanceFalse = 0.26F;
constexpr float kSureAtFirstSight = 0.5F;
constexpr float kPartShare = 0.8F;
constexpr float kTwinOverlap = 0.7F;
constexpr float kForgetSeconds = 1.5F;
constexpr float kLeftShare = 0.6F;
constexpr float kParkedSeconds = 5;
constexpr float kMaxParkedMemorySeconds = 30;
constexpr float kParkedOverlap = 0.6F;
// A lost track is shown while its box is likely enough to be right.
constexpr float kLeastChanceShown = 0.38F;
constexpr float kMaxUncertainty = 0.55F;
// Hiding covers more than is shown.
constexpr float kCoveredShare = 0.8F;
constexpr float kCoveredSeconds = 0.12F;

bool sameClass(const Object& a, const Object& b) {
  return a.classId == b.classId && a.label == b.label;
}

float lookGain(const std::vector<float>& look, const std::vector<float>& embedding) {
  if (look.empty() || look.size() != embedding.size()) return 0;
  const float cosine = std::inner_product(look.begin(), look.end(), embedding.begin(), 0.0F);
  return std::max(kLookGain * (cosine - kNeutralLook), -kMaxLookCost);
}

void blendLook(std::vector<float>& look, const std::vector<float>& embedding) {
  if (embedding.empty()) return;
  if (look.size() != embedding.size()) look = embedding;
  for (std::size_t i = 0; i < look.size(); ++i)
    look[i] = std::lerp(embedding[i], look[i], kLookMemory);
  const float length =
      std::sqrt(std::inner_product(look.begin(), look.end(), look.begin(), 1e-12F));
  for (float& value : look) value /= length;
}

bool areApart(const Box& a, const Box& b) {
  return a.x >= b.right() || b.x >= a.right() || a.y >= b.bottom() || b.y >= a.bottom();
}

/// Some detectors give whole boxes for what is partly outside the frame.
Box frameAndBeyond(const Box& frame, const Box& found) {
  return boundsOf(std::array<Point, 4>{
      {{}, {frame.width, frame.height}, {found.x, found.y}, {found.right(), found.bottom()}}});
}

Object candidateAt(const Box& box, const Object& object) {
  return {.stage = object.stage, .label = object.label, .classId = object.classId, .box = box};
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

float Tracker::Track::gainFrom(const Detection& found) const {
  return filter.logLikelihood(found.box, found.doubt, conditions->noise()) +
         kOverlapGain * iou(filter.box(), found.box) + found.logTrust +
         kEvidenceGain * std::log(std::min(evidence / kFullEvidence, 1.0F)) +
         lookGain(look, found.object->embedding) -
         kScoreChangeCost * std::abs(found.score - score) - (isMissed() ? kMissedCost : 0) -
         (sameClass(last, *found.object) ? 0 : kOtherClassCost);
}

void Tracker::Track::correct(float crowding) {
  if (id && streak >= 2)
    conditions->addResiduals(filter.residualsOf(detection->box, detection->doubt));
  filter.correct(detection->box, detection->doubt + kDoubtPerCrowding * crowding,
                 conditions->noise());
  if (hits == 2) conditions->addNewcomerRates(filter.rates());
  if (id && isMissed()) conditions->addLoss(true);
}

void Tracker::Track::remember() {
  if (hits++ == 0) {
    firstBox = detection->box;
    firstScore = score = detection->score;
  }
  ++streak;
  last = *detection->object;
  score = std::lerp(detection->score, score, kScoreMemory);
  evidence += std::max(std::exp(detection->logTrust), kLeastEvidence);
  chanceFalse *= 1 - conditions->chanceToLast(detection->score);
  blendLook(look, last.embedding);

  ageSeconds += unseenSeconds;
  if (ageSeconds >= kLastingSeconds && hits >= kLastingHits && !std::exchange(lasted, true))
    conditions->addNewcomer(firstScore, true);
  if (lasted) conditions->addLastingScore(detection->score);
  restingSeconds += std::exchange(unseenSeconds, 0);
  if (!staysAt(restingAt, filter.box())) {
    restingAt = filter.box();
    restingSeconds = 0;
  }
}

bool Tracker::Track::isWorthPredicting() const {
  const float chanceThere = conditions->chanceToReturn() * conditions->relativeScore(score) *
                            std::max(1 - unseenSeconds / kForgetSeconds, 0.0F);
  return chanceThere * (1 - filter.uncertainty() / kMaxUncertainty) >= kLeastChanceShown;
}

void Tracker::update(Scene& scene, bool detected) {
  advance(scene);
  std::erase_if(scene.objects, [](const Object& object) { return object.predicted; });
  // A later stage may have run on a frame that the first one skipped.
  std::vector<Detection> detections = detectionsOf(scene);
  std::vector<Pairing> pairings = match(detections);
  if (detected && followCamera(detections, pairings)) pairings = match(detections);
  for (const Pairing& pairing : pairings) {
    tracks_[pairing.row].detection = &detections[pairing.column];
    detections[pairing.column].mayStart = false;
  }
  correctTracks();
  for (const Detection& found : detections) {
    if (!found.mayStart) continue;
    tracks_.push_back({.filter = {found.box, found.doubt, found.conditions->noise()},
                       .conditions = found.conditions,
                       .sinceNs = scene.ptsNs.value_or(0),
                       .detection = &found});
  }
  for (Track& track : tracks_) {
    if (track.detection != nullptr) {
      track.remember();
    } else if (detected) {
      track.streak = 0;
      track.filter.holdSize();  // Its last boxes shrank because it went behind something.
    }
  }
  if (detected) {
    sinceDetectionSeconds_ = 0;
    endTracks();
    nameTracks(std::exchange(firstSight_, false));
    for (Track& track : tracks_) track.shown = !track.isMissed() || track.isWorthPredicting();
  }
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
    if (track.isMissed() && track.isParked()) track.filter.halt();
    // What is parked gets no harder to find.
    if (!track.isParked() || track.unseenSeconds < kForgetSeconds)
      track.filter.predict(seconds, track.conditions->noise());
    track.justNamed = false;
    track.unseenSeconds += seconds;
  }
}

std::vector<Tracker::Detection> Tracker::detectionsOf(Scene& scene) {
  std::vector<Detection> detections;
  detections.reserve(scene.objects.size() + scene.candidates.size());
  for (const bool weak : {false, true}) {
    for (Object& object : weak ? scene.candidates : scene.objects) {
      if (!(object.box.width > 0 && object.box.area() > 0 && std::isfinite(object.box.area())))
        continue;
      constexpr float kLeastScore = 0.001F;
      const float score =
          object.confidence > kLeastScore ? std::min(object.confidence, 1.0F) : kLeastScore;
      const std::shared_ptr<TrackConditions> conditions = conditionsFor(object);
      const float relative =
          std::max(conditions->relativeScore(score), weak ? 0 : kLeastRelativeScore);
      detections.push_back({.box = object.box,
                            .object = &object,
                            .conditions = conditions,
                            .score = score,
                            .logTrust = kTrustPower * std::log(relative),
                            .doubt = 1 + kDoubtPerScore * (1 - relative),
                            .mayStart = !weak});
    }
  }
  return detections;
}

std::shared_ptr<TrackConditions> Tracker::conditionsFor(const Object& object) {
  constexpr std::size_t kMaxKnownClasses = 4096;  // A stage may make up labels without end.
  if (conditions_.size() > kMaxKnownClasses) conditions_.clear();
  std::shared_ptr<TrackConditions>& conditions = conditions_[{object.classId, object.label}];
  if (!conditions) conditions = std::make_shared<TrackConditions>();
  return conditions;
}

std::vector<Pairing> Tracker::match(const std::vector<Detection>& detections) const {
  const float stepGain =
      kLongStepGain * std::log(std::max(sinceDetectionSeconds_ / kLongStepSeconds, 1.0F));
  std::vector<Pairing> allowed;
  for (std::size_t row = 0; row < tracks_.size(); ++row) {
    const Track& track = tracks_[row];
    const bool overdue =
        track.isMissed() && track.isParked() && track.unseenSeconds > kForgetSeconds;
    const Box reach = track.filter.reach();
    for (std::size_t column = 0; column < detections.size(); ++column) {
      const Detection& found = detections[column];
      if (areApart(reach, found.box) || !(found.mayStart || track.id)) continue;
      if (overdue && iou(track.filter.box(), found.box) < kParkedOverlap) continue;
      if (const float gain = track.gainFrom(found) + stepGain; gain > 0)
        allowed.push_back({row, column, track.id ? gain : kUnnamedShare * gain});
    }
  }
  return bestAssignment(allowed);
}

bool Tracker::followCamera(const std::vector<Detection>& detections,
                           const std::vector<Pairing>& pairings) {
  std::vector<Displacement> displacements;
  for (const Pairing& pairing : pairings) {
    const Track& track = tracks_[pairing.row];
    const Detection& found = detections[pairing.column];
    // A new track's speed is unknown, so traffic would pass for a pan.
    if (track.id && !track.isMissed() && track.hits > 1 && found.mayStart)
      displacements.push_back({track.filter.box(), found.box});
  }
  const Point offset = commonOffset(displacements);
  for (Track& track : tracks_) track.filter.shift(offset, sinceDetectionSeconds_);
  return offset != Point{};
}

void Tracker::correctTracks() {
  std::vector<Box> predicted(tracks_.size());
  std::ranges::transform(tracks_, predicted.begin(),
                         [](const Track& track) { return track.id ? track.filter.box() : Box{}; });
  for (std::size_t i = 0; i < tracks_.size(); ++i) {
    const Detection* found = tracks_[i].detection;
    if (found == nullptr) continue;
    float crowding = 0;
    for (std::size_t other = 0; other < predicted.size(); ++other) {
      if (!areApart(predicted[other], found->box) && other != i)
        crowding = std::max(crowding, iou(predicted[other], found->box));
    }
    tracks_[i].correct(crowding);
  }
}

void Tracker::endTracks() {
  const Box frame = Rect::of(size_).box();
  std::erase_if(tracks_, [&](const Track& track) {
    if (!track.isMissed()) return false;
    const bool left = frame.area() > 0 && shareIn(track.filter.box(), frame) < kLeftShare;
    const float memory =
        track.isParked() ? std::min(track.restingSeconds, kMaxParkedMemorySeconds) : kForgetSeconds;
    if (track.id && !left && track.unseenSeconds <= memory) return false;
    if (!track.lasted) track.conditions->addNewcomer(track.firstScore, false);
    if (track.id) track.conditions->addLoss(false);
    return true;
  });
}

void Tracker::nameTracks(bool firstSight) {
  for (auto track = tracks_.begin(); track != tracks_.end();) {
    if (!track->id && isTwin(*track)) {
      track = tracks_.erase(track);
      continue;
    }
    const bool likely =
        firstSight ? track->score >= kSureAtFirstSight : track->chanceFalse <= kMaxChanceFalse;
    track->justNamed = !track->id && (track->lasted || (likely && !isPart(*track)));
    if (track->justNamed) track->id = nextId_++;
    ++track;
  }
}

/// A tracked box under another name is the same thing.
bool Tracker::isTwin(const Track& track) const {
  return std::ranges::any_of(tracks_, [&](const Track& other) {
    return other.id && !other.isMissed() && !sameClass(track.last, other.last) &&
           iou(track.last.box, other.last.box) > kTwinOverlap;
  });
}

/// A box inside a tracked one of its class is usually a part of it, unless it lasts.
bool Tracker::isPart(const Track& track) const {
  return std::ranges::any_of(tracks_, [&](const Track& other) {
    return other.id && !other.isMissed() && sameClass(track.last, other.last) &&
           shareIn(track.last.box, other.last.box) > kPartShare;
  });
}

void Tracker::report(Scene& scene) {
  const Box frame = Rect::of(size_).box();
  std::vector<Object> added;
  std::vector<Object> covered;
  for (Track& track : tracks_) {
    const Detection* found = std::exchange(track.detection, nullptr);
    if (track.id && found == nullptr) scene.hiddenTracks.push_back(*track.id);
    Box box = found != nullptr ? track.filter.bestBox(found->doubt, track.conditions->noise())
                               : track.filter.box();
    if (frame.area() > 0 && track.last.angle == 0)
      box = intersection(box, frameAndBeyond(frame, track.last.box));
    if (found == nullptr && box.area() <= 0) continue;
    if (found == nullptr && !track.shown) {
      if (track.unseenSeconds <= kCoveredSeconds) covered.push_back(candidateAt(box, track.last));
      continue;
    }

    Object& object = found != nullptr
                         ? *found->object
                         : added.emplace_back(movedTo(track.last, track.filter.box().center()));
    if (found != nullptr && shareIn(object.box, box) < kCoveredShare)
      covered.push_back(candidateAt(object.box, object));
    if (box.area() > 0) object.box = box;
    object.firstBox = track.justNamed ? std::optional(track.firstBox) : std::nullopt;
    object.predicted = found == nullptr;
    object.trackingId = track.id;
    object.trackedSinceNs = track.id ? track.sinceNs : 0;
  }
  for (Object& candidate : scene.candidates) {
    (candidate.trackingId ? scene.objects : covered).push_back(std::move(candidate));
  }
  scene.candidates = std::move(covered);
  std::ranges::move(added, std::back_inserter(scene.objects));
}

}  // namespace vidette

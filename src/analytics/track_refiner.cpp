#include "analytics/track_refiner.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <utility>

#include "analytics/assignment.hpp"
#include "core/mapping.hpp"
#include "core/rect.hpp"

namespace vidette {
namespace {

constexpr float kMaxJoinSeconds = 3;
constexpr float kMaxFillSeconds = 1.5F;
// The motion at a track's end is that over this time, since its very last boxes are often cut off.
constexpr float kEndSeconds = 0.7F;
// How far two ends may miss each other, in sides of the box, and how much more for each second.
constexpr float kMaxMiss = 0.5F;
constexpr float kMaxMissPerSecond = 0.3F;
constexpr float kMaxLogSizeRatio = 0.4F;

using Sample = TrackRefiner::Sample;

Box boxBetween(const Box& from, const Box& to, float share) {
  return {std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share),
          std::lerp(from.width, to.width, share), std::lerp(from.height, to.height, share)};
}

/// The straight line that fits the first or the last moments of a track.
struct TrackEnd {
  double seconds = 0;  ///< Of the outermost sample.
  double meanSeconds = 0;
  Box meanBox{};
  Point velocity{};

  Point centerAt(double time) const {
    const auto elapsed = static_cast<float>(time - meanSeconds);
    return {meanBox.center().x + velocity.x * elapsed, meanBox.center().y + velocity.y * elapsed};
  }
};

template <typename Iterator>
TrackEnd fitEnd(const Iterator& first, Iterator last) {
  TrackEnd end{.seconds = first->seconds};
  last = std::find_if(std::next(first), last, [&](const Sample& sample) {
    return std::abs(sample.seconds - end.seconds) > kEndSeconds;
  });
  float count = 0;
  for (auto sample = first; sample != last; ++sample) {
    end.meanSeconds += (sample->seconds - end.meanSeconds) / ++count;
    end.meanBox = boxBetween(end.meanBox, sample->box, 1 / count);
  }
  float spread = 1e-3F;  // So that one sample stands still.
  Point moment;
  for (auto sample = first; sample != last; ++sample) {
    const auto time = static_cast<float>(sample->seconds - end.meanSeconds);
    spread += time * time;
    moment.x += time * (sample->box.center().x - end.meanBox.center().x);
    moment.y += time * (sample->box.center().y - end.meanBox.center().y);
  }
  end.velocity = {moment.x / spread, moment.y / spread};
  return end;
}

/// Above 0 if the motion of each end leads to the other, and their sizes agree.
float gainOfJoining(const TrackEnd& tail, const TrackEnd& head) {
  const Box usual = boxBetween(tail.meanBox, head.meanBox, 0.5F);
  const auto missAt = [&](double seconds) {
    const Point a = tail.centerAt(seconds);
    const Point b = head.centerAt(seconds);
    return std::hypot((a.x - b.x) / usual.width, (a.y - b.y) / usual.height);
  };
  const auto gap = static_cast<float>(head.seconds - tail.seconds);
  const float miss =
      (missAt(tail.seconds) + missAt(head.seconds)) / 2 / (kMaxMiss + kMaxMissPerSecond * gap);
  const float growth = std::log(head.meanBox.height / tail.meanBox.height) / kMaxLogSizeRatio;
  return (1 - std::hypot(miss, growth)) / (1 + gap);
}

struct RefinedBox {
  std::int64_t frame;
  std::uint64_t id;
  Box box;
  float confidence;
};

void addFilled(std::uint64_t id, std::span<const Sample> samples, std::vector<RefinedBox>& boxes) {
  const auto isFound = [](const Sample& sample) { return !sample.carried; };
  for (auto from = samples.begin(); from != samples.end();) {
    const auto to = std::find_if(std::next(from), samples.end(), isFound);
    const bool fills = to != samples.end() && to->seconds - from->seconds <= kMaxFillSeconds;
    for (const Sample& sample : std::span(from, fills ? std::next(from) : to))
      boxes.push_back({sample.frame, id, sample.box, sample.confidence});
    for (std::int64_t frame = from->frame + 1; fills && frame < to->frame; ++frame) {
      const float share =
          static_cast<float>(frame - from->frame) / static_cast<float>(to->frame - from->frame);
      boxes.push_back({frame, id, boxBetween(from->box, to->box, share),
                       std::min(from->confidence, to->confidence)});
    }
    from = to;
  }
}

}  // namespace

void TrackRefiner::add(const Scene& scene, std::int64_t frame) {
  const Timeline::Tick tick = timeline_.advance(scene.ptsNs);
  const double seconds = static_cast<double>(tick.timeNs) / kSecondNs;
  const Mapping toUpright = Mapping::toUpright(scene.orientation, scene.size);
  for (const Object& object : scene.objects) {
    // A gap is better filled from both of its sides.
    if (!object.trackingId || (object.predicted && scene.inferred)) continue;
    Track& track =
        tracks_.try_emplace(*object.trackingId, object.classId, object.label).first->second;
    track.samples.push_back(
        {frame, seconds, toUpright(object.box), object.confidence, object.predicted});
  }
}

void TrackRefiner::join() {
  std::vector<Track*> parts;
  for (auto& [id, track] : tracks_) parts.push_back(&track);
  std::ranges::stable_sort(parts, {}, [](const Track* part) { return part->samples[0].frame; });
  std::vector<TrackEnd> heads(parts.size());
  std::ranges::transform(parts, heads.begin(), [](const Track* part) {
    return fitEnd(part->samples.begin(), part->samples.end());
  });

  std::vector<Pairing> allowed;
  for (std::size_t row = 0; row < parts.size(); ++row) {
    const Track& part = *parts[row];
    const TrackEnd tail = fitEnd(part.samples.rbegin(), part.samples.rend());
    const auto later = std::ranges::upper_bound(heads, tail.seconds, {}, &TrackEnd::seconds);
    for (std::size_t column = later - heads.begin();
         column < heads.size() && heads[column].seconds - tail.seconds <= kMaxJoinSeconds;
         ++column) {
      if (part.classId != parts[column]->classId || part.label != parts[column]->label) continue;
      if (const float gain = gainOfJoining(tail, heads[column]); gain > 0)
        allowed.push_back({row, column, gain});
    }
  }
  // From the last backwards, so that each part is whole when it is added to the one before.
  std::vector<Pairing> joins = bestAssignment(allowed);
  std::ranges::sort(joins, std::greater{}, &Pairing::row);
  for (const Pairing& pairing : joins) {
    std::ranges::copy(std::exchange(parts[pairing.column]->samples, {}),
                      std::back_inserter(parts[pairing.row]->samples));
  }
}

void TrackRefiner::finish(const std::function<void(const Scene&, std::int64_t)>& take) {
  join();
  std::vector<RefinedBox> boxes;
  for (const auto& [id, track] : std::exchange(tracks_, {})) addFilled(id, track.samples, boxes);
  std::ranges::stable_sort(boxes, {}, &RefinedBox::frame);
  Scene scene;
  for (auto box = boxes.begin(); box != boxes.end(); ++box) {
    scene.objects.push_back(
        {.confidence = box->confidence, .box = box->box, .trackingId = box->id});
    if (std::next(box) != boxes.end() && std::next(box)->frame == box->frame) continue;
    take(scene, box->frame);
    scene.objects.clear();
  }
}

}  // namespace vidette

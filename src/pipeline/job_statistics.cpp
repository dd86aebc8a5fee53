#include "pipeline/job_statistics.hpp"

#include <algorithm>

#include "core/objects.hpp"

namespace vidette {
namespace {

/// A file's size stands for its length, which is not known until it is opened.
double weightOf(const Input& input) {
  return input.still ? 1e4 : static_cast<double>(input.bytes) + 1;
}

}  // namespace

void JobStatistics::expect(const std::vector<Input>& inputs) {
  const std::scoped_lock lock(mutex_);
  for (const Input& input : inputs) totalWeight_ += weightOf(input);
}

std::uint64_t JobStatistics::addFrame(const Scene& scene, std::uint64_t newestTrack) {
  const std::scoped_lock lock(mutex_);
  ++summary_.frames;
  std::uint64_t newest = newestTrack;
  const auto addClasses = [&](const auto& holder) {
    if (!holder.classifications.empty())
      ++classes_[holder.classifications.front().label].detections;
  };
  addClasses(scene);
  for (const ZoneState& zone : scene.zones) {
    const std::vector<std::string> kinds =
        zone.arrow.empty()        ? std::vector<std::string>{"enter", "leave"}
        : zone.directions.empty() ? std::vector<std::string>{"in", "out"}
                                  : zone.directions;
    for (const std::string& kind : kinds) events_.try_emplace({zone.name, kind});
  }
  for (const Event& event : scene.events) {
    if (event.type == "crossing") {
      ++events_[{event.name, event.directionName.empty() ? event.direction : event.directionName}];
    } else if (event.type != "occupancy" && event.type != "online") {
      ++events_[{event.name, event.type}];
    }
  }
  for (const Classification& found : scene.segmentation.classes) ++classes_[found.label].detections;
  forEachObject(scene.objects, [&](const Object& object) {
    if (!object.predicted && object.label != "text") addClasses(object);
    Summary::Class& totals = classes_[object.label];
    if (!object.predicted) ++totals.detections;
    if (object.trackingId > newestTrack) ++totals.tracks;
    newest = std::max(newest, object.trackingId.value_or(0));
  });
  return newest;
}

void JobStatistics::addWindow(const Scene& window) {
  const std::scoped_lock lock(mutex_);
  ++summary_.windows;
  for (const Event& event : window.events) {
    if (event.type != "online")
      ++classes_[event.type == "word" ? event.type : event.label].detections;
  }
}

void JobStatistics::addOutage(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  ++events_[{id, "offline"}];
}

void JobStatistics::addLoss(std::uint64_t frames) {
  const std::scoped_lock lock(mutex_);
  summary_.lostFrames += frames;
}

void JobStatistics::addNothingHidden(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string>& ids = summary_.nothingHidden;
  const auto place = std::ranges::lower_bound(ids, id);
  if (place == ids.end() || *place != id) ids.insert(place, id);
}

void JobStatistics::addSteps(const std::vector<Summary::Step>& steps) {
  const std::scoped_lock lock(mutex_);
  for (const Summary::Step& step : steps) {
    const auto known = std::ranges::find(summary_.steps, step.name, &Summary::Step::name);
    if (known == summary_.steps.end()) {
      summary_.steps.push_back(step);
    } else {
      known->calls += step.calls;
      known->cpuSeconds += step.cpuSeconds;
      known->wallSeconds += step.wallSeconds;
    }
  }
}

void JobStatistics::setFraction(const Input& input, double fraction) {
  const std::scoped_lock lock(mutex_);
  runningWeights_[&input] = weightOf(input) * std::clamp(fraction, 0.0, 1.0);
}

void JobStatistics::finish(const Input& input, bool failed) {
  const std::scoped_lock lock(mutex_);
  runningWeights_.erase(&input);
  finishedWeight_ += weightOf(input);
  ++summary_.inputs;
  if (failed) ++summary_.failedInputs;
}

Progress JobStatistics::progress() const {
  const std::scoped_lock lock(mutex_);
  double done = finishedWeight_;
  for (const auto& [input, weight] : runningWeights_) done += weight;
  return {summary_.frames + summary_.windows,
          totalWeight_ > 0 ? std::min(done / totalWeight_, 1.0) : 0};
}

Summary JobStatistics::summary() const {
  const std::scoped_lock lock(mutex_);
  Summary summary = summary_;
  for (const auto& [label, totals] : classes_) {
    summary.classes.push_back({label, totals.detections, totals.tracks});
  }
  for (const auto& [key, count] : events_) summary.events.push_back({key.first, key.second, count});
  std::ranges::stable_sort(summary.classes, std::greater{}, &Summary::Class::detections);
  return summary;
}

}  // namespace vidette

#include "outputs/answers.hpp"

#include "util/fail.hpp"

namespace vidette {

Answers::Answers(const Input& input, const std::vector<std::string>& labels, Write write)
    : input_(input),
      outputs_(input.settings->outputs),
      write_(std::move(write)),
      counts_(input.settings->site.lines, outputs_.everySeconds, labels),
      snapshots_({outputs_.blur, outputs_.pixelate}) {}

void Answers::take(Scene& scene, const MapFrame& frame) {
  start_ = startOf(scene, input_.settings->start);
  if (!std::exchange(begun_, true)) {
    live_ = scene.utcNs.has_value();
    snapshotStart_ = input_.snapshotStart;
    // Track ids start again with the process, and a camera's past cannot be run again.
    if (scene.utcNs) snapshotStart_ += concat(*scene.utcNs / kSecondNs, "-");
  }
  if (!outputs_.counts.empty() && live_) {
    write_(outputs_.counts, counts_.addLive(scene));
  } else if (!outputs_.counts.empty()) {
    counts_.add(scene);
  }
  snapshots_.see(scene);
  if (!outputs_.snapshots.empty()) {
    for (Event& event : scene.events) {
      const auto object = std::ranges::find(scene.objects, event.trackingId, &Object::trackingId);
      if (event.type != "rule" || object == scene.objects.end()) continue;
      event.snapshot = concat(snapshotStart_, "event_", event.id, ".jpg");
      const Image marked = snapshots_.ofFrame(*object, frame);
      writePicture(marked.rgb, marked.size, event.snapshot);
    }
  }
  if (!outputs_.tracks.empty() || !outputs_.snapshots.empty()) follow(scene, frame);
}

void Answers::follow(const Scene& scene, const MapFrame& frame) {
  const Timeline::Tick tick = timeline_.advance(scene.ptsNs);
  if (tick.jumped) endTracks(INT64_MAX);
  for (const Object& object : scene.objects) {
    // In an image, each object is its own story.
    if (!object.trackingId && !input_.still) continue;
    Followed& track = tracks_[object.trackingId.value_or(object.id)];
    track.aliveNs = tick.timeNs;
    if (object.predicted) continue;
    track.story.add(object, scene);
    if (outputs_.snapshots.empty()) continue;
    constexpr float kWorthACopy = 1.05F;
    const float quality = qualityOf(object, scene.size);
    if (quality < kWorthACopy * track.quality) continue;
    track.best = snapshots_.ofObject(object, frame);
    track.quality = quality;
  }
  for (const std::uint64_t id : scene.hiddenTracks) {
    if (const auto track = tracks_.find(id); track != tracks_.end())
      track->second.aliveNs = tick.timeNs;
  }
  endTracks(tick.timeNs - kTrackGraceNs);
}

void Answers::endTracks(std::int64_t aliveBeforeNs) {
  for (auto entry = tracks_.begin(); entry != tracks_.end();) {
    if (entry->second.aliveNs >= aliveBeforeNs) {
      ++entry;
      continue;
    }
    const auto ended = tracks_.extract(entry++);
    Followed& track = ended.mapped();
    if (!track.best.rgb.empty()) {
      track.story.snapshot = concat(snapshotStart_, ended.key(), ".jpg");
      writePicture(track.best.rgb, track.best.size, track.story.snapshot);
    }
    write_(outputs_.tracks, track.story.row(input_.id, start_));
  }
}

void Answers::breakOff() {
  if (live_) write_(outputs_.counts, counts_.breakOff());
  endTracks(INT64_MAX);
}

void Answers::finish() {
  if (begun_ && !live_ && !outputs_.counts.empty() && !input_.still)
    write_(outputs_.counts, counts_.rows(start_));
  breakOff();
}

}  // namespace vidette

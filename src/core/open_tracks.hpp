#pragma once

#include <functional>
#include <map>

#include "core/timeline.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// Keeps something for each track of one stream, until the track is over.
template <typename State>
class OpenTracks {
 public:
  using OnEnd = std::function<void(std::uint64_t id, State&)>;

  explicit OpenTracks(OnEnd onEnd = {}) : onEnd_(std::move(onEnd)) {}

  /// Calls `visit` with each tracked object and its state, and then ends the tracks that are over.
  /// In a `still` image, each object is a track of its own.
  template <typename Held, typename Visit>
  void update(Held& scene, const Visit& visit, bool still = false) {
    const Timeline::Tick tick = timeline_.advance(scene.ptsNs);
    if (tick.jumped) endAll();
    for (auto& object : scene.objects) {
      if (!object.trackingId && !still) continue;
      Entry& entry = entries_[object.trackingId.value_or(object.id)];
      entry.aliveNs = tick.timeNs;
      visit(object, entry.state);
    }
    for (const std::uint64_t id : scene.hiddenTracks) {
      if (const auto entry = entries_.find(id); entry != entries_.end())
        entry->second.aliveNs = tick.timeNs;
    }
    endBefore(tick.timeNs - kTrackGraceNs);
  }

  void endAll() { endBefore(INT64_MAX); }

 private:
  struct Entry {
    State state{};
    std::int64_t aliveNs = 0;
  };

  void endBefore(std::int64_t timeNs) {
    for (auto entry = entries_.begin(); entry != entries_.end();) {
      if (entry->second.aliveNs >= timeNs) {
        ++entry;
        continue;
      }
      const auto ended = entries_.extract(entry++);
      if (onEnd_) onEnd_(ended.key(), ended.mapped().state);
    }
  }

  OnEnd onEnd_;
  std::map<std::uint64_t, Entry> entries_;
  Timeline timeline_;
};

}  // namespace vidette

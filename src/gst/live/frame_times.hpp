#pragma once

#include <algorithm>
#include <deque>
#include <mutex>

#include "core/stream_telemetry.hpp"

namespace vidette {

/// Remembers when the latest frames passed each point, by a key such as their timestamp.
class FrameTimes {
 public:
  using Times = StreamTelemetry::Times;

  /// Zeros for a frame that is not known.
  Times find(std::uint64_t key) const {
    const std::scoped_lock lock(mutex_);
    const auto found = std::find_if(entries_.rbegin(), entries_.rend(),
                                    [&](const auto& entry) { return entry.first == key; });
    return found != entries_.rend() ? found->second : Times{};
  }

  void note(std::uint64_t key, const Times& times) {
    constexpr std::size_t kKept = 512;
    const std::scoped_lock lock(mutex_);
    entries_.emplace_back(key, times);
    if (entries_.size() > kKept) entries_.pop_front();
  }

  /// Only a frame's first packet counts.
  void noteArrival(std::uint64_t key, std::int64_t arrivedNs) {
    if (find(key)[0] == 0) note(key, {arrivedNs});
  }

 private:
  mutable std::mutex mutex_;
  std::deque<std::pair<std::uint64_t, Times>> entries_;
};

}  // namespace vidette

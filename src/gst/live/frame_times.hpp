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
  static constexpr std::size_t kUsualCount = 512;

  FrameTimes() = default;
  explicit FrameTimes(std::size_t count) : count_(count) {}

  /// The latest with that key. Zeros for a frame that is not known.
  Times find(std::uint64_t key) const {
    const std::scoped_lock lock(mutex_);
    const auto found = std::find_if(entries_.rbegin(), entries_.rend(),
                                    [&](const auto& entry) { return entry.first == key; });
    return found != entries_.rend() ? found->second : Times{};
  }

  /// The earliest with that key. It and all before it are forgotten, since a key may come again.
  Times take(std::uint64_t key) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(entries_, key, &Entry::first);
    if (found == entries_.end()) return {};
    const Times times = found->second;
    entries_.erase(entries_.begin(), found + 1);
    return times;
  }

  void note(std::uint64_t key, const Times& times) {
    const std::scoped_lock lock(mutex_);
    entries_.emplace_back(key, times);
    if (entries_.size() > count_) entries_.pop_front();
  }

  /// Only a frame's first packet counts.
  void noteArrival(std::uint64_t key, std::int64_t arrivedNs) {
    if (const std::scoped_lock lock(mutex_); !entries_.empty() && entries_.back().first == key)
      return;
    note(key, {arrivedNs});
  }

 private:
  using Entry = std::pair<std::uint64_t, Times>;

  std::size_t count_ = kUsualCount;
  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
};

}  // namespace vidette

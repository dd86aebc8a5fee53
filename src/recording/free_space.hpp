#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <utility>

#include "core/timeline.hpp"

namespace vidette {

/// Btrfs, ZFS and NFS show the room of a deleted file only after a while. This counts it
/// meanwhile, so that one lack of space is not made up for many times.
class FreeSpace {
 public:
  std::optional<std::int64_t> correct(std::optional<std::int64_t> reading, std::int64_t nowNs) {
    const std::optional<std::int64_t> last = std::exchange(last_, reading);
    std::int64_t shown = reading && last ? *reading - *last : 0;
    // Other writes hide a part of a rise.
    while (!owed_.empty() && (2 * shown >= owed_.front().bytes || nowNs > owed_.front().untilNs)) {
      shown -= owed_.front().bytes;
      owed_.pop_front();
    }
    if (!reading) return std::nullopt;
    for (const Owed& owed : owed_) *reading += owed.bytes;
    return reading;
  }

  void noteDeleted(std::int64_t bytes, std::int64_t nowNs) {
    owed_.push_back({bytes, nowNs + 30 * kSecondNs});
  }

  bool isOwed() const { return !owed_.empty(); }

 private:
  struct Owed {
    std::int64_t bytes;
    std::int64_t untilNs;
  };

  std::deque<Owed> owed_;
  std::optional<std::int64_t> last_;
};

}  // namespace vidette

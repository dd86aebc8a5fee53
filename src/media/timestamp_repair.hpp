#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>

#include "core/timeline.hpp"

namespace vidette {

/// Takes the steps out of a live stream's timestamps before a decoder or a recorder sees them.
/// Frames come in decoding order, so the small steps back that B-frames make are kept.
class TimestampRepair {
 public:
  /// `key` is for a frame that no earlier one is shown after.
  std::int64_t repair(std::int64_t ownNs, bool key, std::int64_t arrivedNs) {
    std::int64_t timeNs = ownNs + offsetNs_;
    if (recent_.empty()) return keep(anchor(timeNs, arrivedNs), key);
    const std::int64_t highestNs = std::ranges::max(recent_);
    const std::int64_t dueNs =
        std::max(anchorNs_ + arrivedNs - anchorArrivedNs_, highestNs + kMillisecondNs);
    const auto later = std::ranges::count_if(recent_, [&](std::int64_t ns) { return ns > timeNs; });
    if (later > kMaxReordered || highestNs - timeNs > kMaxStepNs || timeNs - dueNs > kMaxStepNs) {
      offsetNs_ += dueNs - timeNs;
      recent_.clear();
      return keep(anchor(dueNs, arrivedNs), key);
    }
    if (timeNs > highestNs) return keep(anchor(timeNs, arrivedNs), key);
    // One stray timestamp moves only its own frame, or a camera that has many would run ahead.
    const bool beforeKeyframe = timeNs < keyNs_ && !reorders_ && recent_.size() > 1;
    if (key) {
      // A file puts frames that only seem reordered a millisecond apart, after the latest one.
      timeNs = std::max(dueNs, highestNs + (kMaxReordered + 1) * kMillisecondNs);
    } else if (beforeKeyframe || (straying_ && !reorders_) ||
               std::ranges::count(recent_, timeNs) > 0) {
      timeNs = dueNs;
      straying_ = true;
    } else {
      reorders_ = true;
    }
    return keep(timeNs, key);
  }

 private:
  static constexpr int kMaxReordered = 5;
  static constexpr std::int64_t kMaxStepNs = 3 * kSecondNs;

  std::int64_t anchor(std::int64_t timeNs, std::int64_t arrivedNs) {
    anchorArrivedNs_ = arrivedNs;
    straying_ = false;
    return anchorNs_ = timeNs;
  }

  std::int64_t keep(std::int64_t timeNs, bool key) {
    constexpr std::size_t kKept = 32;
    if (key) keyNs_ = timeNs;
    recent_.push_back(timeNs);
    if (recent_.size() > kKept) recent_.pop_front();
    return timeNs;
  }

  std::deque<std::int64_t> recent_;
  std::int64_t offsetNs_ = 0;
  std::int64_t anchorNs_ = 0;  ///< Of the latest frame that came in order, like the next.
  std::int64_t anchorArrivedNs_ = 0;
  std::int64_t keyNs_ = INT64_MIN;
  bool reorders_ = false;
  bool straying_ = false;  ///< A frame was moved, and none has come in order since.
};

}  // namespace vidette

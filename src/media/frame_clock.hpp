#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace vidette {

/// Gives frames the times that a file states, but never one that is missing, negative or earlier
/// than the last. After a step back, as where two recordings were joined, time goes on.
class FrameClock {
 public:
  std::int64_t place(std::optional<std::int64_t> statedNs, std::int64_t durationNs) {
    constexpr std::int64_t kMisordered = 4;  // Frames. A smaller step back is one misplaced frame.
    constexpr std::int64_t kLatestNs = 3'000'000'000'000'000'000;
    std::int64_t time = statedNs ? *statedNs + offsetNs_ : nextNs_;
    if (time < lastNs_ && (nextNs_ == 0 || (lastNs_ - time) / kMisordered > durationNs)) {
      offsetNs_ += nextNs_ - time;
      time = nextNs_;
    }
    lastNs_ = std::clamp(time, lastNs_, kLatestNs);
    nextNs_ = lastNs_ + durationNs;
    return lastNs_;
  }

 private:
  std::int64_t offsetNs_ = 0;
  std::int64_t lastNs_ = 0;
  std::int64_t nextNs_ = 0;
};

}  // namespace vidette

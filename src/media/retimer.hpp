#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <utility>

#include "core/timeline.hpp"

namespace vidette {

/// Puts one connection's timestamps on our clock. It keeps their spacing, and follows the drift of
/// the camera's clock so slowly that durations stay right to a thousandth.
class Retimer {
 public:
  enum class Pace : std::uint8_t {
    Arrival,  ///< Frames come as they are taken.
    Steady,   ///< They come as fast as they are asked for, and each must wait until it is due.
    CatchUp,  ///< Likewise, but they may be a backlog, which is played 2% fast.
  };

  explicit Retimer(Pace pace = Pace::Arrival) : pace_(pace) {}

  /// For the main stream, which alone corrects the offset.
  std::int64_t lead(std::optional<std::int64_t> ownNs, std::int64_t nowNs) {
    if (!ownNs) return nowNs;
    const std::int64_t lagNs = nowNs - follow(ownNs, nowNs);
    const std::int64_t stepNs =
        std::clamp<std::int64_t>(*ownNs - std::exchange(lastNs_, *ownNs), 0, kSecondNs);
    const bool waits = pace_ != Pace::Arrival;
    if (lagNs > kMaxLagNs || -lagNs > (waits ? Timeline::kJumpNs : kMaxLagNs)) {
      offsetNs_ += lagNs;
    } else if (waits && lagNs < 0) {
      offsetNs_ -= pace_ == Pace::CatchUp ? std::min(stepNs / 50, -lagNs) : 0;
    } else if (std::abs(lagNs) > kJitterNs) {
      offsetNs_ += (lagNs > 0 ? stepNs : -stepNs) / 1000;
    }
    return *ownNs + offsetNs_;
  }

  std::int64_t follow(std::optional<std::int64_t> ownNs, std::int64_t nowNs) {
    if (!ownNs) return nowNs;
    if (!std::exchange(anchored_, true)) offsetNs_ = nowNs - (lastNs_ = *ownNs);
    return *ownNs + offsetNs_;
  }

 private:
  static constexpr std::int64_t kJitterNs = kSecondNs / 5;
  static constexpr std::int64_t kMaxLagNs = 3 * kSecondNs;

  Pace pace_;
  bool anchored_ = false;
  std::int64_t offsetNs_ = 0;
  std::int64_t lastNs_ = 0;
};

}  // namespace vidette

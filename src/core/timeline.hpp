#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

namespace vidette {

inline constexpr std::int64_t kMillisecondNs = 1'000'000;
inline constexpr std::int64_t kSecondNs = 1'000'000'000;
/// A track is over when it has been neither shown nor hidden for this long.
inline constexpr std::int64_t kTrackGraceNs = kSecondNs;

inline std::int64_t nsOf(double seconds) {
  return std::llround(seconds * kSecondNs);
}

inline double secondsOf(std::int64_t timeNs) {
  return static_cast<double>(timeNs) / kSecondNs;
}

/// Turns a stream's timestamps, which may be missing, repeat or step back, into rising times.
class Timeline {
 public:
  /// A step of more than this, either way, is a discontinuity.
  static constexpr std::int64_t kJumpNs = 10 * kSecondNs;

  struct Tick {
    std::int64_t timeNs;  ///< The timestamp itself while the stream behaves.
    std::int64_t stepNs;  ///< Since the frame before. 0 for the first, else positive.
    bool jumped;
  };

  Tick advance(std::optional<std::int64_t> ptsNs);

 private:
  std::optional<std::int64_t> lastNs_;
  std::int64_t lastPtsNs_ = 0;
  std::int64_t offsetNs_ = 0;
  std::int64_t usualStepNs_ = kSecondNs / 30;
};

}  // namespace vidette

#include "core/timeline.hpp"

#include <cstdlib>

namespace vidette {

Timeline::Tick Timeline::advance(std::optional<std::int64_t> ptsNs) {
  if (!lastNs_) {
    lastPtsNs_ = ptsNs.value_or(0);
    lastNs_ = lastPtsNs_;
    return {lastPtsNs_, 0, false};
  }
  const std::int64_t last = *lastNs_;
  const std::int64_t pts = ptsNs.value_or(lastPtsNs_ + usualStepNs_);
  const std::int64_t ptsStep = pts - lastPtsNs_;
  const bool jumped = std::abs(ptsStep) > kJumpNs;
  if (ptsStep > 0 && !jumped && lastPtsNs_ + offsetNs_ == last) usualStepNs_ = ptsStep;

  // A stray timestamp gets a small step, so that the stream's own times soon catch up. Once they
  // are too far behind for that, the clock has stepped, and time goes on from where it was.
  constexpr std::int64_t kMaxLagInSteps = 4;
  std::int64_t time = pts + offsetNs_;
  if (last - time > kMaxLagInSteps * usualStepNs_) {
    time = last + usualStepNs_;
    offsetNs_ = time - pts;
  } else if (time <= last) {
    time = last + usualStepNs_ / 4 + 1;
  }
  lastNs_ = time;
  lastPtsNs_ = pts;
  return {time, time - last, jumped};
}

}  // namespace vidette

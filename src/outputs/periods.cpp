#include "outputs/periods.hpp"

#include <algorithm>
#include <utility>

#include "core/timeline.hpp"

namespace vidette {

Periods::Periods(const Outputs& outputs, StartTime start)
    : everyNs_(nsOf(outputs.everySeconds)), start_(std::move(start)) {
  if (outputs.onClock && start_ && everyNs_ > 0)
    phaseNs_ = (start_->clockNs() % everyNs_ + everyNs_) % everyNs_;
}

std::int64_t Periods::indexAt(std::int64_t timeNs) const {
  return everyNs_ > 0 ? std::max<std::int64_t>(timeNs, 0) / everyNs_ : 0;
}

Period Periods::ofFile(std::int64_t index) const {
  const std::int64_t fromNs = std::max<std::int64_t>(index * everyNs_ - phaseNs_, 0);
  const std::int64_t toNs =
      everyNs_ > 0 ? std::min((index + 1) * everyNs_ - phaseNs_, endNs_) : endNs_;
  return {fromNs, toNs - fromNs, start_};
}

void Periods::advance(const Scene& scene, const OnEnd& onEnd) {
  const std::int64_t nowNs = scene.ptsNs.value_or(lastNs_);
  if (!open_) live_ = scene.utcNs.has_value();
  if (live_) advanceLive(nowNs, scene.utcNs.value_or(0), onEnd);
  open_ = true;
  if (nowNs > lastNs_) endNs_ = nowNs + std::min(nowNs - lastNs_, kSecondNs);
  lastNs_ = std::max(lastNs_, nowNs);
  for (; !live_ && index_ < indexAt(lastNs_ + phaseNs_); ++index_) onEnd(ofFile(index_));
}

void Periods::advanceLive(std::int64_t nowNs, std::int64_t utcNs, const OnEnd& onEnd) {
  const std::int64_t index = indexAt(utcNs);
  // Frames jitter back over a border. A clock that is set goes further.
  if (open_ && index <= index_ && index >= index_ - 1) return;
  const std::int64_t borderNs = index * everyNs_ - (utcNs - nowNs);
  const bool follows = open_ && index == index_ + 1 && borderNs >= fromNs_;
  if (follows) endNs_ = borderNs;
  breakOff(onEnd);
  index_ = index;
  fromNs_ = follows ? borderNs : nowNs;
  start_ = WallTime::utc(utcNs - nowNs);
  if (!follows) lastNs_ = endNs_ = nowNs;
}

void Periods::breakOff(const OnEnd& onEnd) {
  if (std::exchange(open_, false))
    onEnd(live_ ? Period{fromNs_, endNs_ - fromNs_, start_} : ofFile(index_));
}

}  // namespace vidette

#include "media/ffmpeg/gray_stretch.hpp"

#include <algorithm>
#include <numeric>

namespace vidette::libav {

/// Without the outer thousandths, where a sensor's dead and stuck pixels are.
GrayStretch::Range GrayStretch::rangeIn(const AVFrame& frame) {
  std::vector<int> upTo(UINT16_MAX + 1);
  for (int y = 0; y < frame.height; ++y) {
    for (const std::uint16_t value : std::span(rowOf<std::uint16_t>(frame, y), frame.width))
      ++upTo[value];
  }
  std::partial_sum(upTo.begin(), upTo.end(), upTo.begin());
  const auto without = [&](int outliers) {
    const auto valueOf = [&](int rank) {
      return static_cast<float>(std::ranges::upper_bound(upTo, rank) - upTo.begin());
    };
    return Range{valueOf(outliers), valueOf(upTo.back() - 1 - outliers)};
  };
  const Range inner = without(upTo.back() / 1000);
  return inner.high > inner.low ? inner : without(0);
}

Frame GrayStretch::apply(const AVFrame& frame, const Notify& notify) {
  const Range own = stretches_ != false ? rangeIn(frame) : Range();
  if (!stretches_ && own.high > own.low) {
    stretches_ = own.high - own.low < (UINT16_MAX + 1) / 4.0F;
    if (*stretches_) {
      range_ = own;
      notify("its grey values lie in a narrow range, which is stretched from black to white");
    }
  }
  if (stretches_ == true && own.high > own.low) {
    // Slowly, so that a warm thing that comes into view does not make the picture flicker.
    constexpr float kPace = 0.1F;
    range_.low += kPace * (own.low - range_.low);
    range_.high += kPace * (own.high - range_.high);
  }

  Frame shallow = makeFrame(AV_PIX_FMT_GRAY8, frame.width, frame.height);
  const float scale = 255 / (range_.high - range_.low);
  for (int y = 0; y < frame.height; ++y) {
    std::ranges::transform(
        std::span(rowOf<std::uint16_t>(frame, y), frame.width), rowOf<std::uint8_t>(*shallow, y),
        [&](float value) { return std::clamp((value - range_.low) * scale + 0.5F, 0.0F, 255.0F); });
  }
  return shallow;
}

}  // namespace vidette::libav

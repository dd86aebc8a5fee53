#include "media/ffmpeg/tone_map.hpp"

#include <algorithm>
#include <cmath>

namespace vidette::libav {
namespace {

constexpr int kSignalSteps = 4096;
constexpr int kLightSteps = 65536;  // The darkest signals lie close together.
constexpr double kReferenceWhite = 203;

/// In cd/m². The constants of both curves are those of ITU-R BT.2100.
double lightOfPq(double signal) {
  const double root = std::pow(signal, 1 / 78.84375);
  return 10000 * std::pow(std::max(root - 0.8359375, 0.0) / (18.8515625 - 18.6875 * root),
                          1 / 0.1593017578125);
}

/// The scene's light, from 0 to 1.
double lightOfHlg(double signal) {
  return signal <= 0.5 ? signal * signal / 3
                       : (std::exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
}

template <typename Value, typename Curve>
std::vector<Value> tabulate(int steps, Curve curve) {
  std::vector<Value> table(steps);
  for (int i = 0; i < steps; ++i) table[i] = static_cast<Value>(curve(i / (steps - 1.0)));
  return table;
}

template <typename Value>
Value lookUp(const std::vector<Value>& table, float share) {
  return table[static_cast<int>(std::clamp(share, 0.0F, 1.0F) * (kLightSteps - 1))];
}

}  // namespace

bool ToneMap::isNeededFor(const AVFrame& frame) {
  return frame.color_trc == AVCOL_TRC_SMPTE2084 || frame.color_trc == AVCOL_TRC_ARIB_STD_B67;
}

ToneMap::ToneMap(AVColorTransferCharacteristic transfer)
    : transfer_(transfer), signal_(tabulate<std::uint8_t>(kLightSteps, [](double light) {
        return std::round(255 * std::pow(light, 1 / 2.4));
      })) {
  if (transfer == AVCOL_TRC_SMPTE2084) {
    light_ = tabulate<float>(kSignalSteps,
                             [](double signal) { return lightOfPq(signal) / kReferenceWhite; });
    return;
  }
  light_ = tabulate<float>(kSignalSteps, lightOfHlg);
  // As on a display of 1000 cd/m².
  gain_ = tabulate<float>(kLightSteps, [](double luminance) {
    return 1000 / kReferenceWhite * std::pow(luminance, 0.2);
  });
}

Frame ToneMap::apply(const AVFrame& frame) const {
  using Row = std::array<float, 3>;
  constexpr std::array kFrom2020{Row{1.6605F, -0.5876F, -0.0728F}, Row{-0.1246F, 1.1329F, -0.0083F},
                                 Row{-0.0182F, -0.1006F, 1.1187F}};
  constexpr std::array kFromP3{Row{1.2249F, -0.2249F, 0}, Row{-0.0421F, 1.0421F, 0},
                               Row{-0.0196F, -0.0786F, 1.0983F}};
  constexpr std::array kSame{Row{1, 0, 0}, Row{0, 1, 0}, Row{0, 0, 1}};
  const auto [red, green, blue] = frame.color_primaries == AVCOL_PRI_BT709      ? kSame
                                  : frame.color_primaries == AVCOL_PRI_SMPTE432 ? kFromP3
                                                                                : kFrom2020;
  constexpr float kKnee = 0.6F;

  Frame mapped = makeFrame(AV_PIX_FMT_RGB24, frame.width, frame.height);
  for (int y = 0; y < frame.height; ++y) {
    const auto* in = rowOf<std::uint16_t>(frame, y);
    auto* out = rowOf<std::uint8_t>(*mapped, y);
    for (int x = 0; x < frame.width; ++x, in += 3, out += 3) {
      const float r = light_[in[0] >> 4];
      const float g = light_[in[1] >> 4];
      const float b = light_[in[2] >> 4];
      const Row light{red[0] * r + red[1] * g + red[2] * b,
                      green[0] * r + green[1] * g + green[2] * b,
                      blue[0] * r + blue[1] * g + blue[2] * b};
      float gain = gain_.empty() ? 1 : lookUp(gain_, 0.2627F * r + 0.678F * g + 0.0593F * b);
      // One factor for all channels keeps the hue.
      const float peak = gain * std::max(light[0], std::max(light[1], light[2]));
      if (const float over = peak - kKnee; over > 0)
        gain *= (over + kKnee * (1 - kKnee)) / ((over + 1 - kKnee) * peak);
      for (int channel = 0; channel < 3; ++channel)
        out[channel] = lookUp(signal_, gain * light[channel]);
    }
  }
  mapped->color_primaries = AVCOL_PRI_BT709;
  mapped->color_trc = AVCOL_TRC_BT709;
  return mapped;
}

}  // namespace vidette::libav

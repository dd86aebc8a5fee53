#include "preprocess/warp.hpp"

namespace vidette {
namespace {

/// Reads one component between its samples, and never outside a region.
class Sampler {
 public:
  Sampler() = default;
  Sampler(const Component& component, const Rect& region)
      : component_(component),
        x_(region.x, region.right(), component.sampling.shiftX, component.sampling.cositedX),
        y_(region.y, region.bottom(), component.sampling.shiftY, component.sampling.cositedY) {}

  float operator()(Point pixel) const {
    const float x = x_.position(pixel.x);
    const float y = y_.position(pixel.y);
    const int column = static_cast<int>(x);
    const int row = static_cast<int>(y);
    const std::uint8_t* upper = component_.at(column, row);
    const std::uint8_t* lower = upper + (y < y_.last ? component_.stride : 0);
    const int next = x < x_.last ? component_.sampling.step : 0;
    const auto across = [&](const std::uint8_t* samples) {
      return static_cast<float>(samples[0]) +
             static_cast<float>(samples[next] - samples[0]) * (x - static_cast<float>(column));
    };
    const float top = across(upper);
    return top + (across(lower) - top) * (y - static_cast<float>(row));
  }

 private:
  struct Axis {
    float scale = 1;
    float offset = 0;
    float first = 0;
    float last = 0;

    Axis() = default;
    Axis(int begin, int end, int shift, bool cosited)
        : scale(1 / static_cast<float>(1 << shift)),
          offset(cosited ? scale / 2 : 0.5F),
          first(static_cast<float>(begin >> shift)),
          last(static_cast<float>((end - 1) >> shift)) {}

    float position(float pixel) const { return std::clamp(pixel * scale - offset, first, last); }
  };

  Component component_;
  Axis x_;
  Axis y_;
};

class ColorReader {
 public:
  ColorReader(const ImageView& image, const Rect& region)
      : count_(image.componentCount()), black_(image.color.toRgb({0, 0, 0})) {
    for (std::size_t i = 0; i < count_; ++i) {
      samplers_[i] = Sampler(image.components[i], region);
      Triple unit{};
      unit[i] = 256;
      gains_[i] = image.color.toRgb(unit);
      for (std::size_t c = 0; c < 3; ++c) gains_[i][c] = (gains_[i][c] - black_[c]) / 256;
    }
  }

  Triple operator()(Point pixel) const {
    Triple rgb = black_;
    for (std::size_t i = 0; i < count_; ++i) {
      const float value = samplers_[i](pixel);
      for (std::size_t c = 0; c < 3; ++c) rgb[c] += value * gains_[i][c];
    }
    for (float& value : rgb) value = std::clamp(value, 0.0F, 255.0F);
    return rgb;
  }

 private:
  std::size_t count_;
  Triple black_;
  std::array<Sampler, 3> samplers_;
  std::array<Triple, 3> gains_{};
};

}  // namespace

void warp(const PreprocessSpec& spec, const ImageView& image, const Placement& placement,
          void* item, std::vector<float>& scratch) {
  const auto [width, height] = placement.input;
  const auto channels = static_cast<std::size_t>(spec.channels());
  const std::size_t area = static_cast<std::size_t>(width) * height;
  const TensorInfo info{
      "", spec.type, {static_cast<std::int64_t>(channels * area)}, spec.quantization};
  const bool plain = spec.type == DataType::Float32 && spec.quantization == Quantization{};
  if (!plain) scratch.resize(channels * area);
  float* out = plain ? static_cast<float*>(item) : scratch.data();
  const std::size_t pixelStep = spec.layout == Layout::Nchw ? 1 : channels;
  const std::size_t channelStep = spec.layout == Layout::Nchw ? area : 1;

  const ColorReader read(image, placement.region);
  const Mapping back = placement.toTensor.inverse();
  const Rect& content = placement.content;
  const Box region = placement.turned ? placement.region.box() : kEverywhere;
  const Normalization normalization = spec.normalization;
  for (int y = 0; y < height; ++y) {
    const Point start = back(Point{0.5F, static_cast<float>(y) + 0.5F});
    const bool rowHasContent = y >= content.y && y < content.bottom();
    for (int x = 0; x < width; ++x, out += pixelStep) {
      const Point pixel{static_cast<float>(start.x + back.xx * x),
                        static_cast<float>(start.y + back.yx * x)};
      const bool inside =
          rowHasContent && x >= content.x && x < content.right() && holds(region, pixel);
      const Triple values = inOrder(
          spec.order, inside ? read(pixel) : Triple{spec.padding, spec.padding, spec.padding});
      for (std::size_t c = 0; c < channels; ++c) out[c * channelStep] = normalization(values[c], c);
    }
  }
  if (!plain) fillWith({info, item}, scratch);
}

}  // namespace vidette

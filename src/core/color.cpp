#include "core/color.hpp"

namespace vidette {
namespace {

struct Range {
  float black;
  float lumaGain;
  float chromaGain;
};

Range rangeOf(const ColorSpace& space) {
  return space.fullRange ? Range{0, 1, 1} : Range{16, 219.0F / 255, 224.0F / 255};
}

}  // namespace

Triple ColorSpace::toRgb(Triple components) const {
  const Range range = rangeOf(*this);
  const auto expand = [&](float value) { return (value - range.black) / range.lumaGain; };
  const float luma = expand(components[0]);
  if (model == ColorModel::Gray) return {luma, luma, luma};
  if (model == ColorModel::Rgb) return {luma, expand(components[1]), expand(components[2])};
  const float red = luma + 2 * (1 - kr) * (components[2] - 128) / range.chromaGain;
  const float blue = luma + 2 * (1 - kb) * (components[1] - 128) / range.chromaGain;
  return {red, (luma - kr * red - kb * blue) / (1 - kr - kb), blue};
}

Triple ColorSpace::fromRgb(Triple rgb) const {
  const Range range = rangeOf(*this);
  const auto compress = [&](float value) { return range.black + value * range.lumaGain; };
  if (model == ColorModel::Rgb) return {compress(rgb[0]), compress(rgb[1]), compress(rgb[2])};
  const float luma = kr * rgb[0] + (1 - kr - kb) * rgb[1] + kb * rgb[2];
  return {compress(luma), 128 + range.chromaGain * (rgb[2] - luma) / (2 * (1 - kb)),
          128 + range.chromaGain * (rgb[0] - luma) / (2 * (1 - kr))};
}

}  // namespace vidette

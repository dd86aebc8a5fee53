#pragma once

#include <array>
#include <cstdint>

namespace vidette {

enum class ColorModel : std::uint8_t { Rgb, Yuv, Gray };

/// Red, green and blue from 0 to 255, or the three components of a ColorSpace.
using Triple = std::array<float, 3>;

/// What the 8-bit components of a picture mean.
struct ColorSpace {
  ColorModel model = ColorModel::Rgb;
  bool fullRange = true;
  /// The weights of red and blue in luma. These are BT.601's.
  float kr = 0.299F;
  float kb = 0.114F;

  /// Neither direction clamps, so both are affine.
  Triple toRgb(Triple components) const;
  Triple fromRgb(Triple rgb) const;

  bool operator==(const ColorSpace&) const = default;
};

}  // namespace vidette

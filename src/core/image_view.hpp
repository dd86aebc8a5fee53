#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/color.hpp"
#include "vidette/geometry.hpp"

namespace vidette {

class DevicePicture;

/// How one component's 8-bit samples lie along a row, and which pixels they stand for.
struct Sampling {
  int step = 1;    ///< Bytes from one sample to the next.
  int shiftX = 0;  ///< log2 of the subsampling.
  int shiftY = 0;
  bool cositedX = false;  ///< A sample lies on the first pixel that it covers, not amid them.
  bool cositedY = false;

  bool operator==(const Sampling&) const = default;
};

/// One component of a picture. This describes planar, semi-planar and packed formats alike.
struct Component {
  std::uint8_t* data = nullptr;  ///< The top left sample.
  std::ptrdiff_t stride = 0;
  Sampling sampling{};

  std::uint8_t* at(int column, int row) const {
    return data + row * stride + static_cast<std::ptrdiff_t>(column) * sampling.step;
  }
};

/// A picture in memory that someone else owns.
struct ImageView {
  Size size{};
  ColorSpace color{};
  std::array<Component, 3> components{};  ///< R, G, B or Y, U, V. Grey has only the first.
  Component alpha{};                      ///< Without data where the picture has none.
  Orientation orientation = Orientation::Upright;
  double pixelAspect = 1;           ///< Width over height of one stored pixel.
  DevicePicture* device = nullptr;  ///< Set for a frame on a GPU, whose components have no data.

  /// Tight rows of pixels that start with R, G, B.
  static ImageView packed(std::uint8_t* pixels, Size size, int pixelBytes) {
    ImageView image{.size = size};
    for (std::size_t i = 0; i < 3; ++i)
      image.components[i] = {
          pixels + i, std::ptrdiff_t{pixelBytes} * size.width, {.step = pixelBytes}};
    return image;
  }

  std::size_t componentCount() const { return color.model == ColorModel::Gray ? 1 : 3; }
};

}  // namespace vidette

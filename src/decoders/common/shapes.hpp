#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "decoders/common/family_match.hpp"

// Matching outputs against layouts.

namespace vidette {

inline constexpr std::int64_t kAny = -1;  ///< In a pattern, any extent from 1.

bool matches(const Tensor& tensor, const Shape& pattern);
/// Whether the outputs are these, in this order.
bool matches(std::span<const Tensor> outputs, const std::vector<Shape>& patterns);

/// For each pattern, the first output that matches it and no pattern before. Empty unless the
/// patterns take up all the outputs.
std::vector<std::size_t> findOutputs(std::span<const Tensor> outputs,
                                     const std::vector<Shape>& patterns);

/// The length of a tensor whose other extents are all 1, else 0.
std::size_t vectorLength(const Tensor& tensor);

/// An output as channels over a grid.
struct Planes {
  Size size{};
  int channels = 0;
  std::size_t cellStep = 0;
  std::size_t channelStep = 0;
  std::span<const float> values{};

  /// Takes [1,C,H,W] or [1,H,W,C], or [1,H,W] for one channel.
  static std::optional<Planes> of(const Tensor& tensor, Layout layout);
  /// The same in whichever layout gives a grid that is most like the input.
  static std::optional<Planes> like(const Tensor& tensor, Size input);

  Planes with(std::span<const float> data) const {
    return {size, channels, cellStep, channelStep, data};
  }
  std::size_t cells() const { return static_cast<std::size_t>(size.width) * size.height; }
  float at(std::size_t cell, int channel) const {
    return values[cell * cellStep + channel * channelStep];
  }
  /// Outside the grid, the nearest cell.
  float at(int column, int row, int channel) const {
    return at(static_cast<std::size_t>(std::clamp(row, 0, size.height - 1)) * size.width +
                  std::clamp(column, 0, size.width - 1),
              channel);
  }
  /// Whether no cell around one is higher.
  bool isPeak(int column, int row, int channel) const;
  /// The input's pixels in a cell.
  Point strideOn(Size input) const;
};

}  // namespace vidette

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "preprocess/placement.hpp"

// Everything about preprocessing that depends on the geometry alone, as tables for the kernel.
//
// The kernel follows stored rows. A "line" is one stored row's worth of output: a row of the
// tensor, or a column of it where the picture lies on its side.

namespace vidette {

inline constexpr int kWeightBits = 14;
inline constexpr int kOpenCvWeightBits = 11;
/// Byte shuffles reach only within 16 bytes, from which a block of 4 outputs is made.
inline constexpr std::size_t kWindowBytes = 16;
inline constexpr std::size_t kBlockOutputs = 4;
/// Lines are padded to a multiple of the widest vector.
inline constexpr std::size_t kMaxLanes = 16;

/// Interpolates one component along a row.
struct RowFilter {
  std::size_t rowBytes = 0;  ///< From the first sample of a row to the end of the last one used.
  /// How many windows of the row each block needs: 1, 2 or 4, rising with the reduction.
  std::size_t windows = 1;
  std::vector<std::uint32_t> offsets;  ///< [window][block]: where the window starts in the row.
  /// [window][block][16]: picks each output's two samples into 16-bit lanes. 0x80 picks zero.
  std::vector<std::uint8_t> shuffles;
  std::vector<std::int16_t> weights;  ///< [output][2]
};

/// A position between two neighbouring samples or rows.
struct Tap {
  int first = 0;
  int second = 0;
  float weight = 0;  ///< Of the second.
};

/// The weights of consecutive samples or rows.
struct Stencil {
  int first = 0;
  std::vector<float> weights;
};

struct SmoothPlan {
  int firstColumn = 0;
  std::size_t columnCount = 0;
  std::vector<Stencil> along;
  std::vector<Stencil> down;  ///< For each line.
};

/// Has either the first two members or the last.
struct ComponentPlan {
  RowFilter filter;
  std::vector<Tap> rows;  ///< For each line.
  SmoothPlan smooth;
};

/// One tensor channel from the filtered components: clamp(gains . components + bias).
struct ChannelPlan {
  Triple gains{};
  float bias = 0;
  float low = 0;
  float high = 0;
};

struct Plan {
  Placement placement{};
  ColorSpace color{};
  std::array<Sampling, 3> sampling{};
  Layout layout = Layout::Nchw;
  DataType type = DataType::Float32;

  /// RGB is resized in whole levels, to the bit as OpenCV and Pillow do. A quantised model can
  /// tell half a level. YUV has no such reference, since those libraries convert it first.
  bool inLevels = false;
  bool transposed = false;
  std::size_t lineCount = 0;
  std::size_t lineLength = 0;
  std::size_t paddedLength = 0;
  std::vector<ComponentPlan> components;
  std::array<ChannelPlan, 3> channels{};

  Plan(const PreprocessSpec& spec, const ImageView& image, const Placement& where);
  bool serves(const ImageView& image, const Placement& where) const;
};

}  // namespace vidette

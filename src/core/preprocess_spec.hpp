#pragma once

#include <cstdint>

#include "core/color.hpp"
#include "core/tensor.hpp"
#include "vidette/geometry.hpp"

namespace vidette {

enum class Layout : std::uint8_t { Nchw, Nhwc };
enum class ChannelOrder : std::uint8_t { Rgb, Bgr };

enum class Resize : std::uint8_t {
  Stretch,
  CenterCrop,
  Letterbox,  ///< Centred.
  LetterboxTopLeft,
};

enum class Filter : std::uint8_t {
  Bilinear,  ///< Four neighbours at any scale, as in OpenCV.
  /// These widen as the picture shrinks, as in Pillow and torchvision.
  SmoothBilinear,
  SmoothBicubic,
};

/// The weight of a sample at a distance, for the smooth filters.
inline double filterWeight(Filter filter, double distance) {
  const double x = distance < 0 ? -distance : distance;
  if (filter != Filter::SmoothBicubic) return x < 1 ? 1 - x : 0;
  if (x < 1) return (1.5 * x - 2.5) * x * x + 1;
  return x < 2 ? ((-0.5 * x + 2.5) * x - 4) * x + 2 : 0;
}

/// For a model of dynamic size: the input takes the picture's shape, as large as these allow.
struct EdgeLimits {
  int shortest = 0;
  int longest = 0;

  bool operator==(const EdgeLimits&) const = default;
};

/// value = (pixel * scale - mean) / deviation, for each channel in the tensor's order.
struct Normalization {
  float scale = 1;
  Triple mean{0, 0, 0};
  Triple deviation{1, 1, 1};

  float operator()(float pixel, std::size_t channel) const {
    return (pixel * scale - mean[channel]) / deviation[channel];
  }

  bool operator==(const Normalization&) const = default;
};

inline constexpr Normalization kBytes{};
inline constexpr Normalization kZeroToOne{1.0F / 255};
inline constexpr Normalization kMinusOneToOne{1.0F / 255, {0.5F, 0.5F, 0.5F}, {0.5F, 0.5F, 0.5F}};
inline constexpr Normalization kImageNet{
    1.0F / 255, {0.485F, 0.456F, 0.406F}, {0.229F, 0.224F, 0.225F}};

/// How a picture becomes a model's input.
struct PreprocessSpec {
  Size size{};  ///< Unused where `edges` is set.
  EdgeLimits edges{};
  Resize resize = Resize::Stretch;
  Layout layout = Layout::Nchw;
  ChannelOrder order = ChannelOrder::Rgb;
  Normalization normalization{};
  float padding = 114;  ///< A pixel value.
  DataType type = DataType::Float32;
  Quantization quantization{};
  Filter filter = Filter::Bilinear;
  float cropFraction = 1;  ///< How much of the resized picture's shorter side a centre crop keeps.
};

inline Shape pictureShape(Layout layout, std::int64_t batch, Size size) {
  return layout == Layout::Nchw ? Shape{batch, 3, size.height, size.width}
                                : Shape{batch, size.height, size.width, 3};
}

}  // namespace vidette

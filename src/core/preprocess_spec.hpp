#pragma once

#include <cstdint>
#include <functional>

#include "core/color.hpp"
#include "core/tensor.hpp"
#include "vidette/geometry.hpp"

namespace vidette {

enum class Layout : std::uint8_t { Nchw, Nhwc };
enum class ChannelOrder : std::uint8_t { Rgb, Bgr, Gray };

/// A colour as a tensor's channels. Grey is BT.601's luma, as in OpenCV and Pillow.
inline Triple inOrder(ChannelOrder order, Triple rgb) {
  if (order == ChannelOrder::Gray) return {0.299F * rgb[0] + 0.587F * rgb[1] + 0.114F * rgb[2]};
  return order == ChannelOrder::Bgr ? Triple{rgb[2], rgb[1], rgb[0]} : rgb;
}

enum class Resize : std::uint8_t {
  Stretch,
  CenterCrop,
  CenterCropRounded,  ///< Half a pixel of margin goes to the even side, as in torchvision.
  Letterbox,          ///< Centred.
  LetterboxTopLeft,
  Line,   ///< To the full height from the left, and squeezed if that is too wide.
  Tiles,  ///< Not at all: the picture is cut into pieces of the input's size.
};

inline bool cropsCenter(Resize resize) {
  return resize == Resize::CenterCrop || resize == Resize::CenterCropRounded;
}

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
  enum class Rule : std::uint8_t {
    Fill,
    Shrink,  ///< A small picture is not enlarged.
    Line,    ///< The height is fixed, and the two limits are on the width.
  };

  int shortest = 0;
  int longest = 0;
  int multiple = 1;  ///< Of each side that follows the picture.
  Rule rule = Rule::Fill;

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

/// What a chained model is shown of an object.
struct CropSpec {
  /// Each but Box falls back to Box for an object without the keypoints that it needs.
  enum class Align : std::uint8_t {
    Box,
    Face,  ///< Eyes, nose and mouth go where ArcFace has them.
    Hand,  ///< From a palm's seven keypoints, fingers up.
    Body,  ///< From the four keypoints of BlazePose's detector, head up.
    Text,  ///< Along the longer side, and the right way up if a stage has said which that is.
  };

  Align align = Align::Box;
  float scale = 1;
  bool fill = false;  ///< Grow to the input's aspect ratio, rather than be stretched or padded.
  int upFrom = -1;    ///< Turn, so that the way from this keypoint to the next leads up.
  int upTo = -1;
};

/// How a picture becomes a model's input.
struct PreprocessSpec {
  Size size{};  ///< Where `edges` is set, only a line's height counts.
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
  CropSpec crop{};
  std::function<void(const Tensor&)> finish{};  ///< An application's own step, on each item.
  /// If set, a whole frame's letterbox is cut down to the next multiple of this.
  int trimStep = 0;

  int channels() const { return order == ChannelOrder::Gray ? 1 : 3; }
};

inline Shape pictureShape(Layout layout, std::int64_t batch, Size size, int channels = 3) {
  return layout == Layout::Nchw ? Shape{batch, channels, size.height, size.width}
                                : Shape{batch, size.height, size.width, channels};
}

}  // namespace vidette

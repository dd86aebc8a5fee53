#include "preprocess/plan.hpp"

#include <algorithm>
#include <cmath>

namespace vidette {
namespace {

constexpr std::uint8_t kPickZero = 0x80;

/// Where consecutive outputs fall along one stored axis, in pixels.
struct Axis {
  double start;
  double step;
  std::size_t count;
  int first;  ///< The region's extent.
  int end;
};

std::vector<Tap> tapsAlong(const Axis& axis, int shift, bool cosited) {
  const double covered = 1 << shift;
  const double centerOfFirst = cosited ? 0.5 : covered / 2;
  const int last = (axis.end - 1) >> shift;
  std::vector<Tap> taps(axis.count);
  for (std::size_t i = 0; i < axis.count; ++i) {
    const double pixel = axis.start + axis.step * static_cast<double>(i);
    const double position =
        std::clamp<double>((pixel - centerOfFirst) / covered, axis.first >> shift, last);
    // A position that is whole but for rounding must not cost a second row.
    constexpr double kNoise = 1e-6;
    const int first = static_cast<int>(position + kNoise);
    const double weight = position - first;
    taps[i] =
        weight < kNoise ? Tap{first, first, 0} : Tap{first, first + 1, static_cast<float>(weight)};
  }
  return taps;
}

std::vector<Stencil> stencilsAlong(const Axis& axis, int shift, bool cosited, Filter filter) {
  const double covered = 1 << shift;
  const double spread = std::max(std::abs(axis.step) / covered, 1.0);
  const double reach = (filter == Filter::SmoothBicubic ? 2 : 1) * spread;
  const int lowest = axis.first >> shift;
  const int highest = (axis.end - 1) >> shift;
  std::vector<Stencil> stencils(axis.count);
  for (std::size_t i = 0; i < axis.count; ++i) {
    const double position =
        (axis.start + axis.step * static_cast<double>(i) - (cosited ? 0.5 : covered / 2)) / covered;
    const double center = std::clamp(position, lowest - 0.5, highest + 0.5);
    Stencil& stencil = stencils[i];
    stencil.first = std::max(static_cast<int>(std::ceil(center - reach)), lowest);
    float sum = 0;
    for (int at = stencil.first; at <= highest && at < center + reach; ++at) {
      sum += stencil.weights.emplace_back(filterWeight(filter, (at - center) / spread));
    }
    for (float& weight : stencil.weights) weight /= sum;
  }
  return stencils;
}

SmoothPlan smoothPlan(const Axis& along, const Axis& down, const Sampling& sampling,
                      Filter filter) {
  const int first = along.first >> sampling.shiftX;
  return {first, static_cast<std::size_t>(((along.end - 1) >> sampling.shiftX) - first + 1),
          stencilsAlong(along, sampling.shiftX, sampling.cositedX, filter),
          stencilsAlong(down, sampling.shiftY, sampling.cositedY, filter)};
}

struct ByteRange {
  std::size_t begin;
  std::size_t end;
};

ByteRange bytesOf(std::span<const Tap> taps, std::size_t step) {
  // Taps run one way or the other, so the ends bound them.
  return {step * std::min(taps.front().first, taps.back().first),
          step * std::max(taps.front().second, taps.back().second) + 1};
}

bool fitInWindows(std::span<const Tap> taps, std::size_t perWindow, std::size_t step) {
  for (std::size_t i = 0; i < taps.size(); i += perWindow) {
    const ByteRange bytes = bytesOf(taps.subspan(i, perWindow), step);
    if (bytes.end - bytes.begin > kWindowBytes) return false;
  }
  return true;
}

/// OpenCV's: its positions are floats, and beyond an edge it still blends, a row with itself.
std::vector<Tap> tapsInLevels(const Axis& axis) {
  std::vector<Tap> taps(axis.count);
  for (std::size_t i = 0; i < axis.count; ++i) {
    const auto position = static_cast<float>(axis.start + axis.step * static_cast<double>(i) - 0.5);
    const int below = static_cast<int>(std::floor(position));
    const float weight = position - static_cast<float>(below);
    taps[i] = {std::clamp(below, axis.first, axis.end - 1),
               std::clamp(below + (weight > 0 ? 1 : 0), axis.first, axis.end - 1), weight};
  }
  return taps;
}

RowFilter rowFilter(std::vector<Tap> taps, std::size_t paddedLength, std::size_t step, int bits) {
  taps.resize(paddedLength, taps.back());
  RowFilter filter;
  filter.rowBytes = bytesOf(taps, step).end;
  while (!fitInWindows(taps, kBlockOutputs / filter.windows, step)) filter.windows *= 2;

  const std::size_t blocks = paddedLength / kBlockOutputs;
  const std::size_t perWindow = kBlockOutputs / filter.windows;
  const std::size_t lastOffset = std::max(filter.rowBytes, kWindowBytes) - kWindowBytes;
  filter.offsets.resize(filter.windows * blocks);
  filter.shuffles.assign(filter.windows * blocks * kWindowBytes, kPickZero);
  for (std::size_t i = 0; i < paddedLength; ++i) {
    const std::size_t lane = i % kBlockOutputs;
    const std::size_t window = lane / perWindow * blocks + i / kBlockOutputs;
    if (lane % perWindow == 0) {
      const ByteRange bytes = bytesOf(std::span(taps).subspan(i, perWindow), step);
      filter.offsets[window] = static_cast<std::uint32_t>(std::min(bytes.begin, lastOffset));
    }
    std::uint8_t* picks = &filter.shuffles[window * kWindowBytes + lane * 4];
    picks[0] = static_cast<std::uint8_t>(step * taps[i].first - filter.offsets[window]);
    picks[2] = static_cast<std::uint8_t>(step * taps[i].second - filter.offsets[window]);
    const long second = std::lrint(std::ldexp(taps[i].weight, bits)) << (kWeightBits - bits);
    filter.weights.push_back(static_cast<std::int16_t>((1 << kWeightBits) - second));
    filter.weights.push_back(static_cast<std::int16_t>(second));
  }
  return filter;
}

/// Folds colour conversion, normalisation and quantisation, which are all affine, into one step.
ChannelPlan channelPlan(const PreprocessSpec& spec, const ColorSpace& color, std::size_t channel) {
  const auto storedValue = [&](float pixel) {
    return spec.normalization(pixel, channel) / spec.quantization.scale +
           spec.quantization.zeroPoint;
  };
  const std::size_t primary = spec.order == ChannelOrder::Bgr ? 2 - channel : channel;
  ChannelPlan plan;
  plan.bias = storedValue(color.toRgb({0, 0, 0})[primary]);
  for (std::size_t i = 0; i < 3; ++i) {
    Triple components{};
    components[i] = 256;
    plan.gains[i] =
        (storedValue(color.toRgb(components)[primary]) - plan.bias) / (256 << kWeightBits);
  }
  plan.low = std::min(storedValue(0), storedValue(255));
  plan.high = std::max(storedValue(0), storedValue(255));
  return plan;
}

std::array<Sampling, 3> samplingOf(const ImageView& image) {
  return {image.components[0].sampling, image.components[1].sampling, image.components[2].sampling};
}

}  // namespace

Plan::Plan(const PreprocessSpec& spec, const ImageView& image, const Placement& where)
    : placement(where),
      color(image.color),
      sampling(samplingOf(image)),
      layout(spec.layout),
      type(spec.type),
      inLevels(image.color.model == ColorModel::Rgb),
      transposed(where.toTensor.xx == 0),
      lineCount(transposed ? where.content.width : where.content.height),
      lineLength(transposed ? where.content.height : where.content.width),
      paddedLength((lineLength + kMaxLanes - 1) / kMaxLanes * kMaxLanes) {
  const Mapping back = Mapping::translation(where.content.x + 0.5, where.content.y + 0.5)
                           .then(where.toTensor.inverse());
  const Rect& region = where.region;
  const Axis along{back.x0, transposed ? back.xy : back.xx, lineLength, region.x, region.right()};
  const Axis down{back.y0, transposed ? back.yx : back.yy, lineCount, region.y, region.bottom()};
  for (std::size_t i = 0; i < image.componentCount(); ++i) {
    const Sampling& own = sampling[i];
    ComponentPlan& component = components.emplace_back();
    if (spec.filter == Filter::Bilinear && inLevels) {
      component.filter = rowFilter(tapsInLevels(along), paddedLength, own.step, kOpenCvWeightBits);
      component.rows = tapsInLevels(down);
    } else if (spec.filter == Filter::Bilinear) {
      component.filter = rowFilter(tapsAlong(along, own.shiftX, own.cositedX), paddedLength,
                                   own.step, kWeightBits);
      component.rows = tapsAlong(down, own.shiftY, own.cositedY);
    } else {
      component.smooth = smoothPlan(along, down, own, spec.filter);
    }
  }
  for (std::size_t i = 0; i < 3; ++i) channels[i] = channelPlan(spec, color, i);
}

bool Plan::serves(const ImageView& image, const Placement& where) const {
  return placement == where && color == image.color && sampling == samplingOf(image);
}

}  // namespace vidette

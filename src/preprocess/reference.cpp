#include "preprocess/reference.hpp"

#include <algorithm>
#include <cmath>

namespace vidette {
namespace {

/// Interpolates a component at a position in pixels, using only samples that cover the region.
float sample(const Component& component, Point position, const Rect& region) {
  const Sampling& sampling = component.sampling;
  const auto index = [](float pixel, int shift, bool cosited, int first, int end) {
    const auto covered = static_cast<float>(1 << shift);
    const float centerOfFirst = cosited ? 0.5F : covered / 2;
    return std::clamp((pixel - centerOfFirst) / covered, static_cast<float>(first >> shift),
                      static_cast<float>((end - 1) >> shift));
  };
  const float x = index(position.x, sampling.shiftX, sampling.cositedX, region.x, region.right());
  const float y = index(position.y, sampling.shiftY, sampling.cositedY, region.y, region.bottom());
  const auto along = [&](float row) {
    const auto at = [&](float column) {
      return static_cast<float>(*component.at(static_cast<int>(column), static_cast<int>(row)));
    };
    return std::lerp(at(std::floor(x)), at(std::ceil(x)), x - std::floor(x));
  };
  return std::lerp(along(std::floor(y)), along(std::ceil(y)), y - std::floor(y));
}

Triple pixelAt(const ImageView& image, Point position, const Rect& region) {
  Triple components{};
  for (std::size_t i = 0; i < image.componentCount(); ++i) {
    components[i] = sample(image.components[i], position, region);
  }
  Triple rgb = image.color.toRgb(components);
  for (float& value : rgb) value = std::clamp(value, 0.0F, 255.0F);
  return rgb;
}

}  // namespace

std::vector<float> referencePreprocess(const PreprocessSpec& spec, const ImageView& image,
                                       const Placement& placement) {
  const auto [width, height] = placement.input;
  const std::size_t area = static_cast<std::size_t>(width) * height;
  const Mapping toImage = placement.toTensor.inverse();
  std::vector<float> values(3 * area);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const Rect cell{x, y, 1, 1};
      Triple pixel{spec.padding, spec.padding, spec.padding};
      if (!intersection(cell, placement.content).empty()) {
        pixel = pixelAt(image, toImage(cell.box().center()), placement.region);
      }
      if (spec.order == ChannelOrder::Bgr) std::swap(pixel[0], pixel[2]);
      const std::size_t index = static_cast<std::size_t>(y) * width + x;
      for (std::size_t channel = 0; channel < 3; ++channel) {
        values[spec.layout == Layout::Nchw ? channel * area + index : index * 3 + channel] =
            spec.normalization(pixel[channel], channel);
      }
    }
  }
  return values;
}

}  // namespace vidette

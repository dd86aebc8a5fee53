#include "preprocess/reference.hpp"

#include <algorithm>
#include <cmath>

namespace vidette {
namespace {

/// What one output pixel stands for in the stored picture, and how its samples are weighed.
struct Footprint {
  Box box;
  Rect region;
  Filter filter;
};

/// The samples along one axis that cover the region, with their weights.
struct Weights {
  int first;
  std::vector<double> values;
};

Weights weigh(double center, double length, int begin, int end, int shift, bool cosited,
              Filter filter) {
  const double covered = 1 << shift;
  const int last = (end - 1) >> shift;
  Weights weights{begin >> shift, {}};
  const double position = std::clamp((center - (cosited ? 0.5 : covered / 2)) / covered,
                                     weights.first - 0.5, last + 0.5);
  const double spread = filter == Filter::Bilinear ? 1 : std::max(length / covered, 1.0);
  for (int at = weights.first; at <= last; ++at)
    weights.values.push_back(filterWeight(filter, (at - position) / spread));
  return weights;
}

float sample(const Component& component, const Footprint& footprint, bool clampsRows) {
  const auto& [box, region, filter] = footprint;
  const Sampling& own = component.sampling;
  const Weights across =
      weigh(box.center().x, box.width, region.x, region.right(), own.shiftX, own.cositedX, filter);
  const Weights down = weigh(box.center().y, box.height, region.y, region.bottom(), own.shiftY,
                             own.cositedY, filter);
  const auto mean = [](const Weights& weights, const auto& valueAt) {
    double sum = 0;
    double total = 0;
    for (int i = 0; i < std::ssize(weights.values); ++i) {
      if (weights.values[i] != 0) sum += weights.values[i] * valueAt(weights.first + i);
      total += weights.values[i];
    }
    return sum / total;
  };
  return static_cast<float>(mean(down, [&](int y) {
    const double value = mean(across, [&](int x) { return *component.at(x, y); });
    return clampsRows ? std::clamp(value, 0.0, 255.0) : value;
  }));
}

Triple pixelAt(const ImageView& image, const Footprint& footprint) {
  Triple components{};
  for (std::size_t i = 0; i < image.componentCount(); ++i)
    components[i] = sample(image.components[i], footprint, image.color.model == ColorModel::Rgb);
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
  const auto channels = static_cast<std::size_t>(spec.channels());
  std::vector<float> values(channels * area);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const Rect cell{x, y, 1, 1};
      Triple pixel{spec.padding, spec.padding, spec.padding};
      if (!intersection(cell, placement.content).empty() &&
          (!placement.turned || holds(placement.region.box(), toImage(cell.box().center())))) {
        pixel = pixelAt(image, {toImage(cell.box()), placement.region, spec.filter});
      }
      pixel = inOrder(spec.order, pixel);
      const std::size_t index = static_cast<std::size_t>(y) * width + x;
      for (std::size_t channel = 0; channel < channels; ++channel) {
        values[spec.layout == Layout::Nchw ? channel * area + index : index * channels + channel] =
            spec.normalization(pixel[channel], channel);
      }
    }
  }
  return values;
}

}  // namespace vidette

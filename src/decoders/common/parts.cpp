#include "decoders/common/parts.hpp"

#include <numeric>

#include "core/grids.hpp"

namespace vidette {

Parts Parts::ofMask(const Evidence& evidence, std::size_t prototypeOutput) {
  const Tensor& tensor = evidence.outputs[prototypeOutput];
  const std::optional<Planes> planes = Planes::like(tensor, evidence.input);
  if (!planes || tensor.info.shape.size() != 4) return {};
  return {.kind = Kind::Mask,
          .count = static_cast<std::size_t>(planes->channels),
          .prototypeOutput = prototypeOutput,
          .prototypes = *planes};
}

Parts Parts::ofKeypoints(std::int64_t count, int pointsHinted) {
  for (const std::int64_t fields : {3, 2}) {
    if (count > 0 && count % fields == 0 && (pointsHinted == 0 || pointsHinted * fields == count))
      return {Kind::Keypoints, static_cast<std::size_t>(count), static_cast<std::size_t>(fields)};
  }
  return {};
}

PartReader::PartReader(const Parts& parts, const Decoding& run, bool fractions)
    : parts_(parts), run_(run), fractions_(fractions) {}

void PartReader::complete(Object& object, const float* first, std::size_t step) {
  if (parts_.kind == Parts::Kind::Mask) addMask(object, first, step);
  if (parts_.kind == Parts::Kind::Keypoints) addKeypoints(object, first, step);
}

// Only the cells under the box are computed, so the cost follows its area.
void PartReader::addMask(Object& object, const float* first, std::size_t step) {
  Planes& planes = parts_.prototypes;
  if (planes.values.empty()) planes.values = run_.values(parts_.prototypeOutput);
  const Mapping toInput = Mapping::scaling(planes.size, run_.input);
  const Box under = toInput.inverse()(object.box);
  // Half a cell more on each side is what interpolation reaches.
  const Rect cells =
      intersection(covering(boxAround(under.center(), under.width + 1, under.height + 1)),
                   Rect::of(planes.size));
  if (cells.empty()) return;
  std::vector<float> weights(parts_.count);
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = first[i * step];

  const auto width = static_cast<std::size_t>(cells.width);
  std::vector<float> logits(width * cells.height);
  for (std::size_t y = 0; y < static_cast<std::size_t>(cells.height); ++y) {
    float* row = &logits[y * width];
    const float* source =
        &planes.values[((cells.y + y) * planes.size.width + cells.x) * planes.cellStep];
    if (planes.cellStep == 1) {
      for (const float weight : weights) {
        for (std::size_t x = 0; x < width; ++x) row[x] += weight * source[x];
        source += planes.channelStep;
      }
    } else {
      for (std::size_t x = 0; x < width; ++x)
        row[x] = std::transform_reduce(weights.begin(), weights.end(), source + x * planes.cellStep,
                                       0.0F);
    }
  }
  object.mask = gridOver(toInput(cells.box()), cells.size(), std::move(logits));
}

void PartReader::addKeypoints(Object& object, const float* first, std::size_t step) const {
  std::vector<Keypoint> points(parts_.keypointCount());
  float largest = 0;
  for (Keypoint& point : points) {
    point.position = {first[0], first[step]};
    point.confidence = parts_.pointFields == 3 ? first[2 * step] : object.confidence;
    largest = std::max({largest, point.position.x, point.position.y});
    first += parts_.pointFields * step;
  }
  // Older exports scale the boxes to fractions and leave the keypoints in pixels.
  constexpr float kLargestFraction = 4;
  if (fractions_ && largest < kLargestFraction) {
    for (Keypoint& point : points)
      point.position = Mapping::scaling({1, 1}, run_.input)(point.position);
  }
  const Skeleton skeleton = parts_.skeleton.value_or(usualSkeleton(points.size()));
  setKeypoints(object, std::move(points), skeleton, run_.spec);
}

}  // namespace vidette

#include "analytics/camera_motion.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace vidette {
namespace {

constexpr std::size_t kLeastBoxes = 3;
constexpr float kLeastSpread = 0.01F;  // Of a box's longer side.
constexpr float kSignificance = 1.2F;

float median(std::vector<float>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return values.size() % 2 == 1 ? *middle
                                : (*middle + *std::max_element(values.begin(), middle)) / 2;
}

/// The median, shrunk to nothing as it comes within the noise.
float significantMedian(std::vector<float> offsets, float leastSpread) {
  const float middle = median(offsets);
  for (float& offset : offsets) offset = std::abs(offset - middle);
  const float noise = kSignificance * std::max(median(offsets), leastSpread) /
                      std::sqrt(static_cast<float>(offsets.size()));
  return std::abs(middle) > noise ? middle - noise * noise / middle : 0;
}

}  // namespace

Point commonOffset(std::span<const Displacement> displacements) {
  if (displacements.size() < kLeastBoxes) return {};
  std::vector<float> across;
  std::vector<float> down;
  std::vector<float> sides;
  for (const auto& [expected, found] : displacements) {
    across.push_back(found.center().x - expected.center().x);
    down.push_back(found.center().y - expected.center().y);
    sides.push_back(std::max(expected.width, expected.height));
  }
  const float leastSpread = kLeastSpread * median(sides);
  return {significantMedian(across, leastSpread), significantMedian(down, leastSpread)};
}

}  // namespace vidette

#include "model/answer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/rect.hpp"
#include "decoders/common/decoder.hpp"
#include "util/log.hpp"

namespace vidette {
namespace {

/// The distance between two lists over the first one's own spread.
double relativeDistance(const std::vector<float>& a, const std::vector<float>& b) {
  const double mean = std::accumulate(a.begin(), a.end(), 0.0) / static_cast<double>(a.size());
  double distance = 0;
  double spread = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    distance += std::pow(double{a[i]} - b[i], 2);
    spread += std::pow(a[i] - mean, 2);
  }
  // A flat output, such as a lone score, has no spread to go by.
  constexpr double kLeastDeviation = 0.1;
  const double least = std::pow(kLeastDeviation * std::max(std::abs(mean), 0.1), 2);
  return std::sqrt(distance / std::max(spread, least * static_cast<double>(a.size())));
}

std::vector<float> finiteValues(const OwnedTensor& tensor) {
  std::vector<float> values = toFloats(tensor);
  for (float& value : values) value = std::isfinite(value) ? value : 0;
  return values;
}

bool isClose(const OwnedTensor& first, const OwnedTensor& second, bool mayBeSorted) {
  constexpr double kMostDistance = 0.25;
  std::vector<float> a = finiteValues(first);
  std::vector<float> b = finiteValues(second);
  if (a.empty()) return true;
  double distance = relativeDistance(a, b);
  // Rounding can reorder the rows of a head that picks its best.
  if (distance > kMostDistance && mayBeSorted) {
    std::ranges::sort(a);
    std::ranges::sort(b);
    distance = relativeDistance(a, b);
  }
  logInfo(Topic::Model, "the two runs differ by ", distance, " in ", first.info.name);
  return distance <= kMostDistance;
}

bool hasSureResultsOf(const Scene& scene, const Scene& other) {
  // Quantising can cost a result half its score.
  constexpr float kSure = 0.4F;
  const auto isFound = [&](const Object& object) {
    const auto isSame = [&](const Object& own) {
      return own.classId == object.classId && iou(own.box, object.box) > 0.5F &&
             own.confidence > object.confidence / 2;
    };
    return object.confidence < kSure || std::ranges::any_of(scene.objects, isSame);
  };
  const auto isNamed = [&](const Classification& found) {
    return found.confidence < kSure ||
           std::ranges::any_of(
               scene.classifications,
               [&](const Classification& own) {
                 return own.classId == found.classId && own.confidence > found.confidence / 2;
               });
  };
  return std::ranges::all_of(other.objects, isFound) &&
         std::ranges::all_of(other.classifications, isNamed);
}

}  // namespace

std::vector<Tensor> Answer::views() const {
  std::vector<Tensor> tensors;
  for (const OwnedTensor& output : outputs) tensors.push_back(viewOf(output));
  return batchItem(tensors, 0, batch);
}

bool haveSameResults(const Answer& a, const Answer& b) {
  return a.doubt.empty() == b.doubt.empty() && hasSureResultsOf(a.scene, b.scene) &&
         hasSureResultsOf(b.scene, a.scene);
}

bool agree(const Answer& a, const Answer& b) {
  if (a.outputs.size() != b.outputs.size()) return false;
  bool close = true;
  for (std::size_t i = 0; i < a.outputs.size(); ++i) {
    const TensorInfo& info = a.outputs[i].info;
    // Runtimes do not all keep the order of outputs.
    const auto named = std::ranges::find(b.outputs, info.name,
                                         [](const OwnedTensor& own) { return own.info.name; });
    const OwnedTensor& other =
        named != b.outputs.end() && !info.name.empty() ? *named : b.outputs[i];
    // A list of any length may gain or lose a weak row.
    if (info.shape != other.info.shape) continue;
    const bool isList = info.shape.size() <= 3 &&
                        std::ranges::all_of(info.shape, [](auto extent) { return extent <= 1000; });
    close = isClose(a.outputs[i], other, isList) && close;
  }
  // A table's boxes drown its scores, and the model may be sure of nothing in the picture.
  const auto bestScore = [](const Scene& scene) {
    constexpr float kNoise = 0.02F;
    return std::max(scene.objects.empty() ? 0 : scene.objects.front().confidence, kNoise);
  };
  const float ratio = bestScore(a.scene) / bestScore(b.scene);
  return close && std::max(ratio, 1 / ratio) < 3 && haveSameResults(a, b);
}

}  // namespace vidette

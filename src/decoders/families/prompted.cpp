#include "decoders/families/prompted.hpp"

#include <numeric>

#include "core/rect.hpp"
#include "decoders/common/detections.hpp"
#include "decoders/common/shapes.hpp"
#include "decoders/families/classifier.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

/// For an id without a prompt, less than for any.
float productWith(const std::vector<float>& prompt, std::span<const float> embedding) {
  if (prompt.empty()) return -INFINITY;
  if (prompt.size() != embedding.size())
    fail("the model's image embeddings have ", embedding.size(),
         " values, but its text embeddings have ", prompt.size());
  return std::transform_reduce(prompt.begin(), prompt.end(), embedding.begin(), 0.0F);
}

void decodePatches(const Decoding& run) {
  const std::size_t width = run.outputs[0].extent(2);
  const std::span<const float> embeddings = run.values(0);
  const std::span<const float> boxes = run.values(1);
  Detections found(run, Overlaps::Suppress);
  for (std::size_t patch = 0; patch < boxes.size() / 4; ++patch) {
    const std::span<const float> own = embeddings.subspan(patch * width, width);
    std::pair best(-INFINITY, 0);
    for (int id = 0; id < std::ssize(run.spec.prompts); ++id) {
      const float product = productWith(run.spec.prompts[id], own.first(width - 1));
      if (product > best.first) best = {product, id};
    }
    const float* box = &boxes[4 * patch];
    found.add(inPixels(boxAround({box[0], box[1]}, box[2], box[3]), run.input), best.second,
              sigmoid(best.first + own.back()));
  }
  found.finish();
}

// Its own probability says whether the words would be the picture's caption, and for a crop from a
// camera that is near 0 whatever the words. So several prompts share one whole between them.
void decodeCaptions(const Decoding& run) {
  constexpr float kScale = 117.33F;
  constexpr float kBias = -12.932F;
  const std::span<const float> values = run.values(0);
  std::vector<float> picture(values.begin(), values.end());
  normalize(picture);
  std::vector<float> logits;
  for (const std::vector<float>& prompt : run.spec.prompts)
    logits.push_back(kScale * productWith(prompt, picture) + kBias);
  std::vector<float>& scores = run.scratch();
  softmax(logits, scores);
  if (logits.size() == 1) scores[0] = sigmoid(logits[0]);
  addClassifications(scores, run);
}

}  // namespace

FamilyMatch matchOwlVit(const Evidence& evidence) {
  if (!matches(evidence.outputs, {{1, kAny, kAny}, {1, kAny, 4}}) ||
      evidence.outputs[0].extent(1) != evidence.outputs[1].extent(1))
    return {};
  return {FamilyMatch::Level::Possible, 0, decodePatches};
}

FamilyMatch matchSigLip(const Evidence& evidence) {
  if (!matches(evidence.outputs, {{1, kAny}})) return {};
  return {FamilyMatch::Level::Possible, 0, decodeCaptions};
}

}  // namespace vidette

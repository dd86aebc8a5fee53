#include "decoders/families/vectors.hpp"

#include "decoders/common/shapes.hpp"
#include "decoders/families/classifier.hpp"

namespace vidette {
namespace {

void decodeEmbedding(std::size_t output, const Decoding& run) {
  const std::span<const float> values = run.values(output);
  run.scene.embedding.assign(values.begin(), values.end());
  normalize(run.scene.embedding);
}

FamilyMatch matchEmbeddingOf(const Evidence& evidence, bool usualInput) {
  FamilyMatch match = evidence.outputs.size() == 1 || evidence.hints.named
                          ? matchEmbedding(evidence)
                          : FamilyMatch{};
  if (match.level == FamilyMatch::Level::No || evidence.hints.named) return match;
  const std::size_t length = vectorLength(evidence.outputs[0]);
  const bool likely = usualInput && length % 64 == 0 && evidence.hints.classCount == 0 &&
                      !isDistribution(evidence.outputs[0]);
  match.level = likely ? FamilyMatch::Level::Likely : FamilyMatch::Level::No;
  return match;
}

void keep(const Tensor& tensor, const Decoding& run) {
  run.scene.tensors.push_back(std::make_shared<const OwnedTensor>(
      run.spec.deviceTensors ? keptWhereItIs(tensor) : copyOf(tensor)));
}

}  // namespace

FamilyMatch matchEmbedding(const Evidence& evidence) {
  // Transformers give their tokens first, and the pooled vector after them.
  for (std::size_t i = 0; i < evidence.outputs.size(); ++i) {
    const std::size_t length = vectorLength(evidence.outputs[i]);
    if (length > 1 && length <= kMaxClasses)
      return {FamilyMatch::Level::Possible, 0, std::bind_front(decodeEmbedding, i), Labels{}};
  }
  return {};
}

FamilyMatch matchFaceEmbedding(const Evidence& evidence) {
  return matchEmbeddingOf(evidence, evidence.input == Size{112, 112});
}

FamilyMatch matchPersonEmbedding(const Evidence& evidence) {
  return matchEmbeddingOf(evidence, evidence.input.height == 2 * evidence.input.width);
}

FamilyMatch matchRaw(const Evidence& /*evidence*/) {
  const auto decode = [](const Decoding& run) {
    for (const Tensor& output : run.outputs) keep(output, run);
  };
  return {FamilyMatch::Level::Possible, 0, decode, Labels{}};
}

FamilyMatch matchGestureInputs(const Evidence& evidence) {
  if (!matches(evidence.outputs, {{1, 63}, {1, 1}, {1, 1}, {1, 63}})) return matchRaw(evidence);
  const auto decode = [](const Decoding& run) {
    for (const std::size_t index : {0, 2, 3}) {
      Tensor tensor = run.outputs[index];
      if (index != 2) tensor.info.shape = {1, 21, 3};
      keep(tensor, run);
    }
  };
  return {FamilyMatch::Level::Possible, 0, decode, Labels{}};
}

}  // namespace vidette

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

Fit fitEmbeddingOf(const Evidence& evidence, bool usualInput) {
  Fit fit = evidence.outputs.size() == 1 || evidence.hints.named ? fitEmbedding(evidence) : Fit{};
  if (fit.level == Fit::Level::No || evidence.hints.named) return fit;
  const std::size_t length = vectorLength(evidence.outputs[0]);
  const bool likely = usualInput && length % 64 == 0 && evidence.hints.classCount == 0 &&
                      !isDistribution(evidence.outputs[0]);
  fit.level = likely ? Fit::Level::Likely : Fit::Level::No;
  return fit;
}

void keep(const Tensor& tensor, Scene& scene) {
  const auto* bytes = static_cast<const std::byte*>(tensor.data);
  scene.tensors.push_back(std::make_shared<const OwnedTensor>(
      tensor.info, std::vector(bytes, bytes + tensor.info.byteCount())));
}

}  // namespace

Fit fitEmbedding(const Evidence& evidence) {
  // Transformers give their tokens first, and the pooled vector after them.
  for (std::size_t i = 0; i < evidence.outputs.size(); ++i) {
    const std::size_t length = vectorLength(evidence.outputs[i]);
    if (length > 1 && length <= kMaxClasses)
      return {Fit::Level::Possible, 0, std::bind_front(decodeEmbedding, i), Labels{}};
  }
  return {};
}

Fit fitFaceEmbedding(const Evidence& evidence) {
  return fitEmbeddingOf(evidence, evidence.input == Size{112, 112});
}

Fit fitPersonEmbedding(const Evidence& evidence) {
  return fitEmbeddingOf(evidence, evidence.input.height == 2 * evidence.input.width);
}

Fit fitRaw(const Evidence& /*evidence*/) {
  const auto decode = [](const Decoding& run) {
    for (const Tensor& output : run.outputs) keep(output, run.scene);
  };
  return {Fit::Level::Possible, 0, decode, Labels{}};
}

Fit fitGestureInputs(const Evidence& evidence) {
  if (!matches(evidence.outputs, {{1, 63}, {1, 1}, {1, 1}, {1, 63}})) return fitRaw(evidence);
  const auto decode = [](const Decoding& run) {
    for (const std::size_t index : {0, 2, 3}) {
      Tensor tensor = run.outputs[index];
      if (index != 2) tensor.info.shape = {1, 21, 3};
      keep(tensor, run.scene);
    }
  };
  return {Fit::Level::Possible, 0, decode, Labels{}};
}

}  // namespace vidette

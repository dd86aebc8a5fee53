#include "decoders/families/classifier.hpp"

#include <numeric>

#include "decoders/common/activations.hpp"
#include "decoders/common/shapes.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

void decodeScores(std::size_t output, bool logits, const Decoding& run) {
  const DecoderSpec& spec = run.spec;
  std::span<const float> scores = run.values(output);
  if (spec.softmax.value_or(logits)) {
    softmax(scores, run.scratch());
    scores = run.scratch();
  }
  if (const float best = std::ranges::max(scores); best > kLargestProbability)
    run.doubt = "scores up to " + formatFixed(best, 1);
  addClassifications(scores, run);
}

FamilyMatch matchScores(const Evidence& evidence, std::optional<bool> logits) {
  const std::size_t classes = evidence.outputs.size() == 1 ? vectorLength(evidence.outputs[0]) : 0;
  if (classes < 2 || classes > kMaxClasses) return {};
  const bool probabilities = isDistribution(evidence.outputs[0]);
  // An embedding has the same shape as logits, so the count must say which this is.
  const bool likely =
      probabilities || evidence.hints.classCount > 0 || classes == 1000 || classes == 1001;
  // Independent probabilities do not add up, but this many logits would not all be within 0 to 1.
  constexpr std::size_t kSeveral = 5;
  const auto [least, greatest] = evidence.range(0);
  const bool sigmoids = classes >= kSeveral && least >= 0 && greatest > 0 && greatest <= 1;
  return {FamilyMatch::likelyIf(likely), static_cast<int>(classes),
          std::bind_front(decodeScores, 0, logits.value_or(!probabilities && !sigmoids))};
}

FamilyMatch matchSpeechScore(const Evidence& evidence, std::size_t states) {
  if (evidence.hints.states != states || !matches(evidence.outputs, {{1, 1}})) return {};
  return {FamilyMatch::Level::Certain, 1, std::bind_front(decodeScores, 0, false),
          Labels::listed("speech")};
}

}  // namespace

void addClassifications(std::span<const float> scores, const Decoding& run) {
  const DecoderSpec& spec = run.spec;
  std::vector<int> ids;
  for (int id = 0; id < std::ssize(scores); ++id) {
    if (scores[id] >= spec.confidence && spec.wants(id)) ids.push_back(id);
  }
  std::ranges::stable_sort(ids, std::greater{}, [&](int id) { return scores[id]; });
  if (spec.maxResults > 0) ids.resize(std::min(ids.size(), spec.maxResults));
  for (const int id : ids) {
    run.scene.classifications.push_back(
        {spec.stage, spec.labels.nameOf(id), id, unit(scores[id]), spec.labels.colorOf(id)});
  }
}

FamilyMatch matchVoice(const Evidence& evidence) {
  return matchSpeechScore(evidence, 1);
}

FamilyMatch matchEarlyVoice(const Evidence& evidence) {
  return matchSpeechScore(evidence, 2);
}

bool isDistribution(const Tensor& tensor) {
  std::vector<float> scratch;
  const std::span<const float> scores = realValues(tensor, scratch);
  // Quantised, the many small probabilities of a blank picture round to nothing.
  const bool quantized = tensor.info.quantization != Quantization{};
  const float sum = std::accumulate(scores.begin(), scores.end(), 0.0F);
  return std::ranges::all_of(scores, [](float score) { return score >= 0 && score <= 1; }) &&
         (quantized ? sum < 1.5F : std::abs(sum - 1) < 0.02F);
}

FamilyMatch matchClassifier(const Evidence& evidence) {
  return matchScores(evidence, std::nullopt);
}

FamilyMatch matchLogits(const Evidence& evidence) {
  return matchScores(evidence, true);
}

FamilyMatch matchProbabilities(const Evidence& evidence) {
  return matchScores(evidence, false);
}

FamilyMatch matchYamnet(const Evidence& evidence) {
  constexpr int kClasses = 521;
  for (std::size_t i = 0; i < evidence.outputs.size(); ++i) {
    if (vectorLength(evidence.outputs[i]) != kClasses) continue;
    // Some exports leave the sigmoid out.
    if (evidence.range(i).first >= 0)
      return {FamilyMatch::Level::Certain, kClasses, std::bind_front(decodeScores, i, false)};
    return {FamilyMatch::Level::Certain, kClasses, [i](const Decoding& run) {
              std::vector<float> scores(kClasses);
              std::ranges::transform(run.values(i), scores.begin(), sigmoid);
              const std::array outputs{Tensor{{.shape = {kClasses}}, scores.data()}};
              decodeScores(0, false,
                           {outputs, run.input, run.spec, run.scene, run.buffers, run.doubt});
            }};
  }
  return {};
}

FamilyMatch matchTextDirection(const Evidence& evidence) {
  if (!matches(evidence.outputs, {{1, 2}})) return {};
  const bool paddle = evidence.outputs[0].info.name == "softmax_0.tmp_0" && evidence.hints.anySize;
  if (!paddle && !evidence.hints.named) return {};
  return {FamilyMatch::certainIf(paddle), 2, std::bind_front(decodeScores, 0, false),
          Labels::listed("0,180")};
}

}  // namespace vidette

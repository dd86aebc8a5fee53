#include "decoders/classifier.hpp"

#include <numeric>

#include "decoders/activations.hpp"

namespace vidette {
namespace {

struct Form {
  bool logits = true;
};

class ClassifierDecoder final : public Decoder {
 public:
  ClassifierDecoder(Form form, DecoderSpec spec) : form_(form), spec_(std::move(spec)) {}

  void decode(std::span<const Tensor> outputs, Size /*input*/, Scene& scene) override {
    expectOutputs(outputs.size() == 1, outputs);
    std::span<const float> scores = realValues(outputs[0], scratch_);
    if (spec_.softmax.value_or(form_.logits)) {
      softmax(scores, probabilities_);
      scores = probabilities_;
    }
    std::vector<int> ids;
    for (int id = 0; id < std::ssize(scores); ++id) {
      if (scores[id] >= spec_.confidence && spec_.wants(id)) ids.push_back(id);
    }
    std::ranges::stable_sort(ids, std::greater{}, [&](int id) { return scores[id]; });
    if (spec_.maxResults > 0) ids.resize(std::min(ids.size(), spec_.maxResults));
    for (const int id : ids) {
      scene.classifications.push_back(
          {spec_.stage, spec_.labels.nameOf(id), id, std::min(scores[id], 1.0F)});
    }
  }

 private:
  Form form_;
  DecoderSpec spec_;
  std::vector<float> scratch_;
  std::vector<float> probabilities_;
};

}  // namespace

Fit fitClassifier(const Evidence& evidence) {
  if (evidence.outputs.size() != 1) return {};
  const TensorInfo& info = evidence.outputs[0].info;
  const std::size_t classes = info.elementCount();
  if (classes < 2 || classes > kMaxClasses || std::ranges::count(info.shape, classes) != 1)
    return {};

  std::vector<float> scratch;
  const std::span<const float> scores = realValues(evidence.outputs[0], scratch);
  // Quantised, the many small probabilities of a blank picture round to nothing.
  const bool quantized = info.quantization != Quantization{};
  const float sum = std::accumulate(scores.begin(), scores.end(), 0.0F);
  const bool probabilities = std::ranges::min(scores) >= 0 && std::ranges::max(scores) <= 1 &&
                             (quantized ? sum < 1.5F : std::abs(sum - 1) < 0.02F);
  // An embedding has the same shape as logits, so the count must say which this is.
  const int count = static_cast<int>(classes);
  const bool likely = probabilities || evidence.classCount > 0 || count == 1000 || count == 1001;
  return Fit::of<ClassifierDecoder>(likely, count, Form{.logits = !probabilities});
}

}  // namespace vidette

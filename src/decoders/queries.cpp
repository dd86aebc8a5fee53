#include "decoders/queries.hpp"

#include <optional>

#include "core/rect.hpp"
#include "decoders/activations.hpp"
#include "decoders/detections.hpp"

namespace vidette {
namespace {

struct Form {
  std::size_t logits = 0;  ///< Indices of the outputs.
  std::size_t boxes = 1;
  bool softmax = false;

  bool describes(std::span<const Tensor> outputs) const {
    if (outputs.size() <= std::max(logits, boxes)) return false;
    const Shape& shape = outputs[logits].info.shape;
    return shape.size() == 3 && shape[0] == 1 && shape[2] > (softmax ? 1 : 0) &&
           shape[2] <= kMaxClasses && outputs[boxes].info.shape == Shape{1, shape[1], 4};
  }
};

class QueryDecoder final : public Decoder {
 public:
  QueryDecoder(Form form, const DecoderSpec& spec) : form_(form), found_(spec, Overlaps::Keep) {}

  void decode(std::span<const Tensor> outputs, Size input, Scene& scene) override {
    expectOutputs(form_.describes(outputs), outputs);
    const Tensor& logitTensor = outputs[form_.logits];
    const std::size_t width = logitTensor.extent(2);
    const std::span<const float> logits = realValues(logitTensor, logitScratch_);
    const std::span<const float> boxes = realValues(outputs[form_.boxes], boxScratch_);
    for (std::size_t query = 0; query < logitTensor.extent(1); ++query) {
      const float* values = &boxes[4 * query];
      const Box box = inPixels(boxAround({values[0], values[1]}, values[2], values[3]), input);
      if (form_.softmax) {
        addBestClass(box, logits.subspan(query * width, width));
      } else {
        addEveryClass(box, logits.subspan(query * width, width));
      }
    }
    found_.moveInto(scene);
  }

 private:
  void addBestClass(const Box& box, std::span<const float> logits) {
    softmax(logits, probabilities_);
    const auto best = std::max_element(probabilities_.begin(), probabilities_.end() - 1);
    found_.add(box, static_cast<int>(best - probabilities_.begin()), *best);
  }

  void addEveryClass(const Box& box, std::span<const float> logits) {
    const float floor = logitFloor(found_.floor());
    for (std::size_t i = 0; i < logits.size(); ++i) {
      if (logits[i] >= floor) found_.add(box, static_cast<int>(i), sigmoid(logits[i]));
    }
  }

  Form form_;
  Detections found_;
  std::vector<float> logitScratch_;
  std::vector<float> boxScratch_;
  std::vector<float> probabilities_;
};

std::optional<Form> formOf(std::span<const Tensor> outputs, bool softmax) {
  // With four classes both outputs have one shape, so names go first.
  const auto index = [&](std::string_view name) { return indexOf(outputs, name); };
  for (const Form& form : {Form{index("logits"), index("pred_boxes"), softmax},
                           Form{index("labels"), index("dets"), softmax}}) {
    if (form.describes(outputs)) return form;
  }
  for (const Form& form : {Form{0, 1, softmax}, Form{1, 0, softmax}}) {
    if (outputs.size() == 2 && form.describes(outputs)) return form;
  }
  return std::nullopt;
}

struct Match {
  int classes;
  bool huggingFaceNames;
  bool roboflowNames;
};

template <typename IsLikely>
Fit fit(const Evidence& evidence, bool softmax, const IsLikely& isLikely) {
  const std::optional<Form> form = formOf(evidence.outputs, softmax);
  if (!form) return {};
  const int classes =
      static_cast<int>(evidence.outputs[form->logits].extent(2)) - (softmax ? 1 : 0);
  const std::string& boxes = evidence.outputs[form->boxes].info.name;
  return Fit::of<QueryDecoder>(isLikely(Match{classes, boxes == "pred_boxes", boxes == "dets"}),
                               classes, *form);
}

}  // namespace

Fit fitDetr(const Evidence& evidence) {
  return fit(evidence, true, [&](const Match& match) {
    return match.huggingFaceNames &&
           (match.classes == kCocoIds ||
            (match.classes == evidence.classCount && match.classes + 1 != kCocoClasses));
  });
}

Fit fitDeformableDetr(const Evidence& evidence) {
  return fit(evidence, false, [](const Match& match) {
    return match.huggingFaceNames && match.classes == kCocoIds;
  });
}

Fit fitRtDetr(const Evidence& evidence) {
  return fit(evidence, false, [](const Match& match) {
    return match.huggingFaceNames && match.classes == kCocoClasses;
  });
}

Fit fitRfDetr(const Evidence& evidence) {
  return fit(evidence, false, [](const Match& match) { return match.roboflowNames; });
}

}  // namespace vidette

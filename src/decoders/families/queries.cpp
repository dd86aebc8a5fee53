#include "decoders/families/queries.hpp"

#include <optional>

#include "core/rect.hpp"
#include "decoders/common/activations.hpp"
#include "decoders/common/detections.hpp"

namespace vidette {
namespace {

struct QueryForm {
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

void decodeQueries(const QueryForm& form, const Decoding& run) {
  const std::size_t width = run.outputs[form.logits].extent(2);
  const std::span<const float> allLogits = run.values(form.logits);
  const std::span<const float> boxes = run.values(form.boxes);
  Detections found(run, Overlaps::Keep);
  const float floor = logitFloor(found.floor());
  for (std::size_t query = 0; query < boxes.size() / 4; ++query) {
    const float* values = &boxes[4 * query];
    const Box box = inPixels(boxAround({values[0], values[1]}, values[2], values[3]), run.input);
    const std::span<const float> logits = allLogits.subspan(query * width, width);
    if (form.softmax) {
      std::vector<float>& probabilities = run.scratch();
      softmax(logits, probabilities);
      const auto best = std::max_element(probabilities.begin(), probabilities.end() - 1);
      found.add(box, static_cast<int>(best - probabilities.begin()), *best);
      continue;
    }
    for (std::size_t i = 0; i < width; ++i) {
      if (logits[i] >= floor) found.add(box, static_cast<int>(i), sigmoid(logits[i]));
    }
  }
  found.finish();
}

std::optional<QueryForm> formOf(std::span<const Tensor> outputs, bool softmax) {
  // With four classes both outputs have one shape, so names go first.
  const auto index = [&](std::string_view name) { return indexOf(outputs, name); };
  for (const QueryForm& form : {QueryForm{index("logits"), index("pred_boxes"), softmax},
                                QueryForm{index("labels"), index("dets"), softmax}}) {
    if (form.describes(outputs)) return form;
  }
  for (const QueryForm& form : {QueryForm{0, 1, softmax}, QueryForm{1, 0, softmax}}) {
    if (outputs.size() == 2 && form.describes(outputs)) return form;
  }
  return std::nullopt;
}

struct QueryOutputs {
  int classes;
  bool huggingFaceNames;
  bool roboflowNames;
};

template <typename IsLikely>
FamilyMatch match(const Evidence& evidence, bool softmax, const IsLikely& isLikely) {
  const std::optional<QueryForm> form = formOf(evidence.outputs, softmax);
  if (!form) return {};
  const int classes =
      static_cast<int>(evidence.outputs[form->logits].extent(2)) - (softmax ? 1 : 0);
  const std::string& boxes = evidence.outputs[form->boxes].info.name;
  ScoreSurvey survey;
  std::vector<float> scratch;
  for (const float logit : realValues(evidence.outputs[form->logits], scratch)) survey.add(logit);
  return {.level = FamilyMatch::likelyIf(
              isLikely(QueryOutputs{classes, boxes == "pred_boxes", boxes == "dets"})),
          .classCount = classes,
          .decode = std::bind_front(decodeQueries, *form),
          .doubt = survey.doubt(Scores::Logits)};
}

}  // namespace

FamilyMatch matchDetr(const Evidence& evidence) {
  return match(evidence, true, [&](const QueryOutputs& outputs) {
    return outputs.huggingFaceNames &&
           (outputs.classes == kCocoIds ||
            (outputs.classes == evidence.hints.classCount && outputs.classes + 1 != kCocoClasses));
  });
}

FamilyMatch matchDeformableDetr(const Evidence& evidence) {
  return match(evidence, false, [](const QueryOutputs& outputs) {
    return outputs.huggingFaceNames && outputs.classes == kCocoIds;
  });
}

FamilyMatch matchRtDetr(const Evidence& evidence) {
  return match(evidence, false, [](const QueryOutputs& outputs) {
    return outputs.huggingFaceNames && outputs.classes == kCocoClasses;
  });
}

FamilyMatch matchRfDetr(const Evidence& evidence) {
  return match(evidence, false, [](const QueryOutputs& outputs) { return outputs.roboflowNames; });
}

}  // namespace vidette

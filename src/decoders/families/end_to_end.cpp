#include "decoders/families/end_to_end.hpp"

#include <algorithm>

#include "decoders/common/anchors.hpp"
#include "decoders/common/rows.hpp"

namespace vidette {
namespace {

constexpr std::int64_t kEndToEndFields = 6;

/// The count of fields in a table that has a row for each result, not for each anchor, else 0.
std::int64_t fieldsOf(const Tensor& table, Size input) {
  const Shape& shape = table.info.shape;
  if (shape.size() != 3 || shape[0] != 1) return 0;
  constexpr std::size_t kUsualRows = 300;
  const std::size_t rows = table.extent(1);
  const bool anchored =
      AnchorGrid::explains(input, rows) ||
      (shape[2] > kEndToEndFields && !AnchorGrid::matching(input, table.extent(2)).empty());
  return anchored && rows != kUsualRows ? 0 : shape[2];
}

FamilyMatch matchEndToEnd(const Evidence& evidence, const Parts& parts, bool likely,
                          std::size_t output = 0, bool centered = false) {
  const std::size_t width = kEndToEndFields + parts.count;
  if (std::cmp_not_equal(fieldsOf(evidence.outputs[output], evidence.input), width)) return {};
  return matchRows(evidence,
                   {.rows = evidence.outputs[output].extent(1),
                    .box = {output, 0, width},
                    .boxes = centered || parts.kind == Parts::Kind::Angle ? Head::Boxes::Centered
                                                                          : Head::Boxes::Corners,
                    .score = {output, 4, width},
                    .classId = Column{output, 5, width},
                    .parts = parts,
                    .firstPart = {output, kEndToEndFields, width}},
                   likely);
}

}  // namespace

FamilyMatch matchYoloEndToEnd(const Evidence& evidence) {
  return evidence.outputs.size() == 1 ? matchEndToEnd(evidence, {}, true) : FamilyMatch{};
}

FamilyMatch matchRtDetrEndToEnd(const Evidence& evidence) {
  if (evidence.outputs.size() != 1) return {};
  FamilyMatch match = matchEndToEnd(evidence, {}, true, 0, true);
  // Corners would pass for centres and sizes too, but not the other way round.
  const bool centered = match.units == Units::Fractions && match.doubt.empty() &&
                        !matchYoloEndToEnd(evidence).doubt.empty();
  return centered || evidence.hints.named ? match : FamilyMatch{};
}

FamilyMatch matchYoloEndToEndSeg(const Evidence& evidence) {
  if (evidence.outputs.size() != 2) return {};
  const std::size_t table = evidence.outputs[0].info.shape.size() == 3 ? 0 : 1;
  const Parts parts = Parts::ofMask(evidence, 1 - table);
  return parts.count > 0 ? matchEndToEnd(evidence, parts, true, table) : FamilyMatch{};
}

FamilyMatch matchYoloEndToEndPose(const Evidence& evidence) {
  if (evidence.outputs.size() != 1) return {};
  const Parts parts =
      Parts::ofKeypoints(fieldsOf(evidence.outputs[0], evidence.input) - kEndToEndFields,
                         evidence.hints.keypointCount);
  const bool coco = parts.keypointCount() == 17 && parts.pointFields == 3;
  const bool known = coco || evidence.hints.keypointCount > 0 || evidence.hints.named;
  if (parts.count == 0 || !known) return {};
  FamilyMatch match = matchEndToEnd(evidence, parts, true);
  if (coco) match.labels = Labels::listed("person");
  return match;
}

FamilyMatch matchYoloEndToEndObb(const Evidence& evidence) {
  return evidence.outputs.size() == 1 ? matchEndToEnd(evidence, Parts::ofAngle(), false)
                                      : FamilyMatch{};
}

FamilyMatch matchYoloV7EndToEnd(const Evidence& evidence) {
  if (evidence.outputs.size() != 1) return {};
  const Shape& shape = evidence.outputs[0].info.shape;
  constexpr std::size_t kWidth = 7;  // The batch index comes first.
  if (shape.size() != 2 || shape[1] != kWidth) return {};
  // One row of seven could be a classifier's, but a blank picture gives a detector none.
  return matchRows(evidence,
                   {.rows = evidence.outputs[0].extent(0),
                    .box = {0, 1, kWidth},
                    .score = {0, 6, kWidth},
                    .classId = Column{0, 5, kWidth}},
                   shape[0] != 1);
}

FamilyMatch matchRtDetrDeployed(const Evidence& evidence) {
  const auto outputs = evidence.outputs;
  const std::size_t boxes = indexOf(outputs, "boxes");
  const std::size_t scores = indexOf(outputs, "scores");
  const std::size_t labels = indexOf(outputs, "labels");
  if (std::max({boxes, scores, labels}) >= outputs.size()) return {};
  const Shape& shape = outputs[scores].info.shape;
  if (shape.size() != 2 || shape[0] != 1 || outputs[labels].info.shape != shape ||
      outputs[boxes].info.shape != Shape{1, shape[1], 4}) {
    return {};
  }
  return matchRows(evidence,
                   {.rows = outputs[scores].extent(1),
                    .box = {boxes, 0, 4},
                    .score = {scores},
                    .classId = Column{labels}},
                   true);
}

FamilyMatch matchSsd(const Evidence& evidence) {
  const auto outputs = evidence.outputs;
  const auto boxes = std::ranges::find_if(
      outputs, [](const Tensor& tensor) { return matches(tensor, {1, kAny, 4}); });
  if (boxes == outputs.end() || outputs.size() < 4 || outputs.size() > 5) return {};
  RowForm form{.rows = boxes->extent(1),
               .box = {static_cast<std::size_t>(boxes - outputs.begin()), 0, 4},
               .boxes = Head::Boxes::CornersYFirst,
               .overlaps = Overlaps::Suppress,
               .units = Units::Fractions};
  std::vector<std::size_t> lists;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (matches(outputs[i], {1, boxes->info.shape[1]})) {
      lists.push_back(i);
    } else if (outputs[i].info.elementCount() == 1) {
      form.countOutput = i;
    }
  }
  if (lists.size() < 2 || !form.countOutput) return {};
  // TensorFlow 2's converter puts the scores before the boxes, and the classes last.
  const bool scoresFirst = form.box.output == 1;
  form.score = {scoresFirst ? lists.front() : lists.back()};
  form.classId = Column{scoresFirst ? lists.back() : lists.front()};
  // EfficientNMS has the same shapes, but counts in integers.
  FamilyMatch match =
      matchRows(evidence, form, outputs[*form.countOutput].info.type == DataType::Float32);
  // TFLite's operator counts from 0, but the graph that it is made from does not.
  match.idsFromOne = std::ranges::any_of(outputs, [](const Tensor& output) {
    return output.info.name.starts_with("detection_classes");
  });
  return match;
}

}  // namespace vidette

#include "decoders/families/split.hpp"

#include "decoders/common/rows.hpp"

namespace vidette {

FamilyMatch matchBoxesScoresClasses(const Evidence& evidence) {
  if (evidence.outputs.empty() || !matches(evidence.outputs[0], {1, kAny, 4})) return {};
  const std::int64_t rows = evidence.outputs[0].info.shape[1];
  if (!matches(evidence.outputs, {{1, rows, 4}, {1, rows}, {1, rows}})) return {};
  return matchRows(evidence,
                   {.rows = static_cast<std::size_t>(rows),
                    .box = {0, 0, 4},
                    .score = {1},
                    .classId = Column{2},
                    .overlaps = Overlaps::Suppress},
                   false);
}

FamilyMatch matchBoxesAndScores(const Evidence& evidence) {
  std::vector<std::size_t> found = findOutputs(evidence.outputs, {{1, kAny, 4}, {1, kAny, kAny}});
  if (found.empty() || evidence.outputs[0].extent(1) != evidence.outputs[1].extent(1)) return {};
  const std::size_t classes = evidence.outputs[found[1]].extent(2);
  // With four classes the shapes are the same, but scores stay below pixels.
  if (classes == 4 &&
      evidence.range(found[1]).second > std::max(evidence.range(found[0]).second, 1.0F))
    std::swap(found[0], found[1]);
  // The DETR family has the same shapes, with logits and boxes in fractions.
  const bool scores = evidence.range(found[1]).first >= 0 && evidence.range(found[1]).second <= 1;
  const bool likely = scores && evidence.range(found[0]).second > 2;
  if (!likely && !evidence.hints.named) return {};
  return matchRows(evidence,
                   {.rows = evidence.outputs[0].extent(1),
                    .box = {found[0], 0, 4},
                    .score = {found[1], 0, classes},
                    .classes = classes,
                    .overlaps = Overlaps::Suppress},
                   likely);
}

FamilyMatch matchSplitYoloV8(const Evidence& evidence) {
  const std::vector<std::size_t> found =
      findOutputs(evidence.outputs, {{1, 4, kAny}, {1, kAny, kAny}});
  if (found.empty() || evidence.outputs[0].extent(2) != evidence.outputs[1].extent(2)) return {};
  const std::size_t rows = evidence.outputs[0].extent(2);
  const std::size_t classes = evidence.outputs[found[1]].extent(1);
  return matchRows(evidence,
                   {.rows = rows,
                    .box = {found[0], 0, 1, rows},
                    .boxes = Head::Boxes::Centered,
                    .score = {found[1], 0, 1, rows},
                    .classes = classes,
                    .overlaps = Overlaps::Suppress},
                   rows > classes);
}

FamilyMatch matchSplitYoloV8Seg(const Evidence& evidence) {
  const auto outputs = evidence.outputs;
  if (outputs.size() < 4 || !matches(outputs[0], {1, kAny, 4})) return {};
  const std::int64_t rows = outputs[0].info.shape[1];
  const Parts parts = Parts::ofMask(evidence, outputs.size() - 1);
  std::vector<Shape> shapes{
      {1, rows, 4}, {1, rows}, {1, rows, static_cast<std::int64_t>(parts.count)}};
  const bool withClasses = outputs.size() == 5;
  if (withClasses) shapes.push_back({1, rows});
  if (parts.count == 0 || !matches(outputs.first(outputs.size() - 1), shapes)) return {};
  return matchRows(evidence,
                   {.rows = static_cast<std::size_t>(rows),
                    .box = {0, 0, 4},
                    .score = {1},
                    .classId = withClasses ? std::optional(Column{3}) : std::nullopt,
                    .overlaps = Overlaps::Suppress,
                    .parts = parts,
                    .firstPart = {2, 0, parts.count}},
                   true);
}

FamilyMatch matchTinyYoloV3(const Evidence& evidence) {
  const auto cells =
      static_cast<std::size_t>(evidence.input.width / 32) * (evidence.input.height / 32);
  const std::size_t rows = 3 * (cells + 4 * cells);
  if (evidence.outputs.size() != 1 || rows == 0) return {};
  const std::size_t count = evidence.outputs[0].info.elementCount();
  const std::size_t width = count / rows;
  if (width < 6 || width * rows != count) return {};
  return matchRows(evidence,
                   {.rows = rows,
                    .box = {0, 0, width},
                    .score = {0, 5, width},
                    .classes = width - 5,
                    .objectness = Column{0, 4, width},
                    .overlaps = Overlaps::Suppress},
                   false);
}

}  // namespace vidette

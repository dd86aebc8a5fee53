#include "decoders/families/dense.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>

#include "core/rect.hpp"
#include "decoders/common/anchors.hpp"
#include "decoders/common/detections.hpp"
#include "decoders/common/parts.hpp"

namespace vidette {
namespace {

constexpr int kBoxFields = 4;
constexpr int kCocoPoseFields = kBoxFields + 1 + 17 * 3;

struct DenseForm {
  bool fieldsFirst = false;  ///< [1, fields, anchors], not [1, anchors, fields].
  bool objectness = false;
  Units units = Units::Pixels;
  Overlaps overlaps = Overlaps::Suppress;
  Parts parts{};  ///< After the classes.
  std::size_t output = 0;
  Scores scores = Scores::Probabilities;

  std::size_t firstClass() const { return kBoxFields + (objectness ? 1 : 0); }
};

/// The first output as a table of anchors by fields.
struct Table {
  std::span<const float> values;
  std::size_t anchors;
  std::size_t fields;
  bool fieldsFirst;

  Table(const Tensor& tensor, bool transposed, std::vector<float>& scratch)
      : values(realValues(tensor, scratch)),
        anchors(tensor.extent(transposed ? 2 : 1)),
        fields(tensor.extent(transposed ? 1 : 2)),
        fieldsFirst(transposed) {}

  float at(std::size_t anchor, std::size_t field) const {
    return values[fieldsFirst ? field * anchors + anchor : anchor * fields + field];
  }
};

bool hasTable(std::span<const Tensor> outputs) {
  return !outputs.empty() && outputs[0].info.shape.size() == 3 && outputs[0].extent(0) == 1;
}

/// Finds, in the order of memory, a score that each anchor cannot exceed. Few anchors pass it.
void boundScores(const Table& table, const DenseForm& form, std::vector<float>& bounds) {
  bounds.assign(table.anchors, -INFINITY);
  const std::size_t end = table.fields - form.parts.count;
  if (form.objectness) {
    for (std::size_t i = 0; i < table.anchors; ++i) bounds[i] = table.at(i, kBoxFields);
  } else if (table.fieldsFirst) {
    // Several classes a pass, so that reading them costs more than keeping the bounds.
    constexpr std::size_t kAtOnce = 8;
    for (std::size_t field = kBoxFields; field < end; field += kAtOnce) {
      std::array<const float*, kAtOnce> rows{};
      for (std::size_t k = 0; k < kAtOnce; ++k)
        rows[k] = table.values.data() + std::min(field + k, end - 1) * table.anchors;
      float* __restrict best = bounds.data();
      for (std::size_t i = 0; i < table.anchors; ++i) {
        float bound = best[i];
        for (const float* row : rows) bound = row[i] > bound ? row[i] : bound;
        best[i] = bound;
      }
    }
  } else {
    for (std::size_t i = 0; i < table.anchors; ++i) {
      for (std::size_t field = kBoxFields; field < end; ++field)
        bounds[i] = std::max(bounds[i], table.at(i, field));
    }
  }
}

Box boxOf(const Table& table, Units units, std::size_t anchor, Size input, const AnchorGrid& grid) {
  const Point center{table.at(anchor, 0), table.at(anchor, 1)};
  const float width = table.at(anchor, 2);
  const float height = table.at(anchor, 3);
  if (units == Units::Pixels) return boxAround(center, width, height);
  if (units == Units::Fractions) return inPixels(boxAround(center, width, height), input);
  const AnchorGrid::Cell cell = grid.cell(anchor);
  return boxAround({(center.x + cell.column) * cell.stride, (center.y + cell.row) * cell.stride},
                   std::exp(width) * cell.stride, std::exp(height) * cell.stride);
}

void decodeTable(const DenseForm& form, const Decoding& run) {
  const Table table(run.outputs[form.output], form.fieldsFirst, run.buffers[form.output]);
  const AnchorGrid grid = AnchorGrid::matching(run.input, table.anchors);
  const std::size_t firstPart = table.fields - form.parts.count;
  std::vector<float>& bounds = run.scratch();
  boundScores(table, form, bounds);
  Detections found(run, form.overlaps);
  const float floor = floorIn(form.scores, found.floor());
  for (std::size_t anchor = 0; anchor < table.anchors; ++anchor) {
    if (!(bounds[anchor] >= floor)) continue;
    std::size_t best = form.firstClass();
    if (form.objectness) {
      for (std::size_t field = best; field < firstPart; ++field)
        best = table.at(anchor, field) > table.at(anchor, best) ? field : best;
    } else {
      while (best + 1 < firstPart && table.at(anchor, best) != bounds[anchor]) ++best;
    }
    const float score = probabilityOf(bounds[anchor], form.scores) *
                        (form.objectness ? probabilityOf(table.at(anchor, best), form.scores) : 1);
    found.add(boxOf(table, form.units, anchor, run.input, grid),
              static_cast<int>(best - form.firstClass()), score, anchor,
              form.parts.kind == Parts::Kind::Angle ? table.at(anchor, firstPart) : 0);
  }
  PartReader parts(form.parts, run, form.units == Units::Fractions);
  found.finish([&](Object& object, std::size_t anchor) {
    // Such tables have their fields first.
    if (form.parts.count > 0)
      parts.complete(object, &table.values[firstPart * table.anchors + anchor], table.anchors);
  });
}

ScoreSurvey surveyOf(const Evidence& evidence, const DenseForm& form) {
  std::vector<float> scratch;
  const Table table(evidence.outputs[form.output], form.fieldsFirst, scratch);
  ScoreSurvey survey;
  for (std::size_t field = kBoxFields; field < table.fields - form.parts.count; ++field) {
    for (std::size_t anchor = 0; anchor < table.anchors; ++anchor)
      survey.add(table.at(anchor, field));
  }
  return survey;
}

FamilyMatch matchFrom(const Evidence& evidence, bool likely, int classes, DenseForm form) {
  const ScoreSurvey survey = surveyOf(evidence, form);
  form.scores = evidence.hints.scores.value_or(survey.kind());
  return {.level = FamilyMatch::likelyIf(likely),
          .classCount = classes,
          .decode = std::bind_front(decodeTable, form),
          .keypointCount = form.parts.keypointCount(),
          .units = form.units,
          .scores = form.scores,
          .doubt = survey.doubt(form.scores)};
}

/// How much further right the boxes in the right half of the finest grid lie than those in the
/// left half: a half for fractions, and nothing for offsets within a cell.
float drift(const Table& table, const AnchorGrid& grid) {
  const auto columns = static_cast<std::size_t>(grid.finest().width);
  const std::size_t cells = columns * grid.finest().height;
  float sum = 0;
  for (std::size_t i = 0; i < cells; ++i) {
    sum += i % columns < columns / 2 ? -table.at(i, 0) : table.at(i, 0);
  }
  return 2 * sum / static_cast<float>(cells);
}

/// What can be seen of the first output when it is read one way round.
struct Reading {
  int fields = 0;
  std::size_t anchors = 0;
  bool onGrid = false;  ///< One anchor for each cell of the usual grids.
  Units units = Units::Pixels;
  bool mayBeCells = false;
};

Reading read(const Evidence& evidence, bool fieldsFirst) {
  std::vector<float> scratch;
  const Table table(evidence.outputs[0], fieldsFirst, scratch);
  if (table.fields <= kBoxFields || table.fields > kBoxFields + 1 + kMaxClasses) return {};
  const AnchorGrid grid = AnchorGrid::matching(evidence.input, table.anchors);
  float largest = 0;
  for (std::size_t anchor = 0; anchor < table.anchors; ++anchor) {
    for (std::size_t field = 0; field < kBoxFields; ++field) {
      largest = std::max(largest, std::abs(table.at(anchor, field)));
    }
  }
  constexpr float kLargestFraction = 2.5F;
  constexpr float kLargestCellValue = 20;
  constexpr float kLeastFractionDrift = 0.3F;
  const std::optional<Units> known = evidence.hints.units;
  const bool fractions =
      known ? known == Units::Fractions : largest > 0 && largest < kLargestFraction;
  const bool cells = known ? known == Units::Cells
                           : largest < kLargestCellValue && !grid.empty() &&
                                 !(fractions && drift(table, grid) > kLeastFractionDrift);
  return {.fields = static_cast<int>(table.fields),
          .anchors = table.anchors,
          .onGrid = !grid.empty(),
          .units = fractions ? Units::Fractions : Units::Pixels,
          .mayBeCells = !grid.empty() && cells};
}

bool isOneTable(const Evidence& evidence) {
  return evidence.outputs.size() == 1 && hasTable(evidence.outputs);
}

/// Whether the count of classes is the described one or, without a description, COCO's.
bool expected(const Evidence& evidence, int classes) {
  return classes == (evidence.hints.classCount > 0 ? evidence.hints.classCount : kCocoClasses);
}

}  // namespace

FamilyMatch matchYoloV8(const Evidence& evidence) {
  if (!isOneTable(evidence)) return {};
  const Reading first = read(evidence, true);
  const Reading last = read(evidence, false);
  const auto named = [&](const Reading& reading) {
    return evidence.hints.classCount > 0 &&
           reading.fields == kBoxFields + evidence.hints.classCount;
  };
  const auto rank = [&](const Reading& reading) {
    return std::tuple(reading.fields > 0, reading.onGrid, named(reading), -reading.fields);
  };
  const bool fieldsFirst = rank(first) >= rank(last);
  const Reading& reading = fieldsFirst ? first : last;
  if (reading.fields == 0) return {};

  // Transposed, it looks like YOLOX with a class less, unless there is only one.
  const int classes = reading.fields - kBoxFields;
  const bool likely = fieldsFirst
                          ? named(reading) || (reading.onGrid && reading.fields != kCocoPoseFields)
                          : classes == 1 || (reading.onGrid && expected(evidence, classes));
  return matchFrom(evidence, likely, classes,
                   DenseForm{.fieldsFirst = fieldsFirst, .units = reading.units});
}

FamilyMatch matchYoloV8Seg(const Evidence& evidence) {
  if (evidence.outputs.size() != 2) return {};
  const bool swapped = !hasTable(evidence.outputs);
  const Evidence table{evidence.outputs.subspan(swapped ? 1 : 0, 1), evidence.input,
                       evidence.hints};
  const Parts parts = Parts::ofMask(evidence, swapped ? 0 : 1);
  if (!hasTable(table.outputs) || parts.count == 0) return {};
  const Reading reading = read(table, true);
  const int classes = reading.fields - kBoxFields - static_cast<int>(parts.count);
  if (classes < 1 || !reading.onGrid) return {};
  return matchFrom(
      evidence, true, classes,
      {.fieldsFirst = true, .units = reading.units, .parts = parts, .output = swapped ? 1U : 0U});
}

FamilyMatch matchYoloV8Pose(const Evidence& evidence) {
  if (!isOneTable(evidence)) return {};
  const Reading reading = read(evidence, true);
  const int classes = std::max(evidence.hints.classCount, 1);
  const Parts parts =
      Parts::ofKeypoints(reading.fields - kBoxFields - classes, evidence.hints.keypointCount);
  const bool stated = evidence.hints.named || evidence.hints.keypointCount > 0;
  if (!reading.onGrid || parts.keypointCount() < (stated ? 1 : 2)) return {};
  const bool coco = reading.fields == kCocoPoseFields && classes == 1;
  FamilyMatch match = matchFrom(evidence, coco, classes,
                                {.fieldsFirst = true, .units = reading.units, .parts = parts});
  if (coco) match.labels = Labels::listed("person");
  return match;
}

FamilyMatch matchYoloV8Obb(const Evidence& evidence) {
  if (!isOneTable(evidence)) return {};
  const Reading reading = read(evidence, true);
  const int classes = reading.fields - kBoxFields - 1;
  if (classes < 1 || !reading.onGrid) return {};
  FamilyMatch match =
      matchFrom(evidence, false, classes,
                {.fieldsFirst = true, .units = reading.units, .parts = Parts::ofAngle()});
  std::vector<float> scratch;
  const auto isWild = [](float angle) { return std::abs(angle) > 2 * std::numbers::pi; };
  if (std::ranges::any_of(realValues(evidence.outputs[0], scratch).last(reading.anchors), isWild))
    match.doubt = "angles of more than 360 degrees";
  return match;
}

FamilyMatch matchYoloV5(const Evidence& evidence) {
  // Older exports give the three raw heads after the decoded tensor.
  constexpr std::size_t kWithHeads = 4;
  if (!isOneTable(evidence) &&
      !(evidence.outputs.size() == kWithHeads && hasTable(evidence.outputs))) {
    return {};
  }
  const Reading reading = read(evidence, false);
  const int classes = reading.fields - kBoxFields - 1;

  const bool onGrid = reading.anchors % 3 == 0 &&
                      !AnchorGrid::matching(evidence.input, reading.anchors / 3).empty();
  if (classes < 1 || (!onGrid && !evidence.hints.named)) return {};
  return matchFrom(evidence, onGrid, classes,
                   DenseForm{.objectness = true, .units = reading.units});
}

FamilyMatch matchYoloX(const Evidence& evidence) {
  if (!isOneTable(evidence)) return {};
  const Reading reading = read(evidence, false);
  const int classes = reading.fields - kBoxFields - 1;
  if (classes < 1 || !reading.onGrid) return {};
  const bool likely =
      expected(evidence, classes) || (reading.mayBeCells && !expected(evidence, classes + 1));
  return matchFrom(
      evidence, likely, classes,
      DenseForm{.objectness = true, .units = reading.mayBeCells ? Units::Cells : reading.units});
}

FamilyMatch matchUltralyticsRtDetr(const Evidence& evidence) {
  if (!isOneTable(evidence)) return {};
  const Reading reading = read(evidence, false);
  constexpr std::size_t kMaxQueries = 1000;
  if (reading.fields == 0 || reading.onGrid || reading.anchors > kMaxQueries ||
      reading.units != Units::Fractions) {
    return {};
  }
  const int classes = reading.fields - kBoxFields;
  return matchFrom(evidence, expected(evidence, classes), classes,
                   DenseForm{.units = Units::Fractions, .overlaps = Overlaps::Keep});
}

}  // namespace vidette

#include "decoders/common/rows.hpp"

#include <cmath>

#include "core/rect.hpp"

namespace vidette {
namespace {

/// The values of the outputs that a form reads.
class Rows {
 public:
  Rows(const RowForm& form, std::span<const Tensor> outputs, std::span<std::vector<float>> buffers)
      : form_(form), outputs_(outputs), score_(form.score), classId_(form.classId) {
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const bool isPrototypes =
          form.parts.kind == Parts::Kind::Mask && i == form.parts.prototypeOutput;
      values_.push_back(isPrototypes ? std::span<const float>{}
                                     : realValues(outputs[i], buffers[i]));
    }
    count_ = rowsInUse();
    // Exports differ in which of the two comes first, and only a row with a result shows it.
    if (classId_ && !isWhole(*classId_) && isWhole(score_) && largest(*classId_) <= 1)
      std::swap(score_, *classId_);
  }

  const float& at(const Column& column, std::size_t row, std::size_t field = 0) const {
    return values_[column.output][row * column.rowStep + column.offset + field * column.fieldStep];
  }

  std::size_t count() const { return count_; }
  float score(std::size_t row, std::size_t index = 0) const { return at(score_, row, index); }

  std::size_t bestClass(std::size_t row) const {
    std::size_t best = 0;
    for (std::size_t i = 1; i < form_.classes; ++i)
      best = score(row, i) > score(row, best) ? i : best;
    return best;
  }

  float classId(std::size_t row, std::size_t best) const {
    return classId_ ? at(*classId_, row) : static_cast<float>(best + form_.firstClass);
  }

  Box box(std::size_t row) const {
    const auto field = [&](std::size_t index) {
      return at(form_.box, row, form_.boxes == Head::Boxes::CornersYFirst ? index ^ 1 : index);
    };
    if (form_.boxes == Head::Boxes::Centered)
      return boxAround({field(0), field(1)}, field(2), field(3));
    if (form_.boxes == Head::Boxes::CornerAndSize) return {field(0), field(1), field(2), field(3)};
    return {field(0), field(1), field(2) - field(0), field(3) - field(1)};
  }

  /// How far right or down any box reaches.
  float reach() const {
    float furthest = 0;
    for (std::size_t row = 0; row < count_; ++row)
      furthest = std::max({furthest, box(row).right(), box(row).bottom()});
    return furthest;
  }

  // Judged on every run, since a blank picture gives no box to judge by. No real result in pixels
  // has all its boxes within a few pixels of the corner.
  bool inFractions() const {
    constexpr float kLargestFraction = 4;
    return form_.units ? form_.units == Units::Fractions : reach() <= kLargestFraction;
  }

  bool hasWholeClasses() const { return !classId_ || isWhole(*classId_); }

  /// Other numbers that are read as corners are as often in the wrong order as not.
  bool hasUprightBoxes() const {
    std::size_t boxes = 0;
    std::size_t inverted = 0;
    for (std::size_t row = 0; row < count_; ++row) {
      const Box own = box(row);
      boxes += own.width != 0 || own.height != 0 ? 1 : 0;
      inverted += own.width < 0 || own.height < 0 ? 1 : 0;
    }
    return 4 * inverted <= boxes;
  }

 private:
  std::size_t rowsInUse() const {
    std::size_t count = form_.rows;
    if (form_.countOutput) {
      const float stated = values_[*form_.countOutput][0];
      count =
          stated > 0 ? static_cast<std::size_t>(std::min(stated, static_cast<float>(count))) : 0;
    }
    for (std::size_t row = 0; form_.batch && row < count; ++row) {
      if (at(*form_.batch, row) < 0) return row;
    }
    return count;
  }

  bool isWhole(const Column& column) const {
    const Quantization& quantization = outputs_[column.output].info.quantization;
    const float slack = quantization == Quantization{} ? 0 : quantization.scale;
    for (std::size_t row = 0; row < count_; ++row) {
      if (!(std::abs(at(column, row) - std::round(at(column, row))) <= slack)) return false;
    }
    return true;
  }

  float largest(const Column& column) const {
    float most = 0;
    for (std::size_t row = 0; row < count_; ++row) most = std::max(most, at(column, row));
    return most;
  }

  const RowForm& form_;
  std::span<const Tensor> outputs_;
  Column score_;
  std::optional<Column> classId_;
  std::vector<std::span<const float>> values_;
  std::size_t count_ = 0;
};

constexpr const char* kBrokenClasses = "class ids that are not whole numbers";

void decodeRows(const RowForm& form, Scores scores, const Decoding& run) {
  const Rows rows(form, run.outputs, run.buffers);
  const bool fractions = rows.inFractions();
  if (!rows.hasWholeClasses()) run.doubt = kBrokenClasses;
  Detections found(run, form.overlaps);
  for (std::size_t row = 0; row < rows.count(); ++row) {
    const float objectness =
        form.objectness ? probabilityOf(rows.at(*form.objectness, row), scores) : 1;
    if (!(objectness >= found.floor())) continue;
    const std::size_t best = rows.bestClass(row);
    const float classId = rows.classId(row, best);
    if (!(classId >= 0 && classId < kMaxClasses)) continue;
    found.add(fractions ? inPixels(rows.box(row), run.input) : rows.box(row),
              static_cast<int>(std::lround(classId)),
              objectness * probabilityOf(rows.score(row, best), scores), row,
              form.parts.kind == Parts::Kind::Angle ? rows.at(form.firstPart, row) : 0);
  }
  PartReader parts(form.parts, run, fractions);
  found.finish([&](Object& object, std::size_t row) {
    if (form.parts.count > 0)
      parts.complete(object, &rows.at(form.firstPart, row), form.firstPart.fieldStep);
  });
}

std::string doubtOfRows(const RowForm& form, const Rows& rows) {
  if (!rows.hasWholeClasses()) return kBrokenClasses;
  if (!rows.hasUprightBoxes()) return "boxes whose corners are in the wrong order";
  constexpr float kLeastReach = 20;
  if (const float reach = rows.reach();
      reach > 0 && form.units && (form.units == Units::Pixels) != (reach >= kLeastReach))
    return form.units == Units::Pixels ? "boxes that are not in pixels"
                                       : "boxes far outside the picture";
  for (std::size_t row = 0; form.background && row < rows.count(); ++row) {
    float sum = rows.at(*form.background, row);
    for (std::size_t i = 0; i < form.classes; ++i) sum += rows.score(row, i);
    if (!(std::abs(sum - 1) < 0.2F)) return "scores that do not add up to 1";
  }
  return {};
}

}  // namespace

FamilyMatch matchRows(const Evidence& evidence, const RowForm& form, bool likely) {
  if (form.classes > kMaxClasses) return {};
  std::vector<std::vector<float>> buffers(evidence.outputs.size());
  const Rows rows(form, evidence.outputs, buffers);
  ScoreSurvey survey;
  for (std::size_t row = 0; row < rows.count(); ++row) {
    // A finished list may pad with -1.
    if (form.classId && rows.score(row) < 0) continue;
    for (std::size_t i = 0; i < form.classes; ++i) survey.add(rows.score(row, i));
    if (form.objectness) survey.add(rows.at(*form.objectness, row));
  }
  const Scores scores = evidence.hints.scores.value_or(form.scores.value_or(survey.kind()));
  const std::string doubt = doubtOfRows(form, rows);
  return {.level = FamilyMatch::likelyIf(likely && doubt.empty()),
          .classCount = form.classId ? 0 : static_cast<int>(form.classes) + form.firstClass,
          .decode = std::bind_front(decodeRows, form, scores),
          .keypointCount = form.parts.keypointCount(),
          .units = rows.count() == 0 || rows.inFractions() ? Units::Fractions : Units::Pixels,
          .scores = scores,
          .doubt = doubt.empty() ? survey.doubt(scores) : doubt};
}

}  // namespace vidette

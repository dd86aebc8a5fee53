#include "decoders/common/rows.hpp"

#include <cmath>

#include "core/rect.hpp"

namespace vidette {
namespace {

using Boxes = RowForm::Boxes;

/// The values of the outputs that a form reads.
class Rows {
 public:
  Rows(const RowForm& form, std::span<const Tensor> outputs, std::span<std::vector<float>> buffers)
      : form_(form) {
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const bool isPrototypes =
          form.parts.kind == Parts::Kind::Mask && i == form.parts.prototypeOutput;
      values_.push_back(isPrototypes ? std::span<const float>{}
                                     : realValues(outputs[i], buffers[i]));
    }
  }

  const float& at(const Column& column, std::size_t row, std::size_t field = 0) const {
    return values_[column.output][row * column.rowStep + column.offset + field * column.fieldStep];
  }

  std::size_t count() const {
    if (!form_.countOutput) return form_.rows;
    const float stated = values_[*form_.countOutput][0];
    return stated > 0 ? static_cast<std::size_t>(std::min(stated, static_cast<float>(form_.rows)))
                      : 0;
  }

  Box box(std::size_t row) const {
    const auto field = [&](std::size_t index) {
      return at(form_.box, row, form_.boxes == Boxes::CornersYFirst ? index ^ 1 : index);
    };
    if (form_.boxes == Boxes::Centered) return boxAround({field(0), field(1)}, field(2), field(3));
    return {field(0), field(1), field(2) - field(0), field(3) - field(1)};
  }

  // Judged on every run, since a blank picture gives no box to judge by. No real result in pixels
  // has all its boxes within two pixels of the corner.
  bool inFractions() const {
    if (form_.boxes == Boxes::CornersYFirst) return true;
    for (std::size_t row = 0; row < count(); ++row) {
      if (std::max(box(row).right(), box(row).bottom()) > 2) return false;
    }
    return true;
  }

 private:
  const RowForm& form_;
  std::vector<std::span<const float>> values_;
};

void decodeRows(const RowForm& form, const Decoding& run) {
  const Rows rows(form, run.outputs, run.buffers);
  const bool fractions = rows.inFractions();
  Detections found(run, form.overlaps);
  for (std::size_t row = 0; row < rows.count(); ++row) {
    const float objectness = form.objectness ? rows.at(*form.objectness, row) : 1;
    if (!(objectness >= found.floor())) continue;
    std::size_t best = 0;
    for (std::size_t i = 1; i < form.classes; ++i)
      best = rows.at(form.score, row, i) > rows.at(form.score, row, best) ? i : best;
    const float classId = form.classId ? rows.at(*form.classId, row) : static_cast<float>(best);
    if (!(classId >= 0 && classId < kMaxClasses)) continue;
    found.add(fractions ? inPixels(rows.box(row), run.input) : rows.box(row),
              static_cast<int>(std::lround(classId)), objectness * rows.at(form.score, row, best),
              row, form.parts.kind == Parts::Kind::Angle ? rows.at(form.firstPart, row) : 0);
  }
  PartReader parts(form.parts, run, fractions);
  found.finish([&](Object& object, std::size_t row) {
    if (form.parts.count > 0)
      parts.complete(object, &rows.at(form.firstPart, row), form.firstPart.fieldStep);
  });
}

}  // namespace

FamilyMatch matchRows(const Evidence& evidence, const RowForm& form, bool likely) {
  if (form.classes > kMaxClasses) return {};
  std::vector<std::vector<float>> buffers(evidence.outputs.size());
  const Rows rows(form, evidence.outputs, buffers);
  for (std::size_t row = 0; form.classId && row < rows.count(); ++row) {
    const float classId = rows.at(*form.classId, row);
    likely = likely && classId >= 0 && classId == std::floor(classId);
  }
  return {.level = FamilyMatch::likelyIf(likely),
          .classCount = form.classId ? 0 : static_cast<int>(form.classes),
          .decode = std::bind_front(decodeRows, form),
          .keypointCount = form.parts.keypointCount(),
          .units = rows.count() == 0 || rows.inFractions() ? Units::Fractions : Units::Pixels};
}

}  // namespace vidette

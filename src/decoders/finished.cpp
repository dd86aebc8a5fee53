#include "decoders/finished.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/rect.hpp"
#include "decoders/anchors.hpp"
#include "decoders/detections.hpp"

namespace vidette {
namespace {

/// Where a field is: in which output, at which place in rows of which width.
struct Column {
  std::size_t output = 0;
  std::size_t offset = 0;
  std::size_t width = 1;
};

struct Form {
  Column corners;
  Column score;
  Column classId;
};

/// The three columns of a form, over the outputs of one run.
class Rows {
 public:
  void read(const Form& form, std::span<const Tensor> outputs) {
    columns_ = {form.corners, form.score, form.classId};
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      expectOutputs(columns_[i].output < outputs.size(), outputs);
      values_[i] = realValues(outputs[columns_[i].output], scratch_[i]);
      expectOutputs(values_[i].size() == count() * columns_[i].width, outputs);
    }
  }

  std::size_t count() const { return values_[0].size() / columns_[0].width; }
  float score(std::size_t row) const { return *at(1, row); }
  Box box(std::size_t row) const {
    const float* corners = at(0, row);
    return {corners[0], corners[1], corners[2] - corners[0], corners[3] - corners[1]};
  }
  /// -1 unless the value is a class id.
  int classId(std::size_t row) const {
    const float value = *at(2, row);
    return value >= 0 && value < kMaxClasses ? static_cast<int>(std::lround(value)) : -1;
  }
  bool hasWholeClass(std::size_t row) const {
    return *at(2, row) == static_cast<float>(classId(row));
  }

 private:
  const float* at(std::size_t column, std::size_t row) const {
    return &values_[column][row * columns_[column].width + columns_[column].offset];
  }

  std::array<Column, 3> columns_;
  std::array<std::span<const float>, 3> values_;
  std::array<std::vector<float>, 3> scratch_;
};

class FinishedDecoder final : public Decoder {
 public:
  FinishedDecoder(Form form, const DecoderSpec& spec) : form_(form), found_(spec, Overlaps::Keep) {}

  void decode(std::span<const Tensor> outputs, Size input, Scene& scene) override {
    rows_.read(form_, outputs);
    const bool fractions = inFractions();
    for (std::size_t row = 0; row < rows_.count(); ++row) {
      if (rows_.classId(row) < 0) continue;
      found_.add(fractions ? inPixels(rows_.box(row), input) : rows_.box(row), rows_.classId(row),
                 rows_.score(row));
    }
    found_.moveInto(scene);
  }

 private:
  // Judged on every run, since a blank picture gives no box to judge by. No real result in pixels
  // has all its boxes within two pixels of the corner.
  bool inFractions() const {
    for (std::size_t row = 0; row < rows_.count(); ++row) {
      const Box box = rows_.box(row);
      if (std::max(box.right(), box.bottom()) > 2) return false;
    }
    return true;
  }

  Form form_;
  Detections found_;
  Rows rows_;
};

Fit fitRows(const Evidence& evidence, const Form& form, bool likely) {
  Rows rows;
  rows.read(form, evidence.outputs);
  for (std::size_t row = 0; row < rows.count(); ++row) likely = likely && rows.hasWholeClass(row);
  return Fit::of<FinishedDecoder>(likely, 0, form);
}

}  // namespace

Fit fitYoloEndToEnd(const Evidence& evidence) {
  if (evidence.outputs.size() != 1) return {};
  const Shape& shape = evidence.outputs[0].info.shape;
  constexpr std::size_t kWidth = 6;
  if (shape.size() != 3 || shape[0] != 1 || shape[2] != kWidth) return {};
  constexpr std::size_t kUsualRows = 300;
  const auto rows = static_cast<std::size_t>(shape[1]);
  const bool anchored = !AnchorGrid::matching(evidence.input, rows).empty() ||
                        (rows % 3 == 0 && !AnchorGrid::matching(evidence.input, rows / 3).empty());
  if (anchored && rows != kUsualRows) return {};
  return fitRows(evidence, {{0, 0, kWidth}, {0, 4, kWidth}, {0, 5, kWidth}}, true);
}

Fit fitYoloV7EndToEnd(const Evidence& evidence) {
  if (evidence.outputs.size() != 1) return {};
  const Shape& shape = evidence.outputs[0].info.shape;
  constexpr std::size_t kWidth = 7;  // The batch index comes first.
  if (shape.size() != 2 || shape[1] != kWidth) return {};
  // One row of seven could be a classifier's, but a blank picture gives a detector none.
  return fitRows(evidence, {{0, 1, kWidth}, {0, 6, kWidth}, {0, 5, kWidth}}, shape[0] != 1);
}

Fit fitRtDetrDeployed(const Evidence& evidence) {
  const auto outputs = evidence.outputs;
  const auto index = [&](std::string_view name) { return indexOf(outputs, name); };
  const Form form{{index("boxes"), 0, 4}, {index("scores")}, {index("labels")}};
  if (std::max({form.corners.output, form.score.output, form.classId.output}) >= outputs.size()) {
    return {};
  }
  const Shape& shape = outputs[form.score.output].info.shape;
  if (shape.size() != 2 || outputs[form.classId.output].info.shape != shape ||
      outputs[form.corners.output].info.shape != Shape{1, shape[1], 4}) {
    return {};
  }
  return fitRows(evidence, form, true);
}

}  // namespace vidette

#include "decoders/dense.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/rect.hpp"
#include "decoders/anchors.hpp"
#include "decoders/detections.hpp"

namespace vidette {
namespace {

constexpr int kBoxFields = 4;
constexpr int kCocoPoseFields = kBoxFields + 1 + 17 * 3;

enum class Units : std::uint8_t {
  Pixels,
  Fractions,  ///< Of the input's size.
  Cells,      ///< Offsets within a grid cell, and logarithms of sizes.
};

struct Form {
  bool fieldsFirst = false;  ///< [1, fields, anchors], not [1, anchors, fields].
  bool objectness = false;
  Units units = Units::Pixels;
  Overlaps overlaps = Overlaps::Suppress;
  std::size_t trailingFields = 0;  ///< After the classes.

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

class DenseDecoder final : public Decoder {
 public:
  DenseDecoder(Form form, const DecoderSpec& spec) : form_(form), found_(spec, form.overlaps) {}

  void decode(std::span<const Tensor> outputs, Size input, Scene& scene) override {
    expectOutputs(hasTable(outputs), outputs);
    Table table(outputs[0], form_.fieldsFirst, scratch_);
    const AnchorGrid grid = AnchorGrid::matching(input, table.anchors);
    expectOutputs(table.fields > form_.firstClass() + form_.trailingFields &&
                      (form_.units != Units::Cells || !grid.empty()),
                  outputs);
    table.fields -= form_.trailingFields;  // Such tables have their fields first.
    boundScores(table);
    for (std::size_t anchor = 0; anchor < table.anchors; ++anchor) {
      if (!(bounds_[anchor] >= found_.floor())) continue;
      float best = 0;
      std::size_t bestField = form_.firstClass();
      for (std::size_t field = bestField; field < table.fields; ++field) {
        if (table.at(anchor, field) > best) {
          best = table.at(anchor, field);
          bestField = field;
        }
      }
      found_.add(boxOf(table, anchor, input, grid),
                 static_cast<int>(bestField - form_.firstClass()),
                 form_.objectness ? best * bounds_[anchor] : best);
    }
    found_.moveInto(scene);
  }

 private:
  /// Finds, in the order of memory, a score that each anchor cannot exceed. Few anchors pass it.
  void boundScores(const Table& table) {
    bounds_.assign(table.anchors, 0);
    if (form_.objectness) {
      for (std::size_t i = 0; i < table.anchors; ++i) bounds_[i] = table.at(i, kBoxFields);
    } else if (table.fieldsFirst) {
      for (std::size_t field = kBoxFields; field < table.fields; ++field) {
        const float* scores = table.values.data() + field * table.anchors;
        for (std::size_t i = 0; i < table.anchors; ++i)
          bounds_[i] = std::max(bounds_[i], scores[i]);
      }
    } else {
      for (std::size_t i = 0; i < table.anchors; ++i) {
        for (std::size_t field = kBoxFields; field < table.fields; ++field) {
          bounds_[i] = std::max(bounds_[i], table.at(i, field));
        }
      }
    }
  }

  Box boxOf(const Table& table, std::size_t anchor, Size input, const AnchorGrid& grid) const {
    const Point center{table.at(anchor, 0), table.at(anchor, 1)};
    const float width = table.at(anchor, 2);
    const float height = table.at(anchor, 3);
    if (form_.units == Units::Pixels) return boxAround(center, width, height);
    if (form_.units == Units::Fractions) return inPixels(boxAround(center, width, height), input);
    const AnchorGrid::Cell cell = grid.cell(anchor);
    return boxAround({(center.x + cell.column) * cell.stride, (center.y + cell.row) * cell.stride},
                     std::exp(width) * cell.stride, std::exp(height) * cell.stride);
  }

  Form form_;
  Detections found_;
  std::vector<float> scratch_;
  std::vector<float> bounds_;
};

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
  const bool fractions = largest > 0 && largest < kLargestFraction;
  return {.fields = static_cast<int>(table.fields),
          .anchors = table.anchors,
          .onGrid = !grid.empty(),
          .units = fractions ? Units::Fractions : Units::Pixels,
          .mayBeCells = !grid.empty() && largest < kLargestCellValue &&
                        !(fractions && drift(table, grid) > kLeastFractionDrift)};
}

bool isOneTable(const Evidence& evidence) {
  return evidence.outputs.size() == 1 && hasTable(evidence.outputs);
}

/// Whether the count of classes is the described one or, without a description, COCO's.
bool expected(const Evidence& evidence, int classes) {
  return classes == (evidence.classCount > 0 ? evidence.classCount : kCocoClasses);
}

}  // namespace

Fit fitYoloV8(const Evidence& evidence) {
  if (!isOneTable(evidence)) return {};
  const Reading first = read(evidence, true);
  const Reading last = read(evidence, false);
  const auto named = [&](const Reading& reading) {
    return evidence.classCount > 0 && reading.fields == kBoxFields + evidence.classCount;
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
  return Fit::of<DenseDecoder>(likely, classes,
                               Form{.fieldsFirst = fieldsFirst, .units = reading.units});
}

Fit fitYoloV8Seg(const Evidence& evidence) {
  if (evidence.outputs.size() != 2 || !hasTable(evidence.outputs)) return {};
  const Shape& prototypes = evidence.outputs[1].info.shape;
  const Reading reading = read(evidence, true);
  if (prototypes.size() != 4 || !reading.onGrid) return {};
  const int coefficients =
      static_cast<int>(prototypes[prototypes[1] == evidence.input.height / 4 ? 3 : 1]);
  const int classes = reading.fields - kBoxFields - coefficients;
  if (classes < 1) return {};
  return Fit::of<DenseDecoder>(true, classes,
                               Form{.fieldsFirst = true,
                                    .units = reading.units,
                                    .trailingFields = static_cast<std::size_t>(coefficients)});
}

Fit fitYoloV8Pose(const Evidence& evidence) {
  if (!isOneTable(evidence)) return {};
  const Reading reading = read(evidence, true);
  const int classes = std::max(evidence.classCount, 1);
  const int keypointFields = reading.fields - kBoxFields - classes;
  if (!reading.onGrid || keypointFields < 2 || (keypointFields % 3 != 0 && keypointFields % 2 != 0))
    return {};
  return Fit::of<DenseDecoder>(reading.fields == kCocoPoseFields && classes == 1, classes,
                               Form{.fieldsFirst = true,
                                    .units = reading.units,
                                    .trailingFields = static_cast<std::size_t>(keypointFields)});
}

Fit fitYoloV5(const Evidence& evidence) {
  // Older exports give the three raw heads after the decoded tensor.
  constexpr std::size_t kWithHeads = 4;
  if (!isOneTable(evidence) &&
      !(evidence.outputs.size() == kWithHeads && hasTable(evidence.outputs))) {
    return {};
  }
  const Reading reading = read(evidence, false);
  const int classes = reading.fields - kBoxFields - 1;
  if (classes < 1 || reading.anchors % 3 != 0) return {};
  if (AnchorGrid::matching(evidence.input, reading.anchors / 3).empty()) return {};
  return Fit::of<DenseDecoder>(true, classes, Form{.objectness = true, .units = reading.units});
}

Fit fitYoloX(const Evidence& evidence) {
  if (!isOneTable(evidence)) return {};
  const Reading reading = read(evidence, false);
  const int classes = reading.fields - kBoxFields - 1;
  if (classes < 1 || !reading.onGrid) return {};
  const bool likely =
      expected(evidence, classes) || (reading.mayBeCells && !expected(evidence, classes + 1));
  return Fit::of<DenseDecoder>(
      likely, classes,
      Form{.objectness = true, .units = reading.mayBeCells ? Units::Cells : reading.units});
}

Fit fitUltralyticsRtDetr(const Evidence& evidence) {
  if (!isOneTable(evidence)) return {};
  const Reading reading = read(evidence, false);
  constexpr std::size_t kMaxQueries = 1000;
  if (reading.fields == 0 || reading.onGrid || reading.anchors > kMaxQueries ||
      reading.units != Units::Fractions) {
    return {};
  }
  const int classes = reading.fields - kBoxFields;
  return Fit::of<DenseDecoder>(expected(evidence, classes), classes,
                               Form{.units = Units::Fractions, .overlaps = Overlaps::Keep});
}

}  // namespace vidette

#include "decoders/heads.hpp"

#include <array>
#include <optional>

#include "core/rect.hpp"
#include "decoders/activations.hpp"
#include "decoders/detections.hpp"

namespace vidette {
namespace {

constexpr std::size_t kHeads = 3;
constexpr std::size_t kAnchorsInCell = 3;
constexpr std::size_t kFirstClass = 5;

using Anchors = std::array<float, kHeads * kAnchorsInCell * 2>;

constexpr Anchors kV5Anchors{10, 13, 16,  30,  33, 23,  30,  61,  62,
                             45, 59, 119, 116, 90, 156, 198, 373, 326};
constexpr Anchors kV7Anchors{12, 16, 19,  36,  40,  28,  36,  75,  76,
                             55, 72, 146, 142, 110, 192, 243, 459, 401};

/// Where the values of one output are.
struct Head {
  std::size_t level;  ///< The stride is 8 times 2 to this.
  std::size_t columns;
  std::size_t cells;
  std::size_t fields;
  std::size_t anchorStep;
  std::size_t cellStep;
  std::size_t fieldStep;
};

std::optional<Head> headOf(const Tensor& tensor, Size input) {
  const Shape& shape = tensor.info.shape;
  for (std::size_t level = 0; level < kHeads; ++level) {
    const std::int64_t columns = input.width >> (3 + level);
    const std::int64_t rows = input.height >> (3 + level);
    const auto cells = static_cast<std::size_t>(columns * rows);
    const std::size_t fields = cells > 0 ? tensor.info.elementCount() / cells / kAnchorsInCell : 0;
    if (fields <= kFirstClass) continue;
    const auto width = static_cast<std::int64_t>(fields);
    const auto head = [&](std::size_t anchorStep, std::size_t cellStep, std::size_t fieldStep) {
      return Head{level,    static_cast<std::size_t>(columns), cells, fields, anchorStep, cellStep,
                  fieldStep};
    };
    if (shape == Shape{1, 3, rows, columns, width}) return head(cells * fields, fields, 1);
    if (shape == Shape{1, rows, columns, 3 * width}) return head(fields, 3 * fields, 1);
    if (shape == Shape{1, 3 * width, rows, columns}) return head(cells * fields, 1, cells);
  }
  return std::nullopt;
}

struct Form {
  Anchors anchors;
  bool logits;  ///< Some exports keep the sigmoid.
};

class HeadDecoder final : public Decoder {
 public:
  HeadDecoder(const Form& form, const DecoderSpec& spec)
      : form_(form), found_(spec, Overlaps::Suppress) {}

  void decode(std::span<const Tensor> outputs, Size input, Scene& scene) override {
    for (const Tensor& output : outputs) {
      const std::optional<Head> head = headOf(output, input);
      expectOutputs(head.has_value(), outputs);
      if (head) decodeHead(*head, realValues(output, scratch_));
    }
    found_.moveInto(scene);
  }

 private:
  void decodeHead(const Head& head, std::span<const float> values) {
    const float floor = form_.logits ? logitFloor(found_.floor()) : found_.floor();
    const auto stride = static_cast<float>(8 << head.level);
    for (std::size_t anchor = 0; anchor < kAnchorsInCell; ++anchor) {
      const float* size = &form_.anchors[2 * (head.level * kAnchorsInCell + anchor)];
      for (std::size_t cell = 0; cell < head.cells; ++cell) {
        const float* first = &values[anchor * head.anchorStep + cell * head.cellStep];
        const auto raw = [&](std::size_t field) { return first[field * head.fieldStep]; };
        if (!(raw(4) >= floor)) continue;
        std::size_t best = kFirstClass;
        for (std::size_t field = best; field < head.fields; ++field)
          best = raw(field) > raw(best) ? field : best;
        const auto at = [&](std::size_t field) {
          return form_.logits ? sigmoid(raw(field)) : raw(field);
        };
        const std::size_t row = cell / head.columns;
        const Point center{(2 * at(0) - 0.5F + static_cast<float>(cell % head.columns)) * stride,
                           (2 * at(1) - 0.5F + static_cast<float>(row)) * stride};
        found_.add(boxAround(center, 4 * at(2) * at(2) * size[0], 4 * at(3) * at(3) * size[1]),
                   static_cast<int>(best - kFirstClass), at(4) * at(best));
      }
    }
  }

  Form form_;
  Detections found_;
  std::vector<float> scratch_;
};

Fit fitHeads(const Evidence& evidence, const Anchors& usual) {
  if (evidence.outputs.size() != kHeads) return {};
  Form form{usual, false};
  if (evidence.anchors.size() == usual.size())
    std::ranges::copy(evidence.anchors, form.anchors.begin());
  std::size_t fields = 0;
  std::vector<float> scratch;
  for (const Tensor& output : evidence.outputs) {
    const std::optional<Head> head = headOf(output, evidence.input);
    if (!head || (fields != 0 && head->fields != fields)) return {};
    fields = head->fields;
    form.logits = form.logits || std::ranges::min(realValues(output, scratch)) < 0;
  }
  return Fit::of<HeadDecoder>(false, static_cast<int>(fields - kFirstClass), form);
}

}  // namespace

Fit fitYoloV5Heads(const Evidence& evidence) {
  return fitHeads(evidence, kV5Anchors);
}

Fit fitYoloV7Heads(const Evidence& evidence) {
  return fitHeads(evidence, kV7Anchors);
}

}  // namespace vidette

#include "decoders/families/heads.hpp"

#include <array>
#include <optional>

#include "core/rect.hpp"
#include "decoders/common/activations.hpp"
#include "decoders/common/detections.hpp"
#include "decoders/common/shapes.hpp"

namespace vidette {
namespace {

constexpr std::size_t kHeadCount = 3;
constexpr std::size_t kAnchorsInCell = 3;
constexpr std::size_t kFirstClass = 5;

using Anchors = std::array<float, kHeadCount * kAnchorsInCell * 2>;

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
  for (std::size_t level = 0; level < kHeadCount; ++level) {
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

struct HeadsForm {
  Anchors anchors;
  bool exponential = false;  ///< YOLOv3's sizes, which have no upper bound.
  bool logits = false;       ///< Some exports keep the sigmoid.
  std::array<Head, kHeadCount> heads{};
};

void decodeHead(const HeadsForm& form, const Head& head, std::span<const float> values,
                Detections& found) {
  const float floor = form.logits ? logitFloor(found.floor()) : found.floor();
  const auto stride = static_cast<float>(8 << head.level);
  for (std::size_t anchor = 0; anchor < kAnchorsInCell; ++anchor) {
    const float* size = &form.anchors[2 * (head.level * kAnchorsInCell + anchor)];
    for (std::size_t cell = 0; cell < head.cells; ++cell) {
      const float* first = &values[anchor * head.anchorStep + cell * head.cellStep];
      const auto raw = [&](std::size_t field) { return first[field * head.fieldStep]; };
      if (!(raw(4) >= floor)) continue;
      std::size_t best = kFirstClass;
      for (std::size_t field = best; field < head.fields; ++field)
        best = raw(field) > raw(best) ? field : best;
      const auto at = [&](std::size_t field) {
        return form.logits ? sigmoid(raw(field)) : raw(field);
      };
      const auto place = [&](std::size_t field, std::size_t index) {
        return ((form.exponential ? at(field) : 2 * at(field) - 0.5F) + static_cast<float>(index)) *
               stride;
      };
      const auto side = [&](std::size_t field) {
        return size[field - 2] *
               (form.exponential ? std::exp(raw(field)) : 4 * at(field) * at(field));
      };
      found.add(boxAround({place(0, cell % head.columns), place(1, cell / head.columns)}, side(2),
                          side(3)),
                static_cast<int>(best - kFirstClass), at(4) * at(best));
    }
  }
}

FamilyMatch matchHeads(const Evidence& evidence, HeadsForm form) {
  if (evidence.outputs.size() != kHeadCount) return {};
  if (evidence.hints.anchors.size() == form.anchors.size())
    std::ranges::copy(evidence.hints.anchors, form.anchors.begin());
  for (std::size_t i = 0; i < kHeadCount; ++i) {
    const std::optional<Head> head = headOf(evidence.outputs[i], evidence.input);
    if (!head || (i > 0 && head->fields != form.heads[0].fields)) return {};
    form.heads[i] = *head;
    form.logits = form.logits || evidence.range(i).first < 0;
  }
  return {FamilyMatch::Level::Possible, static_cast<int>(form.heads[0].fields - kFirstClass),
          [form](const Decoding& run) {
            Detections found(run, Overlaps::Suppress);
            for (std::size_t i = 0; i < kHeadCount; ++i)
              decodeHead(form, form.heads[i], run.values(i), found);
            found.finish();
          }};
}

constexpr float kV2Stride = 32;
/// In cells.
constexpr auto kV2Anchors = std::to_array<Point>(
    {{1.08F, 1.19F}, {3.42F, 4.41F}, {6.63F, 11.38F}, {9.42F, 5.11F}, {16.62F, 10.52F}});

void decodeRegions(const Planes& layout, const Decoding& run) {
  const Planes planes = layout.with(run.values(0));
  const int fields = planes.channels / static_cast<int>(kV2Anchors.size());
  Detections found(run, Overlaps::Suppress);
  std::vector<float> logits(fields - kFirstClass);
  std::vector<float>& probabilities = run.scratch();
  for (int y = 0; y < planes.size.height; ++y) {
    for (int x = 0; x < planes.size.width; ++x) {
      for (int anchor = 0; anchor < std::ssize(kV2Anchors); ++anchor) {
        const auto at = [&](std::size_t field) {
          return planes.at(x, y, anchor * fields + static_cast<int>(field));
        };
        const float objectness = sigmoid(at(4));
        if (!(objectness >= found.floor())) continue;
        for (std::size_t i = 0; i < logits.size(); ++i) logits[i] = at(kFirstClass + i);
        softmax(logits, probabilities);
        const auto best = std::ranges::max_element(probabilities);
        found.add(boxAround({(static_cast<float>(x) + sigmoid(at(0))) * kV2Stride,
                             (static_cast<float>(y) + sigmoid(at(1))) * kV2Stride},
                            std::exp(at(2)) * kV2Anchors[anchor].x * kV2Stride,
                            std::exp(at(3)) * kV2Anchors[anchor].y * kV2Stride),
                  static_cast<int>(best - probabilities.begin()), objectness * *best);
      }
    }
  }
  found.finish();
}

}  // namespace

FamilyMatch matchYoloV3Heads(const Evidence& evidence) {
  return matchHeads(evidence, {.anchors = kV5Anchors, .exponential = true, .logits = true});
}

FamilyMatch matchYoloV5Heads(const Evidence& evidence) {
  return matchHeads(evidence, {kV5Anchors});
}

FamilyMatch matchYoloV7Heads(const Evidence& evidence) {
  return matchHeads(evidence, {kV7Anchors});
}

FamilyMatch matchTinyYoloV2(const Evidence& evidence) {
  const Size grid{evidence.input.width / 32, evidence.input.height / 32};
  const auto cells = static_cast<std::size_t>(grid.width) * grid.height;
  if (evidence.outputs.size() != 1 || cells == 0) return {};
  const std::size_t count = evidence.outputs[0].info.elementCount();
  const std::size_t channels = count / cells;
  const std::size_t fields = channels / kV2Anchors.size();
  if (fields <= kFirstClass || fields * kV2Anchors.size() * cells != count) return {};
  // Any other shape has the channels last.
  const bool first = matches(evidence.outputs[0],
                             {1, static_cast<std::int64_t>(channels), grid.height, grid.width});
  const Planes planes{grid, static_cast<int>(channels), first ? 1 : channels, first ? cells : 1};
  FamilyMatch match{FamilyMatch::Level::Possible, static_cast<int>(fields - kFirstClass),
                    std::bind_front(decodeRegions, planes)};
  if (match.classCount == 20) match.labels = Labels::voc(false);
  return match;
}

}  // namespace vidette

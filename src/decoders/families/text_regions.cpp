#include "decoders/families/text_regions.hpp"

#include "core/mapping.hpp"
#include "decoders/common/blobs.hpp"
#include "decoders/common/detections.hpp"
#include "decoders/common/shapes.hpp"

namespace vidette {
namespace {

void addGrown(Detections& found, const TurnedBox& rectangle, float margin, Point stride,
              float score) {
  const Point center = rectangle.box.center();
  found.add(boxAround({center.x * stride.x, center.y * stride.y},
                      (rectangle.box.width + 2 * margin) * stride.x,
                      (rectangle.box.height + 2 * margin) * stride.y),
            0, score, 0, rectangle.angle);
}

// The figures are PaddleOCR's defaults.
void decodeDbNet(const Planes& layout, const Decoding& run) {
  constexpr float kText = 0.3F;
  constexpr float kLeastSide = 3;
  constexpr float kUnclipRatio = 1.5F;
  const Planes map = layout.with(run.values(0));
  std::vector<std::uint8_t> marks(map.cells());
  std::ranges::transform(map.values, marks.begin(), [](float value) { return value > kText; });
  Detections found(run, Overlaps::Keep);
  forEachBlob(marks, map.size, true, [&](std::span<const Cell> cells) {
    const TurnedBox core = leastRectangle(cells);
    if (std::min(core.box.width, core.box.height) < kLeastSide) return;
    float sum = 0;
    for (const Cell& cell : cells) sum += map.at(cell.x, cell.y, 0);
    addGrown(found, core, kUnclipRatio * core.box.area() / (2 * (core.box.width + core.box.height)),
             map.strideOn(run.input), sum / static_cast<float>(cells.size()));
  });
  found.finish();
}

void decodeCraft(const Planes& layout, const Decoding& run) {
  constexpr std::size_t kLeastCells = 10;
  const Planes maps = layout.with(run.values(0));
  const TextThresholds limits = run.spec.text;
  std::vector<std::uint8_t> marks(maps.cells());
  for (std::size_t i = 0; i < marks.size(); ++i)
    marks[i] = maps.at(i, 0) > limits.low || (maps.channels > 1 && maps.at(i, 1) > limits.link);
  Detections found(run, Overlaps::Suppress);
  forEachBlob(marks, maps.size, false, [&](std::span<const Cell> cells) {
    std::vector<Cell> letters;
    float peak = 0;
    for (const Cell& cell : cells) {
      peak = std::max(peak, maps.at(cell.x, cell.y, 0));
      if (maps.at(cell.x, cell.y, 0) > limits.low) letters.push_back(cell);
    }
    if (cells.size() < kLeastCells || peak < limits.peak || letters.empty()) return;
    const auto [left, right] = std::ranges::minmax(cells, {}, &Cell::x);
    const auto [top, bottom] = std::ranges::minmax(cells, {}, &Cell::y);
    const auto longest = static_cast<float>(std::max(right.x - left.x, bottom.y - top.y) + 1);
    TurnedBox word = leastRectangle(letters);
    // A square's angle says nothing.
    if (std::abs(word.box.width - word.box.height) <=
        0.1F * std::min(word.box.width, word.box.height))
      word = {boundsOf(cornersOf(word.box, word.angle))};
    addGrown(found, word, std::floor(2 * std::sqrt(static_cast<float>(cells.size()) / longest)),
             maps.strideOn(run.input), peak);
  });
  found.finish();
}

void decodeEast(const std::vector<std::size_t>& outputs, const Planes& layout,
                const Decoding& run) {
  const std::span<const float> scores = run.values(outputs[0]);
  const Planes geometry = layout.with(run.values(outputs[1]));
  const Point stride = geometry.strideOn(run.input);
  Detections found(run, Overlaps::Suppress);
  for (std::size_t cell = 0; cell < scores.size(); ++cell) {
    if (!(scores[cell] >= found.floor())) continue;
    const std::size_t row = cell / geometry.size.width;
    const Point place{static_cast<float>(cell % geometry.size.width) * stride.x,
                      static_cast<float>(row) * stride.y};
    const float top = geometry.at(cell, 0);
    const float left = geometry.at(cell, 3);
    const Box box{place.x - left, place.y - top, left + geometry.at(cell, 1),
                  top + geometry.at(cell, 2)};
    const float angle = -geometry.at(cell, 4);  // EAST's runs anticlockwise.
    found.add(boxAround(Mapping::rotation(angle, place)(box.center()), box.width, box.height), 0,
              scores[cell], 0, angle);
  }
  found.finish();
}

FamilyMatch textMatch(FamilyMatch::Level level, std::function<void(const Decoding&)> decode) {
  return {level, 1, std::move(decode), Labels::listed("text")};
}

}  // namespace

FamilyMatch matchDbNet(const Evidence& evidence) {
  const auto map = evidence.outputs.size() == 1 ? Planes::like(evidence.outputs[0], evidence.input)
                                                : std::nullopt;
  if (!map || map->channels != 1 || map->size != evidence.input) return {};
  const bool paddle = evidence.outputs[0].info.name.starts_with("sigmoid_0.tmp");
  return textMatch(FamilyMatch::certainIf(paddle), std::bind_front(decodeDbNet, *map));
}

FamilyMatch matchCraft(const Evidence& evidence) {
  // EasyOCR's export has its features as a second output.
  if (evidence.outputs.empty() || evidence.outputs.size() > 2) return {};
  const auto maps = Planes::like(evidence.outputs[0], evidence.input);
  if (!maps || maps->channels > 5 || evidence.outputs[0].info.shape.size() != 4) return {};
  const bool usual = maps->channels == 2 && maps->strideOn(evidence.input) == Point{2, 2};
  if (!usual && !evidence.hints.named) return {};
  return textMatch(FamilyMatch::Level::Possible, std::bind_front(decodeCraft, *maps));
}

FamilyMatch matchEast(const Evidence& evidence) {
  for (const Layout layout : {Layout::Nhwc, Layout::Nchw}) {
    const auto found = findOutputs(evidence.outputs, {pictureShape(layout, 1, {kAny, kAny}, 1),
                                                      pictureShape(layout, 1, {kAny, kAny}, 5)});
    if (found.empty()) continue;
    const auto scores = Planes::of(evidence.outputs[found[0]], layout);
    const auto geometry = Planes::of(evidence.outputs[found[1]], layout);
    if (scores && geometry && scores->size == geometry->size)
      return textMatch(FamilyMatch::Level::Likely, std::bind_front(decodeEast, found, *geometry));
  }
  return {};
}

}  // namespace vidette

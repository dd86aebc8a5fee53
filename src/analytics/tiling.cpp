#include "analytics/tiling.hpp"

#include <array>
#include <cmath>
#include <tuple>
#include <utility>

#include "util/fail.hpp"

namespace vidette {
namespace {

constexpr double kOverlap = 0.2;
constexpr std::size_t kMaxTiles = 1024;
constexpr float kSameOverlap = 0.5F;
constexpr float kPieceShare = 0.6F;

/// Starts and lengths along one side. They are even, so that chroma lines up.
std::vector<std::pair<int, int>> spansAlong(int length, int tile) {
  if (length <= tile * (1 + kOverlap)) return {{0, length}};
  const int steps = static_cast<int>(std::ceil((length - tile) / (tile * (1 - kOverlap))));
  std::vector<std::pair<int, int>> spans;
  for (int i = 0; i <= steps; ++i) {
    const int start = i * (length - tile) / steps / 2 * 2;
    spans.emplace_back(start, i == steps ? length - start : tile);
  }
  return spans;
}

struct Sighting {
  Object object;
  Box view;
  bool cut;  ///< By an edge of its tile that is not the frame's.
  bool weak;
  bool joined = false;
};

bool isCut(const Box& box, const Box& view, const Box& frame) {
  const float rim = 0.015F * std::max(view.width, view.height);
  return (view.x > 0 && box.x < view.x + rim) || (view.y > 0 && box.y < view.y + rim) ||
         (view.right() < frame.right() && box.right() > view.right() - rim) ||
         (view.bottom() < frame.bottom() && box.bottom() > view.bottom() - rim);
}

Box around(const Box& a, const Box& b) {
  return boundsOf(std::array<Point, 4>{
      {{a.x, a.y}, {b.x, b.y}, {a.right(), a.bottom()}, {b.right(), b.bottom()}}});
}

/// True if `next` is the same object as `kept`, which then holds both.
bool takeIn(Sighting& kept, const Sighting& next) {
  const Box& box = next.object.box;
  if ((kept.view == next.view && !kept.joined) || kept.object.classId != next.object.classId ||
      kept.object.label != next.object.label)
    return false;
  // Two pieces belong together if they agree where both tiles could see.
  const bool joins =
      kept.cut && next.cut &&
      iou(intersection(kept.object.box, next.view), intersection(box, kept.view)) > kSameOverlap;
  if (joins && kept.weak == next.weak) {
    kept.object.box = around(kept.object.box, box);
    kept.view = around(kept.view, next.view);
    kept.joined = true;
  }
  return joins || iou(kept.object.box, box) > kSameOverlap ||
         (next.cut && shareIn(box, kept.object.box) > kPieceShare);
}

std::vector<Sighting> withoutDoubles(std::vector<Sighting> all) {
  std::vector<Sighting> kept;
  for (Sighting& next : all) {
    if (std::ranges::none_of(kept, [&](Sighting& earlier) { return takeIn(earlier, next); }))
      kept.push_back(std::move(next));
  }
  return kept;
}

}  // namespace

std::vector<Rect> viewsOf(Size frame, Size tile) {
  std::vector<Rect> views{Rect::of(frame)};
  const auto rows = spansAlong(frame.height, tile.height);
  const auto columns = spansAlong(frame.width, tile.width);
  const std::size_t count = rows.size() * columns.size();
  if (count > kMaxTiles)
    fail("the frame would have ", count, " tiles; the limit is ", kMaxTiles,
         ". Set a larger tile size.");
  for (std::size_t i = 0; count > 1 && i < count; ++i) {
    const auto [y, height] = rows[i / columns.size()];
    const auto [x, width] = columns[i % columns.size()];
    views.push_back({x, y, width, height});
  }
  return views;
}

Scene mergeViews(std::span<Scene> scenes, const std::vector<Rect>& views) {
  std::vector<Sighting> all;
  for (std::size_t i = 0; i < scenes.size(); ++i) {
    for (const bool weak : {false, true}) {
      for (Object& object : std::exchange(weak ? scenes[i].candidates : scenes[i].objects, {})) {
        const bool cut = isCut(object.box, views[i].box(), views[0].box());
        all.push_back({std::move(object), views[i].box(), cut, weak});
      }
    }
  }
  std::ranges::stable_sort(all, {}, [](const Sighting& one) {
    return std::tuple(one.weak, one.cut, -one.object.confidence);
  });
  // Pieces that have grown may now meet.
  std::vector<Sighting> kept = withoutDoubles(withoutDoubles(std::move(all)));
  std::ranges::stable_sort(kept, std::greater{},
                           [](const Sighting& one) { return one.object.confidence; });
  Scene scene = std::move(scenes[0]);
  for (Sighting& one : kept)
    (one.weak ? scene.candidates : scene.objects).push_back(std::move(one.object));
  return scene;
}

}  // namespace vidette

#include "decoders/common/blobs.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/mapping.hpp"

namespace vidette {
namespace {

/// Andrew's monotone chain, over the two ends of each row.
std::vector<Point> hullOf(std::span<const Cell> cells) {
  const auto [top, bottom] = std::ranges::minmax(cells, {}, &Cell::y);
  std::vector<std::pair<int, int>> ends(bottom.y - top.y + 1, {INT32_MAX, -1});
  for (const Cell& cell : cells) {
    auto& [left, right] = ends[cell.y - top.y];
    left = std::min(left, cell.x);
    right = std::max(right, cell.x);
  }
  std::vector<Point> sorted;
  for (int row = 0; row < std::ssize(ends); ++row) {
    if (ends[row].second < 0) continue;
    for (const int x : {ends[row].first, ends[row].second})
      sorted.push_back({static_cast<float>(x) + 0.5F, static_cast<float>(top.y + row) + 0.5F});
  }
  const auto turnsOutward = [](Point a, Point b, Point c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x) > 0;
  };
  std::vector<Point> hull;
  for (int side = 0; side < 2; ++side, std::ranges::reverse(sorted)) {
    const std::size_t start = hull.size();
    for (const Point& point : sorted) {
      while (hull.size() >= start + 2 && !turnsOutward(hull[hull.size() - 2], hull.back(), point))
        hull.pop_back();
      hull.push_back(point);
    }
    hull.pop_back();
  }
  return hull;
}

}  // namespace

void forEachBlob(std::vector<std::uint8_t>& marks, Size size, bool diagonal,
                 const std::function<void(std::span<const Cell>)>& visit) {
  std::vector<Cell> cells;
  const auto take = [&](int x, int y) {
    if (x < 0 || y < 0 || x >= size.width || y >= size.height) return;
    if (std::exchange(marks[static_cast<std::size_t>(y) * size.width + x], 0) != 0)
      cells.push_back({x, y});
  };
  for (auto seed = marks.begin(); (seed = std::find(seed, marks.end(), 1)) != marks.end();
       cells.clear()) {
    take(static_cast<int>((seed - marks.begin()) % size.width),
         static_cast<int>((seed - marks.begin()) / size.width));
    for (std::size_t i = 0; i < cells.size(); ++i) {  // It grows on the way.
      const Cell cell = cells[i];
      for (int dy = -1; dy <= 1; ++dy) {
        for (int dx = -1; dx <= 1; ++dx) {
          if (diagonal || dx * dy == 0) take(cell.x + dx, cell.y + dy);
        }
      }
    }
    visit(cells);
  }
}

TurnedBox leastRectangle(std::span<const Cell> cells) {
  const std::vector<Point> hull = hullOf(cells);
  TurnedBox best{boundsOf(hull)};
  std::vector<Point> turned(hull.size());
  // One of its sides lies on an edge of the hull.
  for (std::size_t i = 0; i < hull.size(); ++i) {
    const Point& next = hull[(i + 1) % hull.size()];
    const double angle = std::remainder(
        std::atan2(double{next.y} - hull[i].y, double{next.x} - hull[i].x), std::numbers::pi / 2);
    const Mapping straighten = Mapping::rotation(-angle, {});
    std::ranges::transform(hull, turned.begin(), [&](Point point) { return straighten(point); });
    const Box box = boundsOf(turned);
    if (box.area() < best.box.area())
      best = {boxAround(straighten.inverse()(box.center()), box.width, box.height),
              static_cast<float>(angle)};
  }
  return best;
}

}  // namespace vidette

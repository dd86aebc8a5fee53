#pragma once

#include <cmath>
#include <span>
#include <string>

#include "core/mapping.hpp"

namespace vidette {

/// From a grid's columns and rows to the pixels of its frame.
template <typename T>
Mapping toFrame(const Grid<T>& grid) {
  return {grid.right.x, grid.down.x, grid.origin.x, grid.right.y, grid.down.y, grid.origin.y};
}

template <typename T>
void layGrid(Grid<T>& grid, const Mapping& place) {
  const auto point = [](double x, double y) {
    return Point{static_cast<float>(x), static_cast<float>(y)};
  };
  grid.origin = point(place.x0, place.y0);
  grid.right = point(place.xx, place.yx);
  grid.down = point(place.xy, place.yy);
}

/// A grid that spans a box.
template <typename T>
Grid<T> gridOver(const Box& box, Size size, std::vector<T> values) {
  Grid<T> grid{.size = size, .values = std::make_shared<const std::vector<T>>(std::move(values))};
  layGrid(grid, Mapping::between(Rect::of(size).box(), box));
  return grid;
}

template <typename T>
Box boundsOf(const Grid<T>& grid) {
  return toFrame(grid)(Rect::of(grid.size).box());
}

/// Drops the rows and columns that lie outside a box.
template <typename T>
void cropGrid(Grid<T>& grid, const Box& visible) {
  const Rect kept = intersection(covering(toFrame(grid).inverse()(visible)), Rect::of(grid.size));
  if (kept.size() == grid.size) return;
  if (kept.empty()) {
    grid = {};
    return;
  }
  std::vector<T> values;
  for (std::ptrdiff_t row = kept.y; row < kept.bottom(); ++row) {
    const auto first = grid.values->begin() + row * grid.size.width + kept.x;
    values.insert(values.end(), first, first + kept.width);
  }
  layGrid(grid, Mapping::translation(kept.x, kept.y).then(toFrame(grid)));
  grid.size = kept.size();
  grid.values = std::make_shared<const std::vector<T>>(std::move(values));
}

/// Reads a grid at the centres of its frame's pixels.
template <typename T>
class GridSampler {
 public:
  explicit GridSampler(const Grid<T>& grid)
      : values_(grid.values->data()), size_(grid.size), toCells_(toFrame(grid).inverse()) {}

  /// Calls `take(i, value)` for those of `count` pixels from (x, y) rightwards that have a cell.
  template <typename Take>
  void nearest(int x, int y, int count, const Take& take) const {
    walk(x, y, count, [&](int i, float column, float row) {
      take(i, at(static_cast<int>(column), static_cast<int>(row)));
    });
  }

  /// The same, interpolating between the cells' centres.
  template <typename Take>
  void smooth(int x, int y, int count, const Take& take) const {
    walk(x, y, count, [&](int i, float column, float row) {
      const float u = std::max(column - 0.5F, 0.0F);
      const float v = std::max(row - 0.5F, 0.0F);
      const int left = static_cast<int>(u);
      const int top = static_cast<int>(v);
      const int right = std::min(left + 1, size_.width - 1);
      const auto across = [&](int line) {
        return at(left, line) + (at(right, line) - at(left, line)) * (u - static_cast<float>(left));
      };
      const float upper = across(top);
      const float lower = across(std::min(top + 1, size_.height - 1));
      take(i, upper + (lower - upper) * (v - static_cast<float>(top)));
    });
  }

 private:
  T at(int column, std::ptrdiff_t row) const { return values_[row * size_.width + column]; }

  template <typename Visit>
  void walk(int x, int y, int count, const Visit& visit) const {
    const Point start = toCells_(Point{static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F});
    const Point step{static_cast<float>(toCells_.xx), static_cast<float>(toCells_.yx)};
    const Box whole = Rect::of(size_).box();
    for (int i = 0; i < count; ++i) {
      const float column = start.x + step.x * static_cast<float>(i);
      const float row = start.y + step.y * static_cast<float>(i);
      if (column >= 0 && row >= 0 && column < whole.width && row < whole.height)
        visit(i, column, row);
    }
  }

  const T* values_;
  Size size_;
  Mapping toCells_;
};

/// One byte for each pixel of a rectangle of a frame.
struct Bitmap {
  Rect rect{};
  std::vector<std::uint8_t> pixels{};
};

/// 1 where an object's mask is, else 0. It costs what the box's area does.
Bitmap maskPixels(const Object& object, Size frame);
/// 1 where a class, given by its index, is.
Bitmap classPixels(const Segmentation& segmentation, std::size_t index, Size frame);

/// A bitmap in its frame, as the compressed `counts` of COCO's run-length encoding.
std::string runLengths(const Bitmap& bitmap, Size frame);

}  // namespace vidette

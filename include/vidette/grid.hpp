#pragma once

#include <memory>
#include <vector>

#include "vidette/geometry.hpp"

namespace vidette {

/// Values on a grid that lies over a frame, at whatever resolution a model gave them.
/// The corner of the cell (column, row) is at origin + column * right + row * down.
template <typename T>
struct Grid {
  Size size{};  ///< Columns and rows.
  Point origin{};
  Point right{1, 0};
  Point down{0, 1};
  std::shared_ptr<const std::vector<T>> values{};  ///< Row by row. Null for no grid.

  bool empty() const { return !values; }

  bool operator==(const Grid&) const = default;
};

}  // namespace vidette

#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "vidette/geometry.hpp"

namespace vidette {

struct Cell {
  int x = 0;
  int y = 0;
};

struct TurnedBox {
  Box box{};
  float angle = 0;  ///< Within an eighth of a turn either way.
};

/// Calls `visit` with the cells of each connected set of marked ones, and clears the marks.
void forEachBlob(std::vector<std::uint8_t>& marks, Size size, bool diagonal,
                 const std::function<void(std::span<const Cell>)>& visit);

/// The rectangle of least area around the cells' centres. There must be a cell.
TurnedBox leastRectangle(std::span<const Cell> cells);

}  // namespace vidette

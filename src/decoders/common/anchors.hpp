#pragma once

#include <cstddef>
#include <vector>

#include "vidette/geometry.hpp"

namespace vidette {

/// The grids of a detector's feature levels, finest first, each in row-major order.
class AnchorGrid {
 public:
  struct Cell {
    float column;
    float row;
    float stride;
  };

  /// The usual set of strides that gives `cells` cells on this input. Empty if none does.
  static AnchorGrid matching(Size input, std::size_t cells);

  /// Whether such a grid has this many anchors, at one or three for each cell.
  static bool explains(Size input, std::size_t anchors);

  bool empty() const { return levels_.empty(); }
  Cell cell(std::size_t index) const;
  /// The columns and rows of the finest level.
  Size finest() const { return levels_.front().size; }

 private:
  struct Level {
    Size size;
    int stride;
  };

  std::vector<Level> levels_;
};

}  // namespace vidette

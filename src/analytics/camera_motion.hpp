#pragma once

#include <span>

#include "vidette/geometry.hpp"

namespace vidette {

struct Displacement {
  Box expected;
  Box found;
};

/// The offset that most boxes share, which only the camera can have caused. Zero where the boxes
/// are too few, or disagree by as much as they have moved.
Point commonOffset(std::span<const Displacement> displacements);

}  // namespace vidette

#pragma once

#include "decoders/common/head_layout.hpp"
#include "decoders/common/skeletons.hpp"

// Detectors that give a box for each anchor of each cell, relative to that cell.

namespace vidette {

/// The layout must be the head's own for this evidence.
FamilyMatch matchGrid(const Evidence& evidence, const Head& head, const HeadLayout& layout,
                      const Skeleton& skeleton);

}  // namespace vidette

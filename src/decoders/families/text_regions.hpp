#pragma once

#include "decoders/common/family_match.hpp"

// Detectors of words and lines, which give turned boxes.

namespace vidette {

/// PP-OCR's differentiable binarisation: one map of shrunken lines.
Fit fitDbNet(const Evidence& evidence);
/// CRAFT, which EasyOCR uses: a map of characters and a map of the links between them.
Fit fitCraft(const Evidence& evidence);
/// EAST: a score, four distances and an angle at each cell.
Fit fitEast(const Evidence& evidence);

}  // namespace vidette

#pragma once

#include "decoders/common/family_match.hpp"

// Detectors of words and lines, which give turned boxes.

namespace vidette {

/// PP-OCR's differentiable binarisation: one map of shrunken lines.
FamilyMatch matchDbNet(const Evidence& evidence);
/// CRAFT, which EasyOCR uses: a map of characters and a map of the links between them.
FamilyMatch matchCraft(const Evidence& evidence);
/// EAST: a score, four distances and an angle at each cell.
FamilyMatch matchEast(const Evidence& evidence);

}  // namespace vidette

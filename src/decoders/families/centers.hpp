#pragma once

#include "decoders/common/family_match.hpp"

// Detectors with separate maps for the score, the box and the keypoints at each cell.

namespace vidette {

FamilyMatch matchYuNet(const Evidence& evidence);
/// Qualcomm's light face detector.
FamilyMatch matchQfd(const Evidence& evidence);
/// Qualcomm's person and foot detector.
FamilyMatch matchQpd(const Evidence& evidence);

}  // namespace vidette

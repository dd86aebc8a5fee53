#pragma once

#include "decoders/common/family_match.hpp"

// Detectors with separate maps for the score, the box and the keypoints at each cell.

namespace vidette {

Fit fitYuNet(const Evidence& evidence);
/// Qualcomm's light face detector.
Fit fitQfd(const Evidence& evidence);
/// Qualcomm's person and foot detector.
Fit fitQpd(const Evidence& evidence);

}  // namespace vidette

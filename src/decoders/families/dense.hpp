#pragma once

#include "decoders/common/family_match.hpp"

// Detectors with one tensor that holds a centred box and class scores for every anchor.

namespace vidette {

FamilyMatch matchYoloV8(const Evidence& evidence);

FamilyMatch matchYoloV8Seg(const Evidence& evidence);
FamilyMatch matchYoloV8Pose(const Evidence& evidence);
FamilyMatch matchYoloV8Obb(const Evidence& evidence);
FamilyMatch matchYoloV5(const Evidence& evidence);
FamilyMatch matchYoloX(const Evidence& evidence);
FamilyMatch matchUltralyticsRtDetr(const Evidence& evidence);

}  // namespace vidette

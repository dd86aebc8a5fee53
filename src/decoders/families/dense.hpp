#pragma once

#include "decoders/common/family_match.hpp"

// Detectors with one tensor that holds a centred box and class scores for every anchor.

namespace vidette {

Fit fitYoloV8(const Evidence& evidence);

Fit fitYoloV8Seg(const Evidence& evidence);
Fit fitYoloV8Pose(const Evidence& evidence);
Fit fitYoloV8Obb(const Evidence& evidence);
Fit fitYoloV5(const Evidence& evidence);
Fit fitYoloX(const Evidence& evidence);
Fit fitUltralyticsRtDetr(const Evidence& evidence);

}  // namespace vidette

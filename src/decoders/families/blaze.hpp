#pragma once

#include "decoders/common/family_match.hpp"

// MediaPipe's detectors: for each anchor a logit, and a box and keypoints in pixels from it.

namespace vidette {

FamilyMatch matchBlazeFace(const Evidence& evidence);
FamilyMatch matchPalm(const Evidence& evidence);
FamilyMatch matchBlazePoseDetector(const Evidence& evidence);

}  // namespace vidette

#pragma once

#include "decoders/common/family_match.hpp"

// MediaPipe's detectors: for each anchor a logit, and a box and keypoints in pixels from it.

namespace vidette {

Fit fitBlazeFace(const Evidence& evidence);
Fit fitPalm(const Evidence& evidence);
Fit fitBlazePoseDetector(const Evidence& evidence);

}  // namespace vidette

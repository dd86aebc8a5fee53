#pragma once

#include "decoders/common/family_match.hpp"

// Models that give the coordinates of keypoints directly.

namespace vidette {

/// For one person, [1,1,17,3], or for several, [1,6,56].
FamilyMatch matchMoveNet(const Evidence& evidence);
/// MediaPipe's 21 points of a hand.
FamilyMatch matchHandLandmarks(const Evidence& evidence);
/// MediaPipe's mesh of a face.
FamilyMatch matchFaceMesh(const Evidence& evidence);
/// BlazePose's first model, with the 25 points of the upper body.
FamilyMatch matchUpperBodyLandmarks(const Evidence& evidence);
/// Today's BlazePose, with 33 points and a mask.
FamilyMatch matchBodyLandmarks(const Evidence& evidence);

}  // namespace vidette

#pragma once

#include "decoders/common/family_match.hpp"

// Pose models with a heat map for each keypoint.

namespace vidette {

/// HRNet and its kin: one person.
FamilyMatch matchHrNet(const Evidence& evidence);
/// ST's MoveNet for microcontrollers, which ends at the heat maps of 13 keypoints.
FamilyMatch matchMoveNetHeat(const Evidence& evidence);
/// Several people, by following displacements from one keypoint to the next.
FamilyMatch matchPoseNet(const Evidence& evidence);

}  // namespace vidette

#pragma once

#include "decoders/common/family_match.hpp"

// Qualcomm's models of one face.

namespace vidette {

/// An identity, a liveness vector and four attributes, as probabilities or as logits.
FamilyMatch matchQfr(const Evidence& evidence);
FamilyMatch matchQfrLogits(const Evidence& evidence);
/// The coefficients and the pose of a morphable face.
FamilyMatch matchMorphableFace(const Evidence& evidence);

}  // namespace vidette

#pragma once

#include "decoders/common/family_match.hpp"

// Qualcomm's models of one face.

namespace vidette {

/// An identity, a liveness vector and four attributes, as probabilities or as logits.
Fit fitQfr(const Evidence& evidence);
Fit fitQfrLogits(const Evidence& evidence);
/// The coefficients and the pose of a morphable face.
Fit fitMorphableFace(const Evidence& evidence);

}  // namespace vidette

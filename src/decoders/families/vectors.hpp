#pragma once

#include "decoders/common/family_match.hpp"

// Outputs that are passed on as numbers.

namespace vidette {

FamilyMatch matchEmbedding(const Evidence& evidence);
/// The same from a 112x112 face, and from a person twice as high as wide.
FamilyMatch matchFaceEmbedding(const Evidence& evidence);
FamilyMatch matchPersonEmbedding(const Evidence& evidence);

/// Every output as it is.
FamilyMatch matchRaw(const Evidence& evidence);
/// Qualcomm's "tensor": a hand's landmarks as the gesture embedder takes them. For any other
/// outputs it is the same as raw.
FamilyMatch matchGestureInputs(const Evidence& evidence);

}  // namespace vidette

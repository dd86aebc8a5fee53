#pragma once

#include "decoders/common/family_match.hpp"

// Models whose classes are the user's own words.

namespace vidette {

/// For each patch a box, and an embedding whose last number is added to its product with a prompt.
FamilyMatch matchOwlVit(const Evidence& evidence);
/// One embedding of the picture.
FamilyMatch matchSigLip(const Evidence& evidence);

}  // namespace vidette

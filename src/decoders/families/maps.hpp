#pragma once

#include "decoders/common/family_match.hpp"

// Models that give a value for every place in the picture.

namespace vidette {

/// Class scores or class ids, with the channels first or last.
FamilyMatch matchSemantic(const Evidence& evidence);
/// The same at the odd sizes of TensorFlow's DeepLab, such as 257 and 513.
FamilyMatch matchDeepLab(const Evidence& evidence);
FamilyMatch matchDepth(const Evidence& evidence);
/// The picture, or its luma, a whole number of times larger.
FamilyMatch matchEnlargement(const Evidence& evidence);

}  // namespace vidette

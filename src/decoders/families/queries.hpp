#pragma once

#include "decoders/common/family_match.hpp"

// The DETR family before its own post-processing: class logits and a box for each query.

namespace vidette {

/// DETR and YOLOS: a softmax whose last class means "nothing".
FamilyMatch matchDetr(const Evidence& evidence);
/// Deformable and Conditional DETR: a sigmoid for each class.
FamilyMatch matchDeformableDetr(const Evidence& evidence);
/// RT-DETR and D-FINE.
FamilyMatch matchRtDetr(const Evidence& evidence);
FamilyMatch matchRfDetr(const Evidence& evidence);

}  // namespace vidette

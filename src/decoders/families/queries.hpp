#pragma once

#include "decoders/common/family_match.hpp"

// The DETR family before its own post-processing: class logits and a box for each query.

namespace vidette {

/// DETR and YOLOS: a softmax whose last class means "nothing".
Fit fitDetr(const Evidence& evidence);
/// Deformable and Conditional DETR: a sigmoid for each class.
Fit fitDeformableDetr(const Evidence& evidence);
/// RT-DETR and D-FINE.
Fit fitRtDetr(const Evidence& evidence);
Fit fitRfDetr(const Evidence& evidence);

}  // namespace vidette

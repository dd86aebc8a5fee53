#pragma once

#include "decoders/decoder.hpp"

namespace vidette {

/// One score for each class: logits, or probabilities that add up to 1.
Fit fitClassifier(const Evidence& evidence);

}  // namespace vidette

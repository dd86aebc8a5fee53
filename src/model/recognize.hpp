#pragma once

#include "decoders/families.hpp"
#include "model/description.hpp"

namespace vidette {

struct Recognition {
  const Family* family = nullptr;
  Fit fit{};
};

/// The family that the description names or, failing that, the only one that the outputs suggest.
/// Throws with the candidates where there are several.
Recognition recognize(const Evidence& evidence, Description& facts);

}  // namespace vidette

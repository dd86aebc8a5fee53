#pragma once

#include "decoders/families.hpp"
#include "model/description.hpp"

namespace vidette {

struct Recognition {
  const Family* family = nullptr;
  Fit fit{};
  DecoderMaker makeDecoder{};
};

/// The habits of the family that the description names, if it names one.
const Habits* namedHabits(const Description& facts);

/// The family that the description names or, failing that, the only one that the outputs suggest.
/// Throws with the candidates where there are several.
Recognition recognize(Evidence evidence, bool sound, Description& facts);

}  // namespace vidette

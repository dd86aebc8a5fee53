#pragma once

#include "decoders/external/external.hpp"
#include "model/description.hpp"

namespace vidette {

struct Recognition {
  const Family* family = nullptr;
  FamilyMatch match{};
  std::function<std::unique_ptr<Decoder>(const DecoderSpec&)> makeDecoder{};  ///< Null if unknown.
  const External* external = nullptr;
};

/// The module or the architecture that the description names, else null. A module hides a family
/// of its name only from the module option.
const External* namedExternal(const Description& facts);
/// The family that the description names, else null.
const Family* namedFamily(const Description& facts);

/// Throws if the description names a family that does not exist.
void requireKnownFamily(const Description& facts);

/// The family that the description names or, failing that, the only one that the outputs suggest.
/// Throws with the candidates where there are several.
Recognition recognize(Evidence evidence, bool sound, Description& facts);

}  // namespace vidette

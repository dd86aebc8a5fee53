#pragma once

#include "decoders/external/external.hpp"
#include "model/answer.hpp"
#include "model/description.hpp"
#include "vidette/error.hpp"

namespace vidette {

struct Recognition {
  const Family* family = nullptr;
  FamilyMatch match{};
  std::function<std::unique_ptr<Decoder>(const DecoderSpec&)> makeDecoder{};  ///< Null if unknown.
  const External* external = nullptr;
  std::string doubt{};  ///< Why its results are not plausible. Else empty.
};

/// The outputs do not say which family a model is of.
class AmbiguousModel : public Error {
 public:
  AmbiguousModel(const std::string& message, std::vector<std::string> candidates)
      : Error(message), families(std::move(candidates)) {}

  std::vector<std::string> families;  ///< Those that give plausible results.
};

/// The module or the architecture that the description names, else null. A module hides a family
/// of its name only from the module option.
const External* namedExternal(const Description& facts);
/// The family that the description names, else null.
const Family* namedFamily(const Description& facts);

/// Throws if the description names a family that does not exist.
void requireKnownFamily(const Description& facts);

/// Runs the model on the trial picture, as a family would prepare that.
using Trial = std::function<const Answer&(const Family&)>;

/// The family that the description names or, failing that, the only one that the outputs suggest
/// and whose results are plausible. Without a trial, it judges the results of the evidence itself.
/// Throws with the plausible candidates where it cannot tell, or where the named one is wrong.
Recognition recognize(Evidence evidence, bool sound, Description& facts, const Trial& trial = {});

}  // namespace vidette

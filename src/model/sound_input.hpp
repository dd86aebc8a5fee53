#pragma once

#include "core/sound_spec.hpp"
#include "model/description.hpp"

namespace vidette {

struct SoundInput {
  SoundSpec spec{};
  Shape shape{};  ///< Only the batch and a waveform's length may be dynamic.
};

/// Settles the window from a family's habit, the description and the input's shape.
SoundInput settleSound(SoundSpec habit, const Description& facts, const TensorInfo& input);

}  // namespace vidette

#pragma once

#include "model/model_info.hpp"

// Single runs of a model that is still being settled. Each throws BackendError if it fails.

namespace vidette {

/// For zeros, at the trial size.
Answer answerToBlank(Network& network, const ModelInfo& info);

/// For the trial picture or sound, at the trial size. It is not decoded.
Answer answerToTrial(Network& network, const ModelInfo& info);

/// For a whole picture, placed as in a run. It is not decoded.
Answer answerTo(Network& network, const ModelInfo& info, const ImageView& image);

/// Fills in the answer's scene and its doubt.
void decode(const Recognition& recognition, const DecoderSpec& spec, Answer& answer);

}  // namespace vidette

#pragma once

#include <span>

#include "core/image_view.hpp"

// What a model is tried on when it is loaded. A blank input hides most of what can go wrong.

namespace vidette {

/// A drawn street with a face, a figure and a sign. It must not be written to.
const ImageView& trialPicture();

/// Fills a window with a voice-like tone over noise.
void writeTrialSound(std::span<float> samples, int rate);

}  // namespace vidette

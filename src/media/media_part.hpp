#pragma once

#include "media/media.hpp"

namespace vidette {

/// Throws if the library, or one of FFmpeg's, is missing.
Media& requireMediaPart();
/// Null in that case.
Media* mediaPart();

std::unique_ptr<Deinterlacer> makeDeinterlacer(const AVFrame& first);

}  // namespace vidette

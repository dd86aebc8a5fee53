#pragma once

#include "media/media.hpp"
#include "media/muxing/libav.hpp"

namespace vidette {

/// Throws if the library, or one of FFmpeg's, is missing.
Media& requireMediaPart();
/// Null in that case.
Media* mediaPart();

/// The decoder to ask FFmpeg for. Without a GPU driver, "auto" has nothing to try.
std::string ffmpegDecoderFor(const std::string& option);

/// Throws if FFmpeg's libraries are missing.
Libav& libavPart();

std::unique_ptr<Deinterlacer> makeDeinterlacer(const AVFrame& first);

}  // namespace vidette

#pragma once

#include "media/ffmpeg/decoder.hpp"

namespace vidette::libav {

/// Has a decoder try the hardware that the request allows on its first keyframe. Hardware must give
/// the picture that software does, and for "auto" also be faster. A kind that is named and fails is
/// an error. The parameters must outlive the decoder.
void tryHardware(TrackDecoder& decoder, const AVCodecParameters& parameters,
                 const MediaRequest& request);

}  // namespace vidette::libav

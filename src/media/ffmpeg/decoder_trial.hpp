#pragma once

#include "media/ffmpeg/decoder.hpp"

namespace vidette::libav {

/// Gives a track's first packets, without disturbing its reader.
using ReadSample = std::function<std::vector<Packet>()>;

/// Has a decoder try the hardware that the request allows on its first keyframe. Hardware must give
/// the picture that software does, and for "auto" also be faster, there and on the sample. A kind
/// that is named and fails is an error. The parameters must outlive the decoder.
void tryHardware(TrackDecoder& decoder, const AVCodecParameters& parameters,
                 const MediaRequest& request, const ReadSample& readSample = {});

}  // namespace vidette::libav

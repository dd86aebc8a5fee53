#pragma once

#include <string_view>

#include "media/ffmpeg/frames.hpp"

namespace vidette::libav {

/// From the number that EXIF and TIFF have for it.
Orientation orientationOfTag(unsigned value);
/// `exif` starts with its byte order, "II" or "MM".
Orientation orientationInExif(std::string_view exif);
/// What a container says of a track or a picture.
Orientation orientationIn(const AVPacketSideData* entries, int count);
/// What the frame's own data says, if anything.
std::optional<Orientation> orientationIn(const AVFrame& frame);

}  // namespace vidette::libav

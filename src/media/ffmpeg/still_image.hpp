#pragma once

#include "media/ffmpeg/frames.hpp"

// Each decoder takes a whole file, and tells `notify` of what it leaves out.

namespace vidette::libav {

/// Whether a file is one picture, by its content.
bool isStillImage(const std::string& path);

Decoded decodeStillImage(const std::string& path, const Notify& notify);

/// Whether JPEG pictures follow one another, other than as the parts of one photograph.
bool isJpegStream(std::string_view bytes);
/// Without a frame for a kind that the JPEG library does not know.
Decoded decodeJpeg(std::string_view bytes, const Notify& notify);
Decoded decodeTiff(const std::string& path, const Notify& notify);

}  // namespace vidette::libav

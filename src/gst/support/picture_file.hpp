#pragma once

#include <span>
#include <string>

#include "gst/support/video_frame.hpp"
#include "preprocess/rgb_copy.hpp"

namespace vidette {

/// Writes tight rows of R, G, B as a JPEG if the name ends in .jpg, and else as a PNG.
void writePicture(std::span<const std::uint8_t> rgb, Size size, const std::string& path);

}  // namespace vidette

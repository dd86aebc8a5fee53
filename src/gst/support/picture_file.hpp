#pragma once

#include <span>
#include <string>

#include "core/rect.hpp"
#include "gst/support/video_frame.hpp"
#include "vidette/image.hpp"

namespace vidette {

/// Converts a part of a frame to tight, upright rows of R, G, B.
void readRgb(const ImageView& image, const Rect& stored, void* target);

/// The part of a frame that lies in a box of the upright picture.
Image cropOf(const ImageView& image, const Rect& upright);

/// Throws UsageError for a picture that cannot be right.
ImageView viewOf(const Picture& picture);

/// Writes tight rows of R, G, B as a JPEG if the name ends in .jpg, and else as a PNG.
void writePicture(std::span<const std::uint8_t> rgb, Size size, const std::string& path);

}  // namespace vidette

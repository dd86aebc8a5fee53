#pragma once

#include <string>

#include "vidette/image.hpp"

namespace vidette {

/// Whether it ends in .png, .jpg or .jpeg.
bool isPictureName(const std::string& path);
/// Writes a JPEG if the name says so, and else a PNG.
void writePicture(const Image& picture, const std::string& path);

}  // namespace vidette

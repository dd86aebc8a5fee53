#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "vidette/geometry.hpp"

namespace vidette {

/// The bytes of a JPEG file, from tight rows of R, G, B.
std::string encodeJpeg(std::span<const std::uint8_t> rgb, Size size);

}  // namespace vidette

#pragma once

#include "vidette/devices.hpp"

// The steps around the model, on frames of 1080p.

namespace vidette {

/// What OpenGL draws with. Throws if there is nothing.
std::string shaderRenderer();

/// Preprocessing and drawing.
std::vector<DeviceTrial> tryShaders();
/// Decoding and encoding H.264.
std::vector<DeviceTrial> tryVideoHardware();

}  // namespace vidette

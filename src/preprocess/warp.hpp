#pragma once

#include <vector>

#include "preprocess/placement.hpp"

namespace vidette {

/// The path for what the kernel cannot do: a crop at any angle, or a grey input. It is bilinear,
/// and writes a whole batch item, padding too.
void warp(const PreprocessSpec& spec, const ImageView& image, const Placement& placement,
          void* item, std::vector<float>& scratch);

}  // namespace vidette

#pragma once

#include <vector>

#include "preprocess/placement.hpp"

namespace vidette {

/// What preprocessing means, one pixel at a time: the tensor's real values, before quantisation.
/// The kernels are tested against this.
std::vector<float> referencePreprocess(const PreprocessSpec& spec, const ImageView& image,
                                       const Placement& placement);

}  // namespace vidette

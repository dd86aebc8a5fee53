#pragma once

#include <string>
#include <vector>

#include "preprocess/plan.hpp"

namespace vidette {

/// Writes the content of one batch item, but not its padding, with the best instructions present.
void runKernel(const Plan& plan, const ImageView& image, void* tensor, std::vector<float>& scratch);

/// The name of the instruction set in use, such as "AVX2".
std::string kernelTarget();

}  // namespace vidette

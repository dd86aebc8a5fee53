#pragma once

#include <string>

#include "core/preprocess_spec.hpp"

namespace vidette {

/// Preprocesses a file's first frame as a run would, and writes the tensor as a PNG file. Only the
/// normalisation is undone, so a model that takes BGR shows red and blue swapped.
void dumpInputTensor(const PreprocessSpec& spec, const std::string& sample, const std::string& png);

}  // namespace vidette

#pragma once

#include "job/inputs.hpp"
#include "model/model.hpp"

// What a result depends on. If none of it has changed, the result need not be made again.

namespace vidette {

/// Of every file that went into a loaded model, weights in other files included.
std::string fingerprintOf(const Model& model);

/// Of an input as it is now, with its settings, the names of its outputs, and its models'.
std::string fingerprintOf(const Input& input, const std::string& ofModels);

}  // namespace vidette

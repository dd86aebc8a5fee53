#pragma once

#include "model/model.hpp"

// The JSON file beside a compiled model: what it was made from and for, and its description.

namespace vidette {

std::string describeCompiled(const Model& model, const std::filesystem::path& compiled);

/// Throws if a compiled model is stale. Returns the name of its backend.
std::string checkManifest(const std::filesystem::path& compiled);

/// Restores what a runtime does not store: the tensors' quantisation.
void applyManifest(const std::filesystem::path& compiled, Network& network);

}  // namespace vidette

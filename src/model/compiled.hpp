#pragma once

#include "model/model.hpp"

namespace vidette {

/// Writes a model as its backend has prepared it, and its manifest.
void storeCompiled(const Model& model, const std::filesystem::path& output);

/// The file itself, unless it is a compiled model from another version of its backend. That is
/// compiled again from its source, once, into the cache.
std::filesystem::path upToDate(const std::filesystem::path& file, const Notify& notify);

}  // namespace vidette

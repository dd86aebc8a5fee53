#pragma once

#include <filesystem>

namespace vidette {

/// Throws, with advice, for the files that people mistake for a model that can be run.
void refuseNonModel(const std::filesystem::path& path);

}  // namespace vidette

#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace vidette {

/// Throws the cause for which no backend could load or run a model, from their reasons.
[[noreturn]] void refuseUnloadable(const std::filesystem::path& file,
                                   const std::vector<std::string>& reasons);

}  // namespace vidette

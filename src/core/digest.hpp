#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace vidette {

/// In lower-case hex.
std::string sha256Of(std::string_view bytes);
std::string sha256OfFile(const std::filesystem::path& path);

}  // namespace vidette

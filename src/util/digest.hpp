#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace vidette {

struct Scene;

/// In lower-case hex.
std::string sha256Of(std::string_view bytes);
std::string sha256OfFile(const std::filesystem::path& path);

/// A short name for what is derived from a file. It changes with the file's place, size or date,
/// and with `more`.
std::string keyOfFile(const std::filesystem::path& path, std::string_view more);

/// The id of the event in a scene that these facts describe.
std::string eventIdOf(const Scene& scene, std::string_view facts);

}  // namespace vidette

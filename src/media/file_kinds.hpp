#pragma once

#include <filesystem>

namespace vidette {

// By the name alone.
bool hasVideoExtension(const std::filesystem::path& path);
bool hasImageExtension(const std::filesystem::path& path);
bool hasSoundExtension(const std::filesystem::path& path);

/// Whether a file is one picture: by its content, or by its name in a build without FFmpeg.
bool isStillImage(const std::filesystem::path& path);

/// Standard input, a named pipe or a device: what can be read only once.
bool isPipe(const std::filesystem::path& path);

}  // namespace vidette

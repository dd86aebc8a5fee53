#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace vidette {

inline constexpr std::size_t kMebibyte = std::size_t{1} << 20;

/// Throws unless the path is a readable, regular file. `role` names it, such as "label file".
void requireFile(const std::filesystem::path& path, std::string_view role);

/// At most the first `count` bytes of a file. Empty if it cannot be read.
std::string readStart(const std::filesystem::path& path, std::size_t count);

/// Reads text as people save it: UTF-8, UTF-16 or Windows-1252, with any line ends. Returns UTF-8
/// with "\n" and no byte order mark.
std::string readTextFile(const std::filesystem::path& path, std::string_view role,
                         std::size_t maxBytes = 16 * kMebibyte);

/// The same for bytes. `origin` names them in messages.
std::string decodeText(std::string bytes, std::string_view origin);

}  // namespace vidette

#pragma once

#include <string>

namespace vidette::nvr {

/// SHA-256, in hexadecimal.
std::string digestOf(const std::string& text);
/// 256 bits, in hexadecimal.
std::string randomToken();
/// Empty for text that is not Base64.
std::string fromBase64(const std::string& text);

/// Empty if there is no such file.
std::string readPrivateFile(const std::string& path);
/// Replaces a file, whole or not at all, with one that only its owner can read.
void writePrivateFile(const std::string& path, const std::string& text);

}  // namespace vidette::nvr

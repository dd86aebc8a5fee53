#pragma once

#include <string>

namespace vidette::nvr {

/// Empty if there is no such file.
std::string readPrivateFile(const std::string& path);
/// Replaces a file, whole or not at all, with one that only its owner can read.
void writePrivateFile(const std::string& path, const std::string& text);

}  // namespace vidette::nvr

#pragma once

#include <string>

namespace vidette::nvr {

/// SHA-256, in hexadecimal.
std::string digestOf(const std::string& text);
/// 256 bits, in hexadecimal.
std::string randomToken();
/// Empty for text that is not Base64.
std::string fromBase64(const std::string& text);

}  // namespace vidette::nvr

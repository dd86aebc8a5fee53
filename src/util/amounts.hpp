#pragma once

#include <cstdint>
#include <string>

// Rounded, for messages.

namespace vidette {

/// Such as "1.5 GB".
std::string sizeInWords(std::int64_t bytes);
/// Such as "40 s" or "3 days".
std::string timeInWords(std::int64_t nanoseconds);

}  // namespace vidette

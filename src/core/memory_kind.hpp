#pragma once

#include <cstdint>

namespace vidette {

/// Where the bytes of a tensor or a picture live.
enum class MemoryKind : std::uint8_t { Host };

}  // namespace vidette

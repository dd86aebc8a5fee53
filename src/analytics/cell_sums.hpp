#pragma once

#include <cstddef>
#include <cstdint>

namespace vidette {

/// Adds each run of eight bytes in a row to its own sum.
void addRunsOfEight(const std::uint8_t* row, std::size_t runs, std::uint64_t* sums);

}  // namespace vidette

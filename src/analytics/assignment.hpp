#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace vidette {

struct Pairing {
  std::size_t row;
  std::size_t column;
  float gain;  ///< Above 0.
};

/// The pairings with the greatest total gain that use no row or column twice.
std::vector<Pairing> bestAssignment(std::span<const Pairing> allowed);

}  // namespace vidette

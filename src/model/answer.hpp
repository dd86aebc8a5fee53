#pragma once

#include "core/tensor.hpp"
#include "preprocess/placement.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// What a model gave for one input.
struct Answer {
  std::vector<OwnedTensor> outputs{};  ///< Of the whole batch, whose first item is the input.
  std::size_t batch = 1;
  Placement placement{};
  Scene scene{};  ///< In the picture's pixels. Empty unless it has been decoded.
  std::string doubt{};

  /// The input's own share of the outputs.
  std::vector<Tensor> views() const;
};

/// Whether two ways of running a model give the same, but for rounding and quantising.
bool agree(const Answer& a, const Answer& b);

/// Whether each has the other's sure results. This holds across input shapes too.
bool haveSameResults(const Answer& a, const Answer& b);

}  // namespace vidette

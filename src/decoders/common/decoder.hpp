#pragma once

#include <span>

#include "core/rect.hpp"
#include "core/tensor.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// What a model was given. Sound is as wide as it has samples.
struct Given {
  Size size{};
  Rect content{};  ///< The part that holds picture. Empty for all of it.
};

/// Turns a model's outputs into results. Use one per thread.
class Decoder {
 public:
  virtual ~Decoder() = default;

  /// Adds the results of one batch item to `scene`, in the pixels of the input tensor. Times
  /// count samples.
  /// Throws if the outputs no longer have a form that it can decode.
  virtual void decode(std::span<const Tensor> outputs, const Given& input, Scene& scene) = 0;

  /// What made the last results implausible, such as "scores up to 97". Else empty.
  virtual std::string doubt() const { return {}; }
};

/// One item's share of a batch's outputs. Throws if they have no batch axis.
std::vector<Tensor> batchItem(std::span<const Tensor> outputs, std::size_t index,
                              std::size_t batch);

/// The index of the output with this name, or the count of outputs.
std::size_t indexOf(std::span<const Tensor> outputs, std::string_view name);

/// The outputs' names and shapes, for a message.
std::string describe(std::span<const Tensor> outputs);

}  // namespace vidette

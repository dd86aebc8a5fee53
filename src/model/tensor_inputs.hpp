#pragma once

#include "core/tensor_pool.hpp"

namespace vidette {

/// Fits tensors that were made elsewhere to a network's inputs. Use one per thread.
class TensorInputs {
 public:
  explicit TensorInputs(std::vector<TensorInfo> inputs) : inputs_(std::move(inputs)) {}

  /// Takes each item's tensors, by name where all the names agree and else in order. They are
  /// copied only to make a batch or to change their type. The result lasts until the next call.
  std::span<const Tensor> gather(std::span<const std::span<const HeldTensor>> items,
                                 std::size_t batch);

 private:
  const Tensor& pick(std::span<const HeldTensor> item, std::size_t index) const;

  std::vector<TensorInfo> inputs_;
  std::vector<Tensor> tensors_;
  std::vector<HeldTensor> copies_;
  std::vector<float> scratch_;
  TensorPool pool_;
};

}  // namespace vidette

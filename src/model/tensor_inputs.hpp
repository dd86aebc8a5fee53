#pragma once

#include "backends/backend.hpp"
#include "core/tensor_pool.hpp"

namespace vidette {

/// Fits tensors that were made elsewhere to a network's inputs. Use one per thread.
class TensorInputs {
 public:
  explicit TensorInputs(const Network& network) : network_(network), inputs_(network.inputs) {}

  /// Takes each item's tensors, by name where all the names agree and else in order. They are
  /// copied only to make a batch, to change their type, or to leave another device. The result
  /// lasts until the next call.
  std::span<const Tensor> gather(std::span<const std::span<const HeldTensor>> items,
                                 std::size_t batch);

  /// Why the tensors of an item would come off their device. Empty if they would not.
  std::string reasonToRead(std::span<const HeldTensor> item, std::size_t batch) const;

 private:
  const Tensor& pick(std::span<const HeldTensor> item, std::size_t index) const;

  const Network& network_;
  std::vector<TensorInfo> inputs_;
  std::vector<Tensor> tensors_;
  std::vector<HeldTensor> copies_;
  std::vector<float> scratch_;
  TensorPool pool_;
};

}  // namespace vidette

#pragma once

#include <memory>
#include <mutex>

#include "core/tensor.hpp"

namespace vidette {

/// A tensor with a share in its memory.
struct HeldTensor {
  Tensor view{};
  std::shared_ptr<const void> owner{};

  static HeldTensor of(const std::shared_ptr<const OwnedTensor>& tensor) {
    return {viewOf(*tensor), tensor};
  }
};

/// Gives out tensors whose memory comes back when they are dropped, on any thread and at any time.
class TensorPool {
 public:
  /// Its values are those of an earlier use.
  std::shared_ptr<OwnedTensor> take(TensorInfo info);
  /// The same, aligned as every backend likes it.
  HeldTensor takeAligned(const TensorInfo& info);
  /// A copy, as float32 if it is quantised.
  std::shared_ptr<OwnedTensor> dequantized(const Tensor& tensor);

 private:
  struct Spares {
    std::mutex mutex;
    std::vector<std::vector<std::byte>> blocks;
  };

  std::shared_ptr<Spares> spares_ = std::make_shared<Spares>();
};

inline constexpr std::size_t kTensorAlignment = 64;

}  // namespace vidette

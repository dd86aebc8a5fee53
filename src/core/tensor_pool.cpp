#include "core/tensor_pool.hpp"

#include <algorithm>

namespace vidette {

std::shared_ptr<OwnedTensor> TensorPool::take(TensorInfo info) {
  auto tensor = std::make_unique<OwnedTensor>(std::move(info));
  {
    const std::scoped_lock lock(spares_->mutex);
    auto& blocks = spares_->blocks;
    const auto fitting = std::ranges::find(blocks, tensor->info.byteCount(),
                                           [](const auto& block) { return block.size(); });
    if (fitting != blocks.end()) {
      tensor->bytes = std::move(*fitting);
      blocks.erase(fitting);
    }
  }
  tensor->bytes.resize(tensor->info.byteCount());
  return {tensor.release(), [spares = spares_](OwnedTensor* used) {
            constexpr std::size_t kMaxSpares = 32;
            const std::unique_ptr<OwnedTensor> owned(used);
            const std::scoped_lock lock(spares->mutex);
            if (spares->blocks.size() == kMaxSpares) spares->blocks.erase(spares->blocks.begin());
            spares->blocks.push_back(std::move(used->bytes));
          }};
}

HeldTensor TensorPool::takeAligned(const TensorInfo& info) {
  std::size_t space = info.byteCount() + 2 * kTensorAlignment;  // Some runtimes read past the end.
  const std::shared_ptr<OwnedTensor> block =
      take({"", DataType::Uint8, {static_cast<std::int64_t>(space)}});
  void* start = block->bytes.data();
  return {{info, std::align(kTensorAlignment, info.byteCount(), start, space)}, block};
}

std::shared_ptr<OwnedTensor> TensorPool::dequantized(const Tensor& tensor) {
  const bool plain = tensor.info.quantization == Quantization{};
  std::shared_ptr<OwnedTensor> copy =
      take({tensor.info.name, plain ? tensor.info.type : DataType::Float32, tensor.info.shape});
  std::vector<float> scratch;
  const void* values =
      plain ? static_cast<const void*>(tensor.bytes()) : realValues(tensor, scratch).data();
  std::copy_n(static_cast<const std::byte*>(values), copy->bytes.size(), copy->bytes.data());
  return copy;
}

}  // namespace vidette

#include "core/device_views.hpp"

namespace vidette {
namespace {

class DeviceView final : public DeviceMemory {
 public:
  DeviceView(std::shared_ptr<const DeviceMemory> whole, std::size_t offset, std::size_t size,
             std::shared_ptr<ByteCounter> counter)
      : whole_(std::move(whole)), offset_(offset), size_(size), counter_(std::move(counter)) {}

  std::string device() const override { return whole_->device(); }
  void* handle() const override { return whole_->handle(); }
  std::size_t offset() const override { return whole_->offset() + offset_; }

  std::span<const std::byte> read() const override {
    const std::span<const std::byte> bytes = whole_->read().subspan(offset_, size_);
    if (counter_ && !counted_.exchange(true)) *counter_ += size_;
    return bytes;
  }

 private:
  std::shared_ptr<const DeviceMemory> whole_;
  std::size_t offset_;
  std::size_t size_;
  std::shared_ptr<ByteCounter> counter_;
  mutable std::atomic<bool> counted_ = false;
};

}  // namespace

std::shared_ptr<const DeviceMemory> partOf(std::shared_ptr<const DeviceMemory> whole,
                                           std::size_t offset, std::size_t size) {
  return std::make_shared<DeviceView>(std::move(whole), offset, size, nullptr);
}

void countMoved(std::span<const Tensor> inputs, std::span<Tensor> outputs,
                const std::shared_ptr<ByteCounter>& counter) {
  for (const Tensor& input : inputs) *counter += input.memory ? 0 : input.info.byteCount();
  for (Tensor& output : outputs) {
    const std::size_t size = output.info.byteCount();
    if (output.memory) {
      output.memory = std::make_shared<DeviceView>(std::move(output.memory), 0, size, counter);
    } else {
      *counter += size;
    }
  }
}

}  // namespace vidette

#pragma once

#include <atomic>

#include "core/tensor.hpp"

namespace vidette {

/// Of the bytes that have crossed between the host and a device.
using ByteCounter = std::atomic<std::uint64_t>;

/// Reading a part reads the whole.
std::shared_ptr<const DeviceMemory> partOf(std::shared_ptr<const DeviceMemory> whole,
                                           std::size_t offset, std::size_t size);

/// Counts what a run on a device has moved: its tensors on the host now, and its outputs on the
/// device if they are ever read.
void countMoved(std::span<const Tensor> inputs, std::span<Tensor> outputs,
                const std::shared_ptr<ByteCounter>& counter);

}  // namespace vidette

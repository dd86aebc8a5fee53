#pragma once

#include <functional>

#include "core/tensor_pool.hpp"
#include "gst/support/handles.hpp"

// Tensors as GStreamer's memory.

namespace vidette {

/// Read-only memory that keeps a tensor alive. One on a device is read when it is first mapped.
GstMemory* wrapTensor(const HeldTensor& tensor);

/// Gives host memory, or null to leave it to the system.
using PinnedAllocator = std::function<std::shared_ptr<void>(std::size_t bytes)>;

/// Answers an allocation query with memory that a backend reads without a further copy.
void proposeTensorAllocator(GstQuery* query, PinnedAllocator allocate);

}  // namespace vidette

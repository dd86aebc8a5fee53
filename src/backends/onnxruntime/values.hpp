#pragma once

#include <mutex>

#include "backends/onnxruntime/targets.hpp"

// The runtime's tensors, on the host and on a device.

namespace vidette::onnxruntime {

TensorInfo infoOf(const std::string& name, const Ort::TypeInfo& type);

/// WebGPU's sessions and buffers share one context, which only one thread may use at a time. For
/// any other provider this holds nothing.
std::unique_lock<std::recursive_mutex> lockDevice(const Target& target);

/// Wraps a tensor where it is.
Ort::Value valueOf(const Tensor& tensor, const Target& target);

/// Takes a value that a session has allocated on its device, and keeps the session alive for it.
std::shared_ptr<const DeviceMemory> keepOnDevice(Ort::Value value,
                                                 std::shared_ptr<Ort::Session> session,
                                                 const Target& target);

std::shared_ptr<const DeviceMemory> copyToDevice(const Tensor& tensor,
                                                 const std::shared_ptr<Ort::Session>& session,
                                                 const Target& target);

}  // namespace vidette::onnxruntime

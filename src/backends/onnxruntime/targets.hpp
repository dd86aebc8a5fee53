#pragma once

#include "backends/backend.hpp"
#include "backends/onnxruntime/library.hpp"

// Finding the execution providers that this machine can use.

namespace vidette::onnxruntime {

/// One device of one provider.
struct Target {
  std::string provider = "cpu";  ///< Its short name, such as "cuda".
  int index = 0;
  std::string description{};
  bool emulated = false;
  Ort::ConstEpDevice plugin{nullptr};  ///< Null for a provider that is built into the runtime.
  /// Null where the runtime cannot copy to and from the provider's memory.
  Ort::ConstMemoryInfo memory{nullptr};
  Ort::ConstMemoryInfo pinned{nullptr};

  bool isNpu() const;
  std::string name() const;
  /// TensorRT's tensors are CUDA's.
  std::string memoryName() const;
};

/// Those that may serve a device, in the order to try them. If there are none, it throws, and says
/// what each lacks.
std::vector<Target> targetsFor(const Device& device);

std::vector<DeviceState> describeTargets();

/// Such as "cuda" for "CUDAExecutionProvider".
std::string shortName(std::string provider);

}  // namespace vidette::onnxruntime

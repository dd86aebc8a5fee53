#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

namespace vidette {

/// ONNX Runtime's own switch, which lets a driver that runs on the CPU stand in for a GPU.
inline constexpr const char* kAllowSoftwareGpu = "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER";

inline bool allowsSoftwareGpu() {
  // As it was at first: the backend sets it too, for a GPU that the runtime would overlook.
  static const bool kAllowed = [] {
    const char* value = std::getenv(kAllowSoftwareGpu);  // NOLINT(concurrency-mt-unsafe)
    return value != nullptr && std::string_view(value) == "1";
  }();
  return kAllowed;
}

/// The device files of GPU drivers. It loads no library, so a machine without any starts at once.
inline std::string gpuNodes() {
  std::string nodes;
  for (const char* node : {"/dev/dri/renderD128", "/dev/dri/renderD129", "/dev/dri/renderD130",
                           "/dev/dri/renderD131", "/dev/nvidiactl", "/dev/kfd", "/dev/dxg",
                           "/dev/mali0", "/dev/kgsl-3d0", "/dev/nvhost-ctrl"}) {
    std::error_code absent;
    if (std::filesystem::exists(node, absent))
      nodes += std::string(nodes.empty() ? "" : ", ") + node;
  }
  return nodes;
}

inline bool mayHaveGpu() {
  return !gpuNodes().empty() || allowsSoftwareGpu();
}

}  // namespace vidette

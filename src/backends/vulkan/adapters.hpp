#pragma once

#include <string>

// The GPUs that WebGPU can use. Runtimes do not tell a real one from a software driver, so each
// backend that needs to know has this compiled in.

namespace vidette {

struct VulkanAdapter {
  std::string name;
  bool software;
};

/// They are numbered as WebGPU does: discrete, integrated, software. Throws if there is no such
/// adapter, or it is software and that is not allowed.
VulkanAdapter vulkanAdapter(int index);

}  // namespace vidette

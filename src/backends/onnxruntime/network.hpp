#pragma once

#include "backends/onnxruntime/targets.hpp"

namespace vidette::onnxruntime {

/// Throws if the target would leave all of the work to the CPU.
std::unique_ptr<Network> openNetwork(const std::filesystem::path& model, const Target& target,
                                     const LoadOptions& options);

}  // namespace vidette::onnxruntime

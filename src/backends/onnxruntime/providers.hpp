#pragma once

#include "backends/backend.hpp"
#include "backends/onnxruntime/library.hpp"

namespace vidette::onnxruntime {

/// The execution providers in this build of the runtime, by short names such as "cuda".
std::vector<std::string> availableProviders();

/// The providers that may serve a device, in the order to try them. Throws if there are none.
std::vector<std::string> providersFor(const Device& device);

Ort::SessionOptions sessionOptions(const std::string& provider, const LoadOptions& options);

}  // namespace vidette::onnxruntime

#pragma once

#include "backends/onnxruntime/targets.hpp"

// What each execution provider is told.

namespace vidette::onnxruntime {

Ort::SessionOptions sessionOptions(const Target& target, const LoadOptions& options);

/// Whether it computes in the graph's own types, and has no switch for fp16.
bool followsGraphTypes(const Target& target);

/// Whether it can store what it has compiled inside an ONNX file.
bool storesContext(const Target& target);

}  // namespace vidette::onnxruntime

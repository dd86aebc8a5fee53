#pragma once

#include <string>

#include "vidette/tensor.hpp"

namespace vidette::test {

/// The bytes of a TFLite model that reshapes first [?,2,3] into flat [?,6], and second [1,4] into
/// square [2,2]. tiny_models.py writes the same model as ONNX.
std::string reshaperTflite(DataType type, Quantization quantization = {});

/// A model whose output has as many times -7 as its input, int32[1], says. The file says [?].
std::string fillerTflite();

}  // namespace vidette::test

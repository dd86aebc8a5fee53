#pragma once

#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

namespace vidette::onnxruntime {

/// Loads the runtime, once: the file that VIDETTE_ONNXRUNTIME names, or else the build's own. Call
/// it before anything of Ort. Throws if it is missing, or older than the headers.
const OrtApiBase& runtime();

}  // namespace vidette::onnxruntime

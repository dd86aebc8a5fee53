#pragma once

#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

#include <filesystem>

static_assert(ORT_API_VERSION >= 23, "ONNX Runtime 1.23 or later is needed");

namespace vidette::onnxruntime {

/// The first call counts.
void setAddedFolder(const std::filesystem::path& folder);
/// Where `vidette devices add` puts a provider's packages.
std::filesystem::path addedFolderOf(const std::string& provider);

/// Loads the runtime, once: the file that VIDETTE_ONNXRUNTIME names, else one that came with an
/// added provider, else the build's own. Call it before anything of Ort. Throws if it is missing,
/// or older than the headers.
const OrtApiBase& runtime();
/// Of that file.
std::filesystem::path runtimeFolder();

Ort::Env& environment();

/// The message without the source file and the function that it may lead with.
std::string causeOf(const Ort::Exception& error);

}  // namespace vidette::onnxruntime

#include "backends/onnxruntime/library.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>

#include "util/fail.hpp"

namespace vidette::onnxruntime {
namespace {

namespace fs = std::filesystem;

fs::path& addedFolder() {
  static fs::path folder;
  return folder;
}

/// Empty unless the runtime's own wheel is installed in the folder.
fs::path runtimeAmong(const fs::path& packages) {
  std::error_code absent;
  for (const fs::path& file : fs::directory_iterator(packages / "onnxruntime/capi", absent)) {
    if (file.filename().string().starts_with("libonnxruntime.so.")) return file;
  }
  return {};
}

/// Python's site-packages, if this library is part of Vidette's wheel.
fs::path packagesFolder() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&addedFolder), &library);
  return fs::path(library.dli_fname).parent_path() / "../../..";
}

std::string runtimeFile() {
  const char* chosen = std::getenv("VIDETTE_ONNXRUNTIME");  // NOLINT(concurrency-mt-unsafe)
  if (chosen != nullptr && *chosen != '\0') return chosen;
  // These providers work only with the runtime that they come with. A process has one.
  for (const char* provider : {"tensorrt", "cuda", "migraphx", "webgpu"}) {
    if (const fs::path file = runtimeAmong(addedFolderOf(provider)); !file.empty()) return file;
  }
  if (const fs::path file = runtimeAmong(packagesFolder()); !file.empty()) return file;
  // After a cross build, the path is one of the build machine's.
  return access(VIDETTE_ONNXRUNTIME_LIBRARY, F_OK) == 0 ? VIDETTE_ONNXRUNTIME_LIBRARY
                                                        : "libonnxruntime.so.1";
}

// It is not linked, since each release gives its symbols a version of their own.
const OrtApiBase* loadRuntime() {
  const std::string path = runtimeFile();
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  void* entry = library != nullptr ? dlsym(library, "OrtGetApiBase") : nullptr;
  if (entry == nullptr) fail("its library cannot be loaded: ", dlerror());
  const OrtApiBase* base = reinterpret_cast<decltype(&OrtGetApiBase)>(entry)();
  const OrtApi* api = base->GetApi(ORT_API_VERSION);
  if (api == nullptr)
    fail("its library, ", path, ", is of version ", base->GetVersionString(),
         "; this build needs 1.", ORT_API_VERSION, " or later");
  Ort::InitApi(api);
  return base;
}

}  // namespace

void setAddedFolder(const fs::path& folder) {
  static std::once_flag once;
  std::call_once(once, [&] { addedFolder() = fs::absolute(folder); });
}

fs::path addedFolderOf(const std::string& provider) {
  return addedFolder() / provider;
}

const OrtApiBase& runtime() {
  static const OrtApiBase* const kBase = loadRuntime();
  return *kBase;
}

fs::path runtimeFolder() {
  Dl_info library{};
  dladdr(&runtime(), &library);
  return fs::path(library.dli_fname).parent_path();
}

Ort::Env& environment() {
  // Errors reach the user as exceptions, so the log would only repeat them. Never destroyed:
  // sessions may outlive this library's statics.
  static auto* const kEnvironment = [] {
    runtime();
    auto* created = new Ort::Env(ORT_LOGGING_LEVEL_FATAL, "vidette");
    created->DisableTelemetryEvents();
    return created;
  }();
  return *kEnvironment;
}

std::string causeOf(const Ort::Exception& error) {
  const std::string text = error.what();
  const std::size_t end = text.find(") ", text.rfind(".cc:"));
  return end == std::string::npos ? text : text.substr(end + 2);
}

}  // namespace vidette::onnxruntime

#include "backends/onnxruntime/library.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>

#include "util/fail.hpp"

namespace vidette::onnxruntime {
namespace {

// It is not linked, since each release gives its symbols a version of their own.
const OrtApiBase* loadRuntime() {
  const char* chosen = std::getenv("VIDETTE_ONNXRUNTIME");  // NOLINT(concurrency-mt-unsafe)
  // After a cross build, the path is one of the build machine's.
  const char* built = access(VIDETTE_ONNXRUNTIME_LIBRARY, F_OK) == 0 ? VIDETTE_ONNXRUNTIME_LIBRARY
                                                                     : "libonnxruntime.so.1";
  const char* path = chosen != nullptr && *chosen != '\0' ? chosen : built;
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  void* entry = library != nullptr ? dlsym(library, "OrtGetApiBase") : nullptr;
  if (entry == nullptr) fail("its library cannot be loaded: ", dlerror());
  const OrtApiBase* base = reinterpret_cast<decltype(&OrtGetApiBase)>(entry)();
  const OrtApi* api = base->GetApi(ORT_API_VERSION);
  if (api == nullptr)
    fail("its library is of version ", base->GetVersionString(), "; this build needs 1.",
         ORT_API_VERSION, " or later");
  Ort::InitApi(api);
  return base;
}

}  // namespace

const OrtApiBase& runtime() {
  static const OrtApiBase* const kBase = loadRuntime();
  return *kBase;
}

}  // namespace vidette::onnxruntime

// libvidette.so.0: the C functions, under the name that C programs and the typelib were linked to.
// It keeps the library's C++ symbols to itself, so an old C++ program fails to load and does not
// misread structs that have grown.

#include <dlfcn.h>

#include "vidette/gst.h"
#include "vidette/ml.h"

namespace {

void* symbolNamed(const char* name) {
  static void* const kLibrary = dlopen(VIDETTE_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  void* symbol = kLibrary != nullptr ? dlsym(kLibrary, name) : nullptr;
  if (symbol == nullptr) g_error("Vidette's installation is incomplete: %s", dlerror());
  return symbol;
}

}  // namespace

#define FORWARD(function, ...)                                                               \
  static const auto kReal = reinterpret_cast<decltype(&(function))>(symbolNamed(#function)); \
  return kReal(__VA_ARGS__)

gboolean vidette_register_elements(GstPlugin* plugin) {
  FORWARD(vidette_register_elements, plugin);
}

char* vidette_buffer_get_record(GstBuffer* buffer) {
  FORWARD(vidette_buffer_get_record, buffer);
}

GType vidette_ml_frame_get_type() {
  FORWARD(vidette_ml_frame_get_type);
}

gboolean vidette_ml_frame_describe(GstMLFrame* frame, guint index, GstMLTensor* tensor) {
  FORWARD(vidette_ml_frame_describe, frame, index, tensor);
}

GType vidette_ml_results_get_type() {
  FORWARD(vidette_ml_results_get_type);
}

gboolean vidette_ml_results_append_json(GstMLResults* results, const char* json) {
  FORWARD(vidette_ml_results_append_json, results, json);
}

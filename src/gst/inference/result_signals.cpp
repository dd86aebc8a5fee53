#include "gst/inference/result_signals.hpp"

#include "gst/support/handles.hpp"
#include "vidette/gst.h"

namespace vidette {

void addResultSignals(GType type) {
  const auto add = [type](const char* name, GType argument) {
    g_signal_new(name, type, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr, nullptr, G_TYPE_NONE, 1,
                 argument | G_SIGNAL_TYPE_STATIC_SCOPE);
  };
  add("new-inference", GST_TYPE_BUFFER);
  add("new-inference-string", G_TYPE_STRING);
}

void emitResults(GstElement* element, GstBuffer* buffer) {
  const auto connected = [element](const char* name) {
    const guint signal = g_signal_lookup(name, G_OBJECT_TYPE(element));
    return g_signal_has_handler_pending(element, signal, 0, FALSE) ? signal : 0;
  };
  if (const guint signal = connected("new-inference")) g_signal_emit(element, signal, 0, buffer);
  if (const guint signal = connected("new-inference-string")) {
    if (const OwnedString record{vidette_buffer_get_record(buffer)})
      g_signal_emit(element, signal, 0, record.get());
  }
}

}  // namespace vidette

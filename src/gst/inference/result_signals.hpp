#pragma once

#include <gst/gst.h>

namespace vidette {

/// Adds new-inference, with the buffer, and new-inference-string, with its record.
void addResultSignals(GType type);
void emitResults(GstElement* element, GstBuffer* buffer);

}  // namespace vidette

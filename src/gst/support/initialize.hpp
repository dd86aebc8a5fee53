#pragma once

#include <gst/gst.h>

#include "gst/support/debug.hpp"
#include "util/fail.hpp"
#include "util/owned.hpp"

namespace vidette {

/// Does nothing if the application has initialised GStreamer already.
inline void initializeGStreamer() {
  GError* error = nullptr;
  if (gst_init_check(nullptr, nullptr, &error)) return logToGStreamer();
  const Owned<GError, g_error_free> owned(error);
  fail("GStreamer does not start: ", error != nullptr ? error->message : "no reason given");
}

}  // namespace vidette

#include <gst/gst.h>
#include <gtest/gtest.h>

#include "vidette/gst.h"

int main(int count, char** arguments) {
  // The installed plugin would bring a second copy of the elements that are linked in here.
  g_unsetenv("GST_PLUGIN_PATH");
  g_setenv("GST_REGISTRY", VIDETTE_TEST_BUILD "/registry.bin", TRUE);
  g_setenv("VIDETTE_CACHE", VIDETTE_TEST_BUILD "/cache", TRUE);
  g_setenv("GST_TRACERS", "leaks", TRUE);
  gst_init(nullptr, nullptr);
  vidette_register_elements(nullptr);
  g_log_set_always_fatal(static_cast<GLogLevelFlags>(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL));
  testing::InitGoogleTest(&count, arguments);
  const int status = RUN_ALL_TESTS();
  gst_deinit();  // The tracer warns here of any GStreamer object that is still alive.
  return status;
}

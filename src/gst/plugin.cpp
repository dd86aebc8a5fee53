// The plugin is only an entry point. The elements are in libvidette, so that a program that also
// links it has one copy of them, and one set of shared models.

#include "vidette/gst.h"

#define PACKAGE "vidette"

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, vidette, "Video analytics",
                  vidette_register_elements, VIDETTE_VERSION, "MIT/X11", "Vidette", "Vidette")

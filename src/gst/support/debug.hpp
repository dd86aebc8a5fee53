#pragma once

#include <gst/gst.h>

#include "util/fail.hpp"

namespace vidette {

/// Gives each topic of util/log.hpp, and loadable modules, a debug category.
void logToGStreamer();

/// Gives an element type a category of its own name.
void addDebugCategory(GType type, const char* name, const char* description);
GstDebugCategory* debugCategoryOf(GstElement* element);

/// For one of our elements. INFO is for decisions, and DEBUG for what may happen on every frame.
template <typename... Parts>
void logFor(GstElement* element, GstDebugLevel level, const Parts&... parts) {
  GstDebugCategory* category = debugCategoryOf(element);
  if (category != nullptr && level <= gst_debug_category_get_threshold(category))
    gst_debug_log(category, level, "", "", 0, G_OBJECT(element), "%s", concat(parts...).c_str());
}

}  // namespace vidette

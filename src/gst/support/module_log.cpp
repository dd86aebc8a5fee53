#include "gst/support/module_log.hpp"

#include <gst/gst.h>

#include <array>

#include "decoders/external/module.hpp"

namespace vidette {

void logModulesToGStreamer() {
  setModuleLog([](const char* module, unsigned level, const char* message) {
    static GstDebugCategory* const kCategory =
        _gst_debug_category_new("vdtmodule", 0, "Loadable modules");
    constexpr std::array kLevels{GST_LEVEL_ERROR, GST_LEVEL_WARNING, GST_LEVEL_INFO,
                                 GST_LEVEL_DEBUG, GST_LEVEL_TRACE,   GST_LEVEL_LOG};
    gst_debug_log(kCategory, kLevels[std::min<std::size_t>(level, kLevels.size() - 1)], module, "",
                  0, nullptr, "%s", message);
  });
}

}  // namespace vidette

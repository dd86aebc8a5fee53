#include "gst/support/debug.hpp"

#include <array>
#include <mutex>

#include "decoders/external/module.hpp"
#include "util/log.hpp"

namespace vidette {
namespace {

GQuark categoryKey() {
  static const GQuark kKey = g_quark_from_static_string("vidette-category");
  return kKey;
}

GstDebugCategory* categoryOf(Topic topic) {
  // In the order of Topic.
  static const std::array kCategories{
      _gst_debug_category_new("vdtjob", 0, "A job's inputs"),
      _gst_debug_category_new("vdtmodel", 0, "Loading models, and choosing backends"),
      _gst_debug_category_new("vdtlive", 0, "Connections to cameras"),
      _gst_debug_category_new("vdtoutput", 0, "Tables"),
      _gst_debug_category_new("vdtbroker", 0, "Connections to brokers"),
      _gst_debug_category_new("vdtrecording", 0, "Segments and their deletion")};
  return kCategories.at(static_cast<std::size_t>(topic));
}

constexpr GstDebugLevel levelOf(bool detail) {
  return detail ? GST_LEVEL_DEBUG : GST_LEVEL_INFO;
}

constexpr LogTarget kDebugTarget{
    [](Topic topic, bool detail) {
      return levelOf(detail) <= gst_debug_category_get_threshold(categoryOf(topic));
    },
    [](Topic topic, bool detail, const std::string& text) {
      gst_debug_log(categoryOf(topic), levelOf(detail), "", "", 0, nullptr, "%s", text.c_str());
    }};

void logModules() {
  setModuleLog([](const char* module, unsigned level, const char* message) {
    static GstDebugCategory* const kCategory =
        _gst_debug_category_new("vdtmodule", 0, "Loadable modules");
    constexpr std::array kLevels{GST_LEVEL_ERROR, GST_LEVEL_WARNING, GST_LEVEL_INFO,
                                 GST_LEVEL_DEBUG, GST_LEVEL_TRACE,   GST_LEVEL_LOG};
    gst_debug_log(kCategory, kLevels[std::min<std::size_t>(level, kLevels.size() - 1)], module, "",
                  0, nullptr, "%s", message);
  });
}

}  // namespace

void logToGStreamer() {
  static std::once_flag once;
  std::call_once(once, [] {
    categoryOf(Topic::Job);
    logTarget = &kDebugTarget;
    logModules();
  });
}

void addDebugCategory(GType type, const char* name, const char* description) {
  g_type_set_qdata(type, categoryKey(), _gst_debug_category_new(name, 0, description));
}

GstDebugCategory* debugCategoryOf(GstElement* element) {
  return static_cast<GstDebugCategory*>(g_type_get_qdata(G_OBJECT_TYPE(element), categoryKey()));
}

}  // namespace vidette

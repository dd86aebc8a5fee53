#include "gst/support/barrier.hpp"

#include "gst/support/debug.hpp"
#include "vidette/error.hpp"

namespace vidette {
namespace {

void post(GstElement* element, GstMessageType type, GQuark domain, int code, const char* text) {
  logFor(element, type == GST_MESSAGE_ERROR ? GST_LEVEL_ERROR : GST_LEVEL_WARNING, text);
  gst_element_message_full(element, type, domain, code, g_utf8_make_valid(text, -1), nullptr, "",
                           "", 0);
}

}  // namespace

void postCurrentException(GstElement* element) noexcept {
  try {
    throw;
  } catch (const UsageError& error) {
    post(element, GST_MESSAGE_ERROR, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, error.what());
  } catch (const std::exception& error) {
    post(element, GST_MESSAGE_ERROR, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, error.what());
  } catch (...) {
    post(element, GST_MESSAGE_ERROR, GST_CORE_ERROR, GST_CORE_ERROR_FAILED, "unknown exception");
  }
}

void postWarning(GstElement* element, const std::string& text) {
  post(element, GST_MESSAGE_WARNING, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, text.c_str());
}

}  // namespace vidette

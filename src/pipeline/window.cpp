#include "pipeline/window.hpp"

#include <algorithm>
#include <thread>

#include "gst/support/graph.hpp"
#include "util/fail.hpp"

namespace vidette {

const char* Window::availableSink() {
  if (orEmpty(g_getenv("DISPLAY")).empty() && orEmpty(g_getenv("WAYLAND_DISPLAY")).empty()) {
    return nullptr;
  }
  // autovideosink is no help: without a display it quietly takes a sink that shows nothing.
  for (const char* name : {"xvimagesink", "ximagesink", "waylandsink", "glimagesink"}) {
    if (!hasElement(name)) continue;
    const ElementRef sink = hold(gst_element_factory_make(name, nullptr));
    const bool opened =
        gst_element_set_state(sink.get(), GST_STATE_READY) != GST_STATE_CHANGE_FAILURE;
    gst_element_set_state(sink.get(), GST_STATE_NULL);
    if (opened) return name;
  }
  return nullptr;
}

const char* Window::requireDisplay() {
  const char* sink = availableSink();
  if (sink == nullptr)
    fail("there is no display to show the video on. Write it to a file instead.");
  return sink;
}

Window::Window() : pipeline_(hold(gst_pipeline_new("window"))) {
  const char* sink = requireDisplay();
  GstElement* bin = pipeline_.get();
  source_ = addElement(bin, "appsrc",
                       {{"format", "time"}, {"max-buffers", "2"}, {"leaky-type", "downstream"}});
  link({source_, addElement(bin, "videoconvertscale"), addElement(bin, sink, {{"sync", "false"}})});
  if (gst_element_set_state(bin, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) {
    gst_element_set_state(bin, GST_STATE_NULL);
    fail("the display refused to open a window");
  }
}

Window::~Window() {
  gst_element_set_state(pipeline_.get(), GST_STATE_NULL);
}

bool Window::show(GstCaps* caps, GstBuffer* buffer, bool live) {
  const MessageRef error(gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline_.get()), GST_MESSAGE_ERROR));
  closed_ = closed_ || error != nullptr;
  if (closed_) return false;

  const auto pts = static_cast<std::int64_t>(GST_BUFFER_PTS(buffer));
  const std::int64_t stepNs =
      timeline_.advance(GST_BUFFER_PTS_IS_VALID(buffer) ? std::optional(pts) : std::nullopt).stepNs;
  // A late frame is shown at once, and a gap is cut short.
  lastDue_ =
      std::max(lastDue_ + std::chrono::nanoseconds(std::min(stepNs, kSecondNs)), Clock::now());
  if (!live) std::this_thread::sleep_until(lastDue_);

  const SampleRef sample(gst_sample_new(buffer, caps, nullptr, nullptr));
  GstFlowReturn flow = GST_FLOW_OK;
  g_signal_emit_by_name(source_, "push-sample", sample.get(), &flow);
  return true;
}

}  // namespace vidette

#include "gst/elements/first_frame.hpp"

#include "core/fail.hpp"
#include "gst/elements/elements.hpp"
#include "gst/meta/scene_meta.hpp"
#include "gst/support/graph.hpp"

namespace vidette {
namespace {

SampleRef firstFrameOf(const std::string& path) {
  const ElementRef pipeline = hold(gst_pipeline_new(nullptr));
  GstElement* sink = addElement(pipeline.get(), "fakesink");
  link({addElement(pipeline.get(), sourceType(), {{"location", path}}),
        addElement(pipeline.get(), "capsfilter", {{"caps", kPixelCaps}}), sink});
  gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);
  const MessageRef message(gst_bus_timed_pop_filtered(
      GST_ELEMENT_BUS(pipeline.get()), GST_CLOCK_TIME_NONE,
      static_cast<GstMessageType>(GST_MESSAGE_ASYNC_DONE | GST_MESSAGE_ERROR)));
  GstSample* sample = nullptr;
  g_object_get(sink, "last-sample", &sample, nullptr);
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  if (sample == nullptr) {
    fail("cannot read a frame from ", path,
         GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_ERROR ? ": " + textOf(message.get()) : "");
  }
  return SampleRef(sample);
}

}  // namespace

FirstFrame::FirstFrame(const std::string& path) {
  const SampleRef first = firstFrameOf(path);
  GstBuffer* buffer = gst_sample_get_buffer(first.get());
  GstVideoInfo info;
  gst_video_info_from_caps(&info, gst_sample_get_caps(first.get()));
  frame_ = std::make_unique<VideoFrame>(buffer, info, sceneRecordOf(buffer)->scene.orientation,
                                        GST_MAP_READ);
}

}  // namespace vidette

#include "gst/source/first_frame.hpp"

#include "gst/meta/scene_meta.hpp"
#include "gst/source/source.hpp"
#include "gst/support/graph.hpp"
#include "util/fail.hpp"
#include "util/url.hpp"

namespace vidette {

void forEachFrame(const std::string& path, const std::function<bool(GstSample*)>& visit,
                  unsigned decoderThreads) {
  forEachFrame(Source{.location = path}, visit, GST_CLOCK_TIME_NONE, decoderThreads);
}

void forEachFrame(const Source& source, const std::function<bool(GstSample*)>& visit,
                  GstClockTime patience, unsigned decoderThreads) {
  const ElementRef pipeline = hold(gst_pipeline_new(nullptr));
  GstElement* filter = addElement(pipeline.get(), "capsfilter", {{"caps", kPixelCaps}});
  GstElement* reader = addElement(pipeline.get(), sourceType(),
                                  {{"decoder-threads", std::to_string(decoderThreads)}});
  useSource(reader, source);
  link({reader, filter});
  addDiscardingSink(pipeline.get(), filter);
  bool any = false;
  bool wanted = true;
  const PadRef pad = padOf(filter, "src");
  onBuffers(filter, pad.get(), [&](GstBuffer* buffer) {
    if (!wanted) return;
    any = true;
    const SampleRef sample(gst_sample_new(
        buffer, CapsRef(gst_pad_get_current_caps(pad.get())).get(), nullptr, nullptr));
    wanted = visit(sample.get());
    if (!wanted) gst_bus_post(GST_ELEMENT_BUS(pipeline.get()), gst_message_new_eos(nullptr));
  });
  const std::string error = playToEnd(pipeline.get(), patience);
  if (!any || !error.empty())
    fail("cannot read a frame from ", withoutSecrets(source.location), error.empty() ? "" : ": ",
         error);
}

std::unique_ptr<VideoFrame> mapFrame(GstSample* sample) {
  GstBuffer* buffer = gst_sample_get_buffer(sample);
  GstVideoInfo info;
  gst_video_info_from_caps(&info, gst_sample_get_caps(sample));
  return std::make_unique<VideoFrame>(buffer, info, sceneRecordOf(buffer)->scene.orientation,
                                      GST_MAP_READ);
}

FirstFrame::FirstFrame(const std::string& path) {
  forEachFrame(path, [this](GstSample* sample) {
    frame_ = mapFrame(sample);
    return false;
  });
}

}  // namespace vidette

#include "pipeline/picture_outputs.hpp"

#include <gst/video/video.h>

#include "draw/hiding.hpp"
#include "gst/elements/elements.hpp"
#include "gst/encoding/upright_pixels.hpp"
#include "gst/meta/scene_meta.hpp"
#include "gst/support/pads.hpp"
#include "gst/support/video_frame.hpp"
#include "util/fail.hpp"
#include "util/log.hpp"

namespace vidette {

PictureOutputs::PictureOutputs(GstElement* pipeline, GstElement* upstream, const Input& input,
                               const Options& options)
    : pipeline_(pipeline) {
  const Outputs& outputs = input.settings->outputs;
  addDrawing(upstream, input, options);
  std::vector<std::string> urls{input.pushUrl, options.servedUrl};
  std::erase(urls, "");
  const std::size_t branches = urls.size() + (input.annotated.empty() ? 0 : 1);
  if (branches == 0) addDiscardingSink(pipeline, overlay_);
  GstElement* tee = branches > 1 ? addElement(pipeline, "tee") : nullptr;
  if (tee != nullptr) link({overlay_, tee});
  const auto branch = [&] { return tee != nullptr ? addQueue(tee) : overlay_; };

  const auto encoding = [&](const char* keyInterval) {
    return std::vector<Setting>{{"codec", outputs.codec.empty() ? "h264" : outputs.codec},
                                {"bitrate", std::to_string(outputs.bitrate)},
                                {"hardware", outputs.softwareEncoder ? "false" : "true"},
                                {"threads", std::to_string(input.settings->cores)},
                                {"key-int-max", keyInterval}};
  };
  if (!input.annotated.empty()) file_.emplace(pipeline, branch(), input.annotated, encoding("120"));
  if (file_ && input.settings->hides()) file_->leaveOutSoundTags();
  // A viewer waits for a keyframe.
  for (const std::string& url : urls)
    pushers_.emplace_back(pipeline, branch(), url, encoding("30"), options.notify);
}

std::string PictureOutputs::failure() const {
  for (const Pusher& pusher : pushers_) {
    if (std::string reason = pusher.failure(); !reason.empty()) return reason;
  }
  return "";
}

GstElement* PictureOutputs::addEnlarging(GstElement* upstream, int factor) {
  GstElement* scaler = addElement(pipeline_, "videoscale", {{"method", "catrom"}});
  GstElement* sized = addElement(pipeline_, "capsfilter");
  link({upstream, scaler, sized});
  onCaps(sized, padOf(upstream, "src").get(), [=](GstCaps* caps) {
    GstVideoInfo info;
    gst_video_info_from_caps(&info, caps);
    const std::string larger =
        concat("video/x-raw,width=", info.width * factor, ",height=", info.height * factor);
    gst_util_set_object_arg(G_OBJECT(sized), "caps", larger.c_str());
  });
  return sized;
}

GstElement* PictureOutputs::addQueue(GstElement* upstream) {
  GstElement* queue = addElement(pipeline_, "queue", {{"max-size-buffers", "2"}});
  link({upstream, queue});
  // A slow encoder must not hold up a live source's results. It drops frames instead.
  const auto leaks = std::make_shared<std::atomic<bool>>();
  const PadRef sink = padOf(queue, "sink");
  onCaps(queue, sink.get(), [leaks, queue, pad = sink.get()](GstCaps* /*caps*/) {
    *leaks = isUpstreamLive(pad);
    if (*leaks)
      g_object_set(queue, "max-size-buffers", 0, "max-size-bytes", 0, "max-size-time", guint64{0},
                   nullptr);
  });
  addProbe(queue, sink.get(), GST_PAD_PROBE_TYPE_BUFFER, [leaks, queue](GstPadProbeInfo* info) {
    // Frames that waited for a slow model come in bursts.
    constexpr guint kMaxLiveFrames = 16;
    guint held = 0;
    if (*leaks) g_object_get(queue, "current-level-buffers", &held, nullptr);
    if (held < kMaxLiveFrames) return GST_PAD_PROBE_OK;
    logDebug(Topic::Output, "the encoder is behind, so a frame is not drawn");
    traceOf(gst_pad_probe_info_get_buffer(info)).count(StreamTelemetry::Counter::PreviewDiscarded);
    return GST_PAD_PROBE_DROP;
  });
  return queue;
}

void PictureOutputs::addDrawing(GstElement* upstream, const Input& input, const Options& options) {
  const Outputs& outputs = input.settings->outputs;
  overlay_ = addElement(pipeline_, overlayType(), {{"draw", outputs.draw ? "true" : "false"}});
  HidingStyle hiding = input.settings->hiding();
  if (!input.onGpu()) hiding.enlargement = std::max(options.enlargement, 1);
  useHiding(overlay_, hiding);
  GstElement* queue = addQueue(upstream);
  if (input.onGpu()) {
    link({queue, overlay_});
  } else {
    // Grey video is widened, so that boxes keep their colours. Other formats pass through.
    GstElement* colored = addElement(pipeline_, "capsfilter", {{"caps", kColorPixelCaps}});
    link({options.enlargement > 1 ? addEnlarging(queue, options.enlargement) : queue,
          addElement(pipeline_, "videoconvert"), colored});
    linkUpright(pipeline_, colored, overlay_);
  }
  const PadRef drawn = padOf(overlay_, "src");
  onBuffers(overlay_, drawn.get(), [options, pad = drawn.get()](GstBuffer* buffer) {
    const auto record = sceneRecordOf(buffer);
    if (record) record->trace.pass(StreamTelemetry::Point::Draw);
    if (options.window == nullptr || *options.windowClosed) return;
    const CapsRef caps(gst_pad_get_current_caps(pad));
    if (!options.window->show(caps.get(), buffer, record && record->scene.utcNs))
      *options.windowClosed = true;
    if (record) record->trace.pass(StreamTelemetry::Point::Swap);
  });
}

}  // namespace vidette

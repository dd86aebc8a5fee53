#include "streaming/input_graph.hpp"

#include <gst/video/video.h>

#include <utility>

#include "analytics/site.hpp"
#include "core/fail.hpp"
#include "core/host.hpp"
#include "core/text.hpp"
#include "gst/elements/elements.hpp"
#include "gst/support/filter_element.hpp"
#include "gst/support/graph.hpp"
#include "gst/support/video_frame.hpp"
#include "model/executor.hpp"
#include "streaming/upright_pixels.hpp"
#include "vidette/gst.h"

namespace vidette {
namespace {

void onBuffer(GstElement* element, std::function<void(GstPad*, GstBuffer*)> handle) {
  const PadRef source = padOf(element, "src");
  GstPad* pad = source.get();  // The element keeps it alive.
  addProbe(element, pad, GST_PAD_PROBE_TYPE_BUFFER,
           [pad, handle = std::move(handle)](GstPadProbeInfo* info) {
             handle(pad, gst_pad_probe_info_get_buffer(info));
             return GST_PAD_PROBE_OK;
           });
}

/// Starts a new branch of a running pipeline, from its end.
void startDownstreamOf(GstElement* element) {
  if (element->srcpads != nullptr) {
    const PadRef peer(gst_pad_get_peer(GST_PAD(element->srcpads->data)));
    startDownstreamOf(GST_PAD_PARENT(peer.get()));
  }
  gst_element_sync_state_with_parent(element);
}

/// A decoder's threads cost CPU time of their own. While a model on the CPU sees every frame, it
/// needs most of the cores, and the decoder keeps up with half of them.
int decoderThreads(const Stages& stages) {
  if (stages.onFrames.empty()) return 0;
  const LoadedStage& first = stages.onFrames.front();
  if (first.stage.interval > 1 || first.executor->model().network->device != "cpu") return 0;
  return std::clamp(usableCores() / 2, 1, 16);
}

}  // namespace

InputGraph::InputGraph(const Input& input, const GraphContext& context, Deliver deliver)
    : stages_(context.stages),
      deliver_(std::move(deliver)),
      pipeline_(hold(gst_pipeline_new(nullptr))) {
  source_ = addElement(pipeline(), sourceType(),
                       {{"location", input.path},
                        {"source-id", input.id},
                        {"decoder-threads", std::to_string(decoderThreads(stages_))}});
  onBuffer(source_, [this](GstPad* /*pad*/, GstBuffer* /*buffer*/) { flowing_ = true; });
  if (stages_.onFrames.empty() || (input.sound && !stages_.onSound.empty())) {
    addListening(source_);
  } else {
    addVideo(input, context);
  }
}

InputGraph::~InputGraph() {
  gst_element_set_state(pipeline(), GST_STATE_NULL);
}

GstElement* InputGraph::addStages(GstElement* upstream, const std::vector<LoadedStage>& stages) {
  for (const auto& [stage, executor] : stages) {
    GstElement* infer = addElement(pipeline(), stage.chained ? classifyType() : inferType(),
                                   {{"inference-interval", std::to_string(stage.interval)},
                                    {"object-class", join(stage.objectClasses, ",")},
                                    {"reclassify-interval", std::to_string(stage.refresh)},
                                    {"tiles", stage.tiles ? "true" : "false"},
                                    {"tile-size", std::to_string(stage.tileSize)}});
    useExecutor(infer, executor);
    link({std::exchange(upstream, infer), infer});
  }
  return upstream;
}

void InputGraph::addVideo(const Input& input, const GraphContext& context) {
  const Recipe& recipe = *input.recipe;
  GstElement* last = addStages(addStages(source_, stages_.onFrames), stages_.forTracking);
  if (recipe.track && !input.still) {
    tracker_ = addElement(pipeline(), trackType());
    link({std::exchange(last, tracker_), tracker_});
  }
  last = addStages(last, stages_.onObjects);
  if (!isEmpty(recipe.site)) {
    GstElement* zones = addElement(pipeline(), zonesType());
    useSite(zones, recipe.site);
    link({std::exchange(last, zones), zones});
  }
  onBuffer(last, [this](GstPad* pad, GstBuffer* buffer) {
    const auto record = sceneRecordOf(buffer);
    deliver_(upright(record->scene), [&] {
      GstVideoInfo info;
      gst_video_info_from_caps(&info, CapsRef(gst_pad_get_current_caps(pad)).get());
      return std::make_unique<VideoFrame>(buffer, info, record->scene.orientation, GST_MAP_READ);
    });
  });
  if (context.window != nullptr || !input.annotated.empty())
    last = addDrawing(last, recipe.outputs, context);
  if (input.annotated.empty()) {
    addDiscardingSink(last);
  } else {
    file_.emplace(pipeline(), last, input.annotated);
  }
  if (input.still || (!file_ && stages_.onSound.empty())) return;
  g_object_set(source_, "audio-caps",
               stages_.onSound.empty() ? AnnotatedFile::kKeptAudio : "audio/x-raw", nullptr);
  const auto onPadAdded = +[](GstElement* source, GstPad* pad, InputGraph* self) {
    guarded(source, [&] { self->connectSound(pad); });
  };
  g_signal_connect(source_, "pad-added", G_CALLBACK(onPadAdded), this);
}

void InputGraph::addListening(GstElement* upstream) {
  GstElement* last = addStages(upstream, stages_.onSound);
  onBuffer(last, [this](GstPad* /*pad*/, GstBuffer* buffer) {
    for (Scene& window : windowsOf(buffer)) deliver_(std::move(window), nullptr);
  });
  addDiscardingSink(last);
}

void InputGraph::connectSound(GstPad* pad) {
  if (stages_.onSound.empty() && file_) return file_->addAudio(pad, false);
  GstElement* tee = addElement(pipeline(), "tee");
  addListening(tee);
  startDownstreamOf(tee);
  if (file_) file_->addAudio(PadRef(gst_element_request_pad_simple(tee, "src_%u")).get(), true);
  link(pad, padOf(tee, "sink").get());
}

GstElement* InputGraph::addEnlarging(GstElement* upstream, int factor) {
  GstElement* scaler = addElement(pipeline(), "videoscale", {{"method", "catrom"}});
  GstElement* sized = addElement(pipeline(), "capsfilter");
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

GstElement* InputGraph::addDrawing(GstElement* upstream, const Outputs& outputs,
                                   const GraphContext& context) {
  overlay_ = addElement(pipeline(), overlayType(),
                        {{"blur", join(outputs.blur, ",")},
                         {"pixelate", join(outputs.pixelate, ",")},
                         {"draw", outputs.draw ? "true" : "false"}});
  GstElement* queue = addElement(pipeline(), "queue", {{"max-size-buffers", "2"}});
  // Grey video is widened, so that boxes keep their colours. Other formats pass through.
  GstElement* colored = addElement(pipeline(), "capsfilter", {{"caps", kColorPixelCaps}});
  link({upstream, queue});
  link({stages_.enlargement > 1 ? addEnlarging(queue, stages_.enlargement) : queue,
        addElement(pipeline(), "videoconvert"), colored});
  linkUpright(pipeline(), colored, overlay_);
  if (context.window != nullptr) {
    onBuffer(overlay_, [&context](GstPad* pad, GstBuffer* buffer) {
      const CapsRef caps(gst_pad_get_current_caps(pad));
      if (!*context.stopping && !context.window->show(caps.get(), buffer)) *context.stopping = true;
    });
  }
  return overlay_;
}

void InputGraph::addDiscardingSink(GstElement* upstream) {
  GstElement* sink =
      addElement(pipeline(), "fakesink", {{"async", "false"}, {"enable-last-sample", "false"}});
  link({upstream, sink});
  // Unless the sink takes padded planes, the decoder copies every frame into tight ones.
  addProbe(sink, padOf(sink, "sink").get(), GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
           [](GstPadProbeInfo* info) {
             GstQuery* query = gst_pad_probe_info_get_query(info);
             if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
             gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
             return GST_PAD_PROBE_HANDLED;
           });
}

bool InputGraph::isFromSource(GstMessage* message) const {
  return gst_object_has_as_ancestor(GST_MESSAGE_SRC(message), GST_OBJECT(source_));
}

std::optional<std::int64_t> InputGraph::durationNs() const {
  gint64 duration = 0;
  const bool known =
      flowing_ && gst_pad_query_duration(padOf(source_, "src").get(), GST_FORMAT_TIME, &duration);
  return known && duration > 0 ? std::optional(duration) : std::nullopt;
}

bool InputGraph::endEarly() {
  if (!flowing_) return false;
  // Sent past the source, which may have failed, and whose demuxer would take it for a cut file.
  for (const char* name : {"src", "audio"}) {
    const PadRef pad = padOf(source_, name);
    const PadRef peer(pad ? gst_pad_get_peer(pad.get()) : nullptr);
    if (peer) gst_pad_send_event(peer.get(), gst_event_new_eos());
  }
  return true;
}

void InputGraph::close(bool keep) {
  gst_element_set_state(pipeline(), GST_STATE_NULL);
  if (keep && file_) file_->commit();
}

std::vector<Summary::Step> InputGraph::steps() const {
  std::vector<Summary::Step> steps;
  for (const auto& [name, element] : {std::pair("track", tracker_), std::pair("draw", overlay_)}) {
    if (element == nullptr) continue;
    const StepClock::Reading time =
        dynamic_cast<FilterElement&>(*Element::of(element)).clock().read();
    steps.push_back({name, time.calls, time.cpuSeconds, time.wallSeconds});
  }
  return steps;
}

}  // namespace vidette

#include "pipeline/input_graph.hpp"

#include <gst/video/video.h>

#include <cmath>
#include <utility>

#include "analytics/site.hpp"
#include "core/mapping.hpp"
#include "gst/base/filter_element.hpp"
#include "gst/elements/elements.hpp"
#include "gst/inference/model_properties.hpp"
#include "gst/live/camera_feed.hpp"
#include "gst/meta/events.hpp"
#include "gst/support/graph.hpp"
#include "gst/support/video_frame.hpp"
#include "model/executor.hpp"
#include "util/fail.hpp"
#include "vidette/gst.h"

namespace vidette {
namespace {

/// Starts a new branch of a running pipeline, from its end.
void startDownstreamOf(GstElement* element) {
  if (element->srcpads != nullptr) {
    const PadRef peer(gst_pad_get_peer(GST_PAD(element->srcpads->data)));
    startDownstreamOf(GST_PAD_PARENT(peer.get()));
  }
  gst_element_sync_state_with_parent(element);
}

/// Puts stored results on the frames that pass. One that has none counts as not inferred.
GstElement* addStored(GstElement* pipeline, GstElement* upstream,
                      const std::function<std::optional<Scene>(const Scene&)>& stored) {
  GstElement* after = addElement(pipeline, "identity");
  link({upstream, after});
  addProbe(after, padOf(after, "sink").get(), GST_PAD_PROBE_TYPE_BUFFER,
           [stored](GstPadProbeInfo* info) {
             Annotations annotations(gst_pad_probe_info_get_buffer(info));
             annotations.record().offeredToModel = true;
             Scene& blank = annotations.scene();
             if (std::optional<Scene> scene = stored(blank)) {
               bringInto(blank, *scene);
               scene->orientation = blank.orientation;
               blank = std::move(*scene);
             }
             BufferRef buffer(gst_pad_probe_info_get_buffer(info));
             std::move(annotations).write(buffer);
             info->data = buffer.release();
             return GST_PAD_PROBE_OK;
           });
  return after;
}

/// A decoder's threads cost CPU time of their own. While a model on the CPU sees every frame, it
/// needs most of the cores, and the decoder keeps up with half of its source's share.
int decoderThreads(const Stages& stages, const SourceSettings& settings) {
  if (stages.onFrames.empty()) return 0;
  const LoadedStage& first = stages.onFrames.front();
  const bool busy = first.stage.interval == 1 && !first.stage.motion &&
                    first.executor->model().network->isOnCpu();
  return std::max(settings.cores / (busy ? 2 : 1), 1);
}

}  // namespace

InputGraph::InputGraph(const Input& input, const GraphContext& context, Deliver deliver)
    : stages_(*context.stages),
      deliver_(std::move(deliver)),
      pipeline_(hold(gst_pipeline_new(nullptr))) {
  const SourceSettings& settings = *input.settings;
  const bool skips = settings.skipDecoding && !stages_.onFrames.empty();
  source_ = addElement(
      pipeline(), sourceType(),
      {{"decoder-threads", std::to_string(decoderThreads(stages_, settings))},
       {"needed-interval", std::to_string(skips ? stages_.onFrames.front().stage.interval : 1)},
       {"skip-still", settings.skipStill ? "true" : "false"}});
  if (settings.stages.front().tiles) expectSmallObjects(source_);
  Source source = settings.source;
  source.location = input.live() ? input.liveLocation : input.path;
  source.id = input.id;
  useSource(source_, source);
  useTelemetry(source_, context.telemetry);
  if (input.camera)
    useCamera(source_, {feedOf(*input.camera), std::llround(source.backgroundSeconds * kSecondNs)});
  addProbe(source_, padOf(source_, "src").get(),
           GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_BUFFER_LIST,
           [this](GstPadProbeInfo* /*info*/) {
             return settle(Flow::Begun) == Flow::Begun ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
           });
  if (!context.stored && (stages_.onFrames.empty() || (input.sound && !stages_.onSound.empty()))) {
    addListening(source_);
  } else {
    addVideo(input, context);
  }
}

InputGraph::~InputGraph() {
  gst_element_set_state(pipeline(), GST_STATE_NULL);
}

GstElement* InputGraph::addStages(GstElement* upstream, const std::vector<LoadedStage>& stages,
                                  bool everyTurn) {
  for (const auto& [stage, executor] : stages) {
    GstElement* infer = addElement(pipeline(), stage.chained ? classifyType() : inferType());
    useSettings(infer, {{stage}, "", everyTurn});
    useExecutor(infer, executor);
    link({std::exchange(upstream, infer), infer});
  }
  return upstream;
}

GstElement* InputGraph::addZones(GstElement* upstream, const Site& site, const Input& input) {
  GstElement* zones =
      addElement(pipeline(), zonesType(), {{"start-time", input.settings->source.startTime}});
  useSite(zones, site);
  link({upstream, zones});
  return zones;
}

GstElement* InputGraph::addAnalysis(GstElement* upstream, const Input& input) {
  const SourceSettings& settings = *input.settings;
  const Site& site = settings.site;
  // A scan, or a photo that has lost its EXIF data, may lie any way up.
  GstElement* last = addStages(upstream, stages_.onFrames, input.still && settings.hidesClasses());
  // A live source may be given another site at any time.
  if (input.live() || !site.ignore.empty())
    last = ignorer_ = addZones(last, {.ignore = site.ignore}, input);
  last = addStages(last, stages_.forTracking);
  if (settings.track && !input.still) {
    tracker_ = addElement(pipeline(), trackType());
    link({std::exchange(last, tracker_), tracker_});
  }
  last = addStages(last, stages_.onObjects);
  if (input.live() || !isEmpty(site)) last = zones_ = addZones(last, site, input);
  return last;
}

void InputGraph::changeSite(const Site& site) {
  if (zones_ == nullptr) return;
  useSite(ignorer_, {.ignore = site.ignore});
  useSite(zones_, site);
}

void InputGraph::addVideo(const Input& input, const GraphContext& context) {
  const SourceSettings& settings = *input.settings;
  GstElement* last = source_;
  if (input.onGpu()) {
    last = addElement(pipeline(), "capsfilter", {{"caps", kGlCaps}});
    link({source_, addElement(pipeline(), "glupload"), addElement(pipeline(), "glcolorconvert"),
          last});
  }
  last = context.stored ? addStored(pipeline(), last, context.stored) : addAnalysis(last, input);
  const PadRef end = padOf(last, "src");
  onBuffers(last, end.get(), [this, pad = end.get()](GstBuffer* buffer) {
    const auto record = sceneRecordOf(buffer);
    record->trace.pass(StreamTelemetry::Point::Result);
    deliver_(upright(record->scene), record->trace, [&] {
      GstVideoInfo info;
      gst_video_info_from_caps(&info, CapsRef(gst_pad_get_current_caps(pad)).get());
      const auto frame =
          std::make_shared<VideoFrame>(buffer, info, record->scene.orientation, GST_MAP_READ);
      return std::shared_ptr<const ImageView>(frame, &frame->view());
    });
  });
  deliverOutages(last);
  if (settings.draws()) {
    pictures_.emplace(pipeline(), last, input, context.pictures);
  } else {
    addDiscardingSink(pipeline(), last);
  }
  writesSound_ = file() != nullptr && !settings.outputs.mute;
  if (input.still || (!writesSound_ && stages_.onSound.empty())) return;
  g_object_set(source_, "audio-caps",
               stages_.onSound.empty() ? AnnotatedFile::kKeptAudio : "audio/x-raw", nullptr);
  const auto onPadAdded = +[](GstElement* source, GstPad* pad, InputGraph* self) {
    guarded(source, [&] { self->connectSound(pad); });
  };
  g_signal_connect(source_, "pad-added", G_CALLBACK(onPadAdded), this);
}

void InputGraph::addListening(GstElement* upstream) {
  GstElement* last = addStages(upstream, stages_.onSound);
  onBuffers(last, padOf(last, "src").get(), [this](GstBuffer* buffer) {
    for (Scene& window : windowsOf(buffer)) deliver_(std::move(window), {}, nullptr);
  });
  deliverOutages(last);
  addDiscardingSink(pipeline(), last);
}

void InputGraph::deliverOutages(GstElement* last) {
  addProbe(last, padOf(last, "src").get(), GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
           [this](GstPadProbeInfo* info) {
             std::optional<Scene> scene = framelessSceneIn(gst_pad_probe_info_get_event(info));
             if (!scene) return GST_PAD_PROBE_OK;
             deliver_(std::move(*scene), {}, nullptr);
             return GST_PAD_PROBE_DROP;
           });
}

void InputGraph::connectSound(GstPad* pad) {
  if (stages_.onSound.empty()) return file()->addAudio(pad, false);
  GstElement* tee = addElement(pipeline(), "tee");
  addListening(tee);
  startDownstreamOf(tee);
  if (writesSound_)
    file()->addAudio(PadRef(gst_element_request_pad_simple(tee, "src_%u")).get(), true);
  link(pad, padOf(tee, "sink").get());
}

bool InputGraph::isFromSource(GstMessage* message) const {
  return gst_object_has_as_ancestor(GST_MESSAGE_SRC(message), GST_OBJECT(source_));
}

std::optional<std::int64_t> InputGraph::durationNs() const {
  gint64 duration = 0;
  const bool known = flow_ == Flow::Begun && gst_pad_query_duration(padOf(source_, "src").get(),
                                                                    GST_FORMAT_TIME, &duration);
  return known && duration > 0 ? std::optional(duration) : std::nullopt;
}

InputGraph::Flow InputGraph::settle(Flow wanted) {
  Flow found = Flow::Waiting;
  return flow_.compare_exchange_strong(found, wanted) ? wanted : found;
}

bool InputGraph::endEarly() {
  if (settle(Flow::Cancelled) == Flow::Cancelled) return false;
  // Sent past the source, which may have failed. The sound would run on once the video has ended.
  for (const char* name : {"audio", "src"}) {
    const PadRef pad = padOf(source_, name);
    const PadRef peer(pad ? gst_pad_get_peer(pad.get()) : nullptr);
    if (peer) gst_pad_send_event(peer.get(), gst_event_new_eos());
  }
  return true;
}

void InputGraph::close(bool keep) {
  gst_element_set_state(pipeline(), GST_STATE_NULL);
  if (keep && file() != nullptr) file()->commit();
}

std::vector<Summary::Step> InputGraph::steps() const {
  std::vector<Summary::Step> steps;
  for (const auto& [name, element] :
       {std::pair("track", tracker_),
        std::pair("draw", pictures_ ? pictures_->overlay() : nullptr)}) {
    if (element == nullptr) continue;
    const StepClock::Reading time =
        dynamic_cast<FilterElement&>(*Element::of(element)).clock().read();
    steps.push_back({name, time.calls, time.cpuSeconds, time.wallSeconds});
  }
  return steps;
}

}  // namespace vidette

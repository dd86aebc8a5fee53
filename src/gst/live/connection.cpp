#include "gst/live/connection.hpp"

#include <algorithm>

#include "core/timeline.hpp"
#include "gst/live/ffmpeg_decoder.hpp"
#include "gst/live/sound_guard.hpp"
#include "gst/support/barrier.hpp"
#include "gst/support/decoding.hpp"
#include "gst/support/graph.hpp"
#include "gst/support/media_samples.hpp"
#include "gst/support/pads.hpp"
#include "media/parts.hpp"
#include "util/fail.hpp"
#include "util/log.hpp"
#include "util/wall_time.hpp"

namespace vidette {
namespace {

using Stop = StreamTelemetry::Point;
using Loss = StreamTelemetry::Counter;

// What may wait for the decoder. Past any of these, it starts again at a keyframe.
constexpr guint64 kMaxQueuedNs = 2 * GST_SECOND;
constexpr guint kMaxQueuedBytes = 16 << 20;
constexpr guint kMaxQueuedFrames = 120;

bool isOverfull(GstElement* queue) {
  guint64 time = 0;
  guint bytes = 0;
  guint frames = 0;
  g_object_get(queue, "current-level-time", &time, "current-level-bytes", &bytes,
               "current-level-buffers", &frames, nullptr);
  return frames > 1 &&
         (time > kMaxQueuedNs || bytes > kMaxQueuedBytes || frames > kMaxQueuedFrames);
}

void noteSkipping(Connection::Decoded& decoded) {
  const GstBuffer& frame = *decoded.buffer;
  decoded.undecodedBefore = static_cast<unsigned>(frame.offset_end - frame.offset - 1);
  decoded.afterStill = GST_BUFFER_FLAG_IS_SET(&frame, kAfterStillFlag);
  if (const std::int64_t sinceNs = decoded.times[static_cast<std::size_t>(Stop::DecodeInput)])
    decoded.keptNs = steadyNowNs() - sinceNs;
}

}  // namespace

Connection::Connection(const Options& options, const Attempt& attempt, Listener& listener)
    : options_(options),
      listener_(listener),
      byPts_(options.makeSceneWatch ? 4096 : FrameTimes::kUsualCount),
      receiver_(attempt, hooks()) {}

Connection::~Connection() {
  closing_.request_stop();
  receiver_.stop();
}

Receiver::Hooks Connection::hooks() {
  return {.announce = [this](Medium medium) { return announce(medium); },
          .onStream = [this](GstPad* pad) { addStream(pad); },
          .leads = [this](Medium medium) { return leads(medium); },
          .onArrival =
              [this](Medium medium, GstClockTime pts, std::int64_t arrivedNs) {
                if (leads(medium)) byPts_.note(pts, {arrivedNs});
              }};
}

bool Connection::announce(Medium medium) {
  if (options_.caps.at(indexOf(medium)).empty() || announced_.at(indexOf(medium)).exchange(true))
    return false;
  if (medium == Medium::Sound) awaitsSound_ = true;
  return true;
}

bool Connection::leads(Medium medium) const {
  return medium == Medium::Video || !announced_[indexOf(Medium::Video)];
}

void Connection::run(const std::stop_token& stop) {
  const auto signs = [this] {
    return Watchdog::Signs{.frames = decoded_.exchange(false) || handingOver_ > 0,
                           .awaitsSound = awaitsSound_};
  };
  const char* wanted =
      options_.caps[0].empty() ? "sound that can be decoded" : "video that can be decoded";
  if (!receiver_.play(stop, signs, wanted)) return;
  if (receiver_.gaveOnePicture() && mayEnd_)
    receiver_.report(Report::Note, concat("gave one picture. ", kPollAdvice));
  if (mayEnd_) return;
  if (receiver_.gaveOnePicture()) fail("the URL gives one picture, not a stream. ", kPollAdvice);
  fail("the stream ended");
}

void Connection::addStream(GstPad* pad) {
  const CapsRef caps = capsOfStream(pad);
  const std::string kind = nameOf(caps.get());
  const Medium medium = kind.starts_with("audio/") ? Medium::Sound : Medium::Video;
  const bool video = isPictureKind(kind);
  const std::string& wanted = options_.caps.at(indexOf(medium));
  GstElement* pipeline = receiver_.pipeline();
  GstElement* sink = addUnsyncedSink(pipeline);
  std::vector<GstElement*> chain{sink};
  const bool usable = (video || medium == Medium::Sound) && !wanted.empty();
  if (usable && !canDecode(caps.get())) {
    const std::string problem = "no decoder is installed for " + kind;
    if (video || options_.caps[indexOf(Medium::Video)].empty()) fail(problem);
    awaitsSound_ = false;
    receiver_.report(Report::NoSound, problem);
  } else if (usable && !connected_.at(indexOf(medium)).exchange(true)) {
    announced_.at(indexOf(medium)) = true;
    chain = {video ? addVideoConverter(pipeline) : addElement(pipeline, "audioconvert")};
    if (!video) chain.push_back(addElement(pipeline, "audioresample"));
    chain.insert(chain.end(), {addElement(pipeline, "capsfilter", {{"caps", wanted}}), sink});
    addTap(sink, medium);
    if (video) acceptPaddedFrames(sink);
    link(chain);
    GstElement* queue = addElement(pipeline, "queue",
                                   {{"max-size-time", "0"},
                                    {"max-size-bytes", std::to_string(2 * kMaxQueuedBytes)},
                                    {"max-size-buffers", std::to_string(2 * kMaxQueuedFrames)},
                                    {"silent", "true"}});
    if (video) addGate(queue);
    const std::vector<GstElement*> decoding = addDecoding(caps.get(), chain.front());
    chain.insert(chain.begin(), decoding.begin(), decoding.end());
    link({queue, chain.front()});
    chain.insert(chain.begin(), queue);
    if (!video) chain.insert(chain.begin(), SoundGuard::addBefore(pipeline, chain));
  }
  startElements(chain);
  link(pad, padOf(chain.front(), "sink").get());
}

bool Connection::triesFfmpegsHardware(GstCaps* caps) const {
  const std::string decoder = ffmpegDecoderFor(options_.decoder);
  if (decoder != "auto") return decoder != "software";
  return options_.mayUseFfmpeg && options_.location.shared.keyframeEveryNs == 0 &&
         !hasHardwareDecoder(caps) && mediaPart() != nullptr &&
         std::ranges::any_of(kAutoHardwareKinds,
                             [](const char* kind) { return mediaPart()->hasHardware(kind); });
}

std::vector<GstElement*> Connection::addDecoding(GstCaps* caps, GstElement* next) {
  const std::string kind = nameOf(caps);
  const bool raw = kind.ends_with("/x-raw");
  if (isPictureKind(kind) && (options_.makeSceneWatch || (!raw && triesFfmpegsHardware(caps)))) {
    const auto note = [this](const std::string& text) { receiver_.report(Report::Note, text); };
    const auto log = [](const std::string& text) { logInfo(Topic::Live, text); };
    std::vector<GstElement*> chain =
        addFfmpegDecoder(receiver_.pipeline(), caps,
                         {.threads = options_.decoderThreads,
                          .notify = note,
                          .makeSceneWatch = options_.makeSceneWatch,
                          .decoder = ffmpegDecoderFor(options_.decoder),
                          .log = log},
                         [this] { return discards_.load(); });
    if (!chain.empty()) {
      skipsStill_ = options_.makeSceneWatch != nullptr;
      link({chain.back(), next});
      return chain;
    }
    if (options_.makeSceneWatch)
      note("has a codec in which still scenes cannot be skipped, so every frame is decoded");
    if (options_.decoder != "auto" && options_.decoder != "software")
      note(concat("has a codec that is not decoded with ", options_.decoder));
  }
  if (raw) return {};
  GstElement* decoder = addDecoder(receiver_.pipeline(), next);
  if (options_.decoder == "software") g_object_set(decoder, "force-sw-decoders", TRUE, nullptr);
  tuneDecoder(decoder, next, options_.decoderThreads);
  if (options_.location.shared.keyframeEveryNs > 0) decodeKeyframesAtOnce(decoder);
  return {decoder};
}

StreamTelemetry::Times Connection::passPoint(Stop point, GstBuffer* buffer) {
  StreamTelemetry& telemetry = *options_.telemetry;
  StreamTelemetry::Times times = byPts_.find(GST_BUFFER_PTS(buffer));
  const std::int64_t nowNs = times.at(static_cast<std::size_t>(point)) = steadyNowNs();
  if (point == Stop::AccessUnit) {
    const bool rtp = options_.location.kind == LiveLocation::Kind::Rtsp;
    if (rtp && times[0] == 0) telemetry.count(Loss::UnmatchedRtp);
    if (times[0] == 0) times[0] = nowNs;
    telemetry.pass(Stop::Input, times[0]);
  }
  if (point == Stop::DecodeOutput && times[0] == 0) telemetry.count(Loss::UnmatchedDecode);
  if (point != Stop::DecodeOutput) byPts_.note(GST_BUFFER_PTS(buffer), times);
  telemetry.pass(point, nowNs, times);
  return times;
}

void Connection::addGate(GstElement* queue) {
  // A stream that refreshes bit by bit has no keyframe to wait for.
  constexpr std::int64_t kLongestWaitNs = 15 * kSecondNs;
  addProbe(queue, padOf(queue, "sink").get(), GST_PAD_PROBE_TYPE_BUFFER,
           [this, queue, shutNs = std::optional(steadyNowNs())](GstPadProbeInfo* info) mutable {
             GstBuffer* unit = gst_pad_probe_info_get_buffer(info);
             passPoint(Stop::AccessUnit, unit);
             if (discards_ && isOverfull(queue)) {
               shutNs = steadyNowNs();
             } else if (shutNs && (!GST_BUFFER_FLAG_IS_SET(unit, GST_BUFFER_FLAG_DELTA_UNIT) ||
                                   steadyNowNs() - *shutNs > kLongestWaitNs)) {
               shutNs.reset();
             }
             if (!shutNs) return GST_PAD_PROBE_OK;
             options_.telemetry->count(Loss::EncodedDiscarded);
             return GST_PAD_PROBE_DROP;
           });
  onBuffers(queue, padOf(queue, "src").get(),
            [this](GstBuffer* unit) { passPoint(Stop::DecodeInput, unit); });
}

void Connection::addTap(GstElement* sink, Medium medium) {
  const PadRef owned = padOf(sink, "sink");
  GstSegment first;
  gst_segment_init(&first, GST_FORMAT_TIME);
  addProbe(sink, owned.get(), GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
           [this, medium, pad = owned.get(), segment = first](GstPadProbeInfo* info) mutable {
             if ((info->type & GST_PAD_PROBE_TYPE_BUFFER) == 0) {
               GstEvent* event = gst_pad_probe_info_get_event(info);
               if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT)
                 gst_event_copy_segment(event, &segment);
               if (GST_EVENT_TYPE(event) == GST_EVENT_TAG && medium == Medium::Video)
                 listener_.takeTags(share(event));
               return GST_PAD_PROBE_OK;
             }
             std::call_once(begun_, [&] { learnNature(pad); });
             Decoded decoded{medium,
                             BufferRef(static_cast<GstBuffer*>(std::exchange(info->data, nullptr))),
                             CapsRef(gst_pad_get_current_caps(pad)),
                             {},
                             {}};
             decoded.timeNs = runningTimeIn(segment, decoded.buffer.get());
             if (medium == Medium::Video) {
               decoded.times = passPoint(Stop::DecodeOutput, decoded.buffer.get());
               if (skipsStill_) noteSkipping(decoded);
             } else if (leads(medium)) {
               options_.telemetry->pass(Stop::DecodeOutput, steadyNowNs());
             }
             if (medium == Medium::Sound) awaitsSound_ = false;
             const int busy = leads(medium) ? 1 : 0;
             handingOver_ += busy;
             guarded(receiver_.pipeline(),
                     [&] { listener_.take(std::move(decoded), closing_.get_token()); });
             handingOver_ -= busy;
             if (busy != 0) decoded_ = true;
             return GST_PAD_PROBE_HANDLED;
           });
}

void Connection::learnNature(GstPad* sink) {
  Nature nature{.live = options_.location.shared.feed || isUpstreamLive(sink),
                .finite = receiver_.isFinite(),
                .hasVideo = announced_[indexOf(Medium::Video)],
                .hasSound = announced_[indexOf(Medium::Sound)]};
  // A parser guesses at the length of an endless stream, so only a protocol is believed.
  const bool rtsp = options_.location.kind == LiveLocation::Kind::Rtsp;
  gint64 duration = 0;
  if ((nature.finite || rtsp || receiver_.readsAhead()) &&
      gst_pad_peer_query_duration(sink, GST_FORMAT_TIME, &duration) && duration > 0) {
    nature.durationNs = duration;
    nature.finite = true;
  }
  if (receiver_.readsAhead()) nature.live = false;
  mayEnd_ = nature.finite || (!nature.live && receiver_.isLocal());
  const bool pushed =
      options_.location.kind == LiveLocation::Kind::OtherUrl && !receiver_.readsAhead();
  discards_ = nature.live || (pushed && !nature.finite);
  listener_.begin(nature);
}

}  // namespace vidette

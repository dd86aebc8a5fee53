#include "gst/live/connection.hpp"

#include "core/fail.hpp"
#include "core/timeline.hpp"
#include "core/wall_time.hpp"
#include "gst/support/barrier.hpp"
#include "gst/support/decoding.hpp"
#include "gst/support/graph.hpp"
#include "gst/support/pads.hpp"

namespace vidette {
namespace {

using Stop = StreamTelemetry::Point;
using Loss = StreamTelemetry::Counter;

// What may wait for the decoder. Past any of these, it starts again at a keyframe.
constexpr guint64 kMaxQueuedNs = 2 * GST_SECOND;
constexpr guint kMaxQueuedBytes = 16 << 20;
constexpr guint kMaxQueuedFrames = 120;

std::size_t indexOf(Medium medium) {
  return static_cast<std::size_t>(medium);
}

/// The packets of one frame share a timestamp and a sender.
std::uint64_t frameKeyOf(GstBuffer* packet) {
  std::uint64_t key = 0;
  gst_buffer_extract(packet, 4, &key, sizeof key);
  return key;
}

bool isOverfull(GstElement* queue) {
  guint64 time = 0;
  guint bytes = 0;
  guint frames = 0;
  g_object_get(queue, "current-level-time", &time, "current-level-bytes", &bytes,
               "current-level-buffers", &frames, nullptr);
  return frames > 1 &&
         (time > kMaxQueuedNs || bytes > kMaxQueuedBytes || frames > kMaxQueuedFrames);
}

std::string reasonIn(GstMessage* message) {
  GError* error = nullptr;
  gst_message_parse_error(message, &error, nullptr);
  const Owned<GError, g_error_free> owned(error);
  if (g_error_matches(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_AUTHORIZED))
    return "the login is missing or was refused";
  std::string text = textOf(message);
  if (text.find("Failed to connect") != std::string::npos) return "cannot connect";
  return text;
}

}  // namespace

Connection::Connection(const Options& options, unsigned attempt, Listener& listener)
    : options_(options), listener_(listener), receiver_(options.location, attempt, hooks()) {}

Connection::~Connection() {
  closing_.request_stop();
  gst_element_set_state(receiver_.pipeline(), GST_STATE_NULL);
}

Receiver::Hooks Connection::hooks() {
  return {.announce = [this](Medium medium) { return announce(medium); },
          .onStream = [this](GstPad* pad) { addStream(pad); },
          .onData = [this] { heard_ = true; },
          .onPacketIn =
              [this](GstBuffer* packet) {
                const std::uint64_t key = frameKeyOf(packet);
                if (byPacket_.find(key)[0] == 0) byPacket_.note(key, {steadyNowNs()});
              },
          .onPacketOut =
              [this](GstBuffer* packet, Medium medium) {
                if (!leads(medium)) return;
                heard_ = true;
                if (byPts_.find(GST_BUFFER_PTS(packet))[0] == 0)
                  byPts_.note(GST_BUFFER_PTS(packet), byPacket_.find(frameKeyOf(packet)));
              }};
}

bool Connection::announce(Medium medium) {
  return !options_.caps.at(indexOf(medium)).empty() &&
         !announced_.at(indexOf(medium)).exchange(true);
}

bool Connection::leads(Medium medium) const {
  return medium == Medium::Video || !announced_[indexOf(Medium::Video)];
}

void Connection::run(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kTick{50};
  // A keyframe may be long in coming.
  const auto framePatience =
      std::max<std::chrono::milliseconds>(options_.timeout, std::chrono::seconds(30));
  GstElement* pipeline = receiver_.pipeline();
  gst_element_set_state(pipeline, GST_STATE_PLAYING);  // A failure is on the bus too.
  // Counted in ticks, so that time for which the process was suspended does not count.
  std::chrono::milliseconds silent{0};
  std::chrono::milliseconds blind{0};
  while (!stop.stop_requested()) {
    const MessageRef message(gst_bus_timed_pop_filtered(
        GST_ELEMENT_BUS(pipeline), kTick.count() * GST_MSECOND,
        static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR)));
    if (message && GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_ERROR)
      fail(reasonIn(message.get()));
    if (message && finite_) return;
    if (message) fail("the stream ended");
    const bool decoded = decoded_.exchange(false) || handingOver_ > 0;
    blind = decoded ? std::chrono::milliseconds{0} : blind + kTick;
    silent = heard_.exchange(false) || decoded ? std::chrono::milliseconds{0} : silent + kTick;
    if (silent > (receiver_.readsAhead() ? framePatience : options_.timeout))
      fail("nothing came for ", std::chrono::duration<double>(silent - kTick).count(), " s");
    if (blind > framePatience)
      fail("data comes, but no ", options_.caps[0].empty() ? "sound" : "video",
           " that can be decoded");
  }
}

void Connection::addStream(GstPad* pad) {
  CapsRef caps(gst_pad_get_current_caps(pad));
  if (!caps) caps.reset(gst_pad_query_caps(pad, nullptr));
  const std::string kind = nameOf(caps.get());
  const Medium medium = kind.starts_with("audio/") ? Medium::Sound : Medium::Video;
  const bool video = kind.starts_with("video/") || kind.starts_with("image/");
  const std::string& wanted = options_.caps.at(indexOf(medium));
  GstElement* pipeline = receiver_.pipeline();
  GstElement* sink =
      addElement(pipeline, "fakesink",
                 {{"sync", "false"}, {"async", "false"}, {"enable-last-sample", "false"}});
  std::vector<GstElement*> chain{sink};
  const bool usable = (video || medium == Medium::Sound) && !wanted.empty();
  if (usable && !canDecode(caps.get())) {
    if (leads(medium)) fail("no decoder is installed for ", kind);
  } else if (usable && !connected_.at(indexOf(medium)).exchange(true)) {
    announced_.at(indexOf(medium)) = true;
    chain = {video ? addVideoConverter(pipeline) : addElement(pipeline, "audioconvert")};
    if (!video) chain.push_back(addElement(pipeline, "audioresample"));
    chain.insert(chain.end(), {addElement(pipeline, "capsfilter", {{"caps", wanted}}), sink});
    addTap(sink, medium);
    link(chain);
    GstElement* queue = addElement(pipeline, "queue",
                                   {{"max-size-time", "0"},
                                    {"max-size-bytes", std::to_string(2 * kMaxQueuedBytes)},
                                    {"max-size-buffers", std::to_string(2 * kMaxQueuedFrames)},
                                    {"silent", "true"}});
    if (video) addGate(queue);
    if (!kind.ends_with("/x-raw")) chain.insert(chain.begin(), addDecoder(chain.front()));
    link({queue, chain.front()});
    chain.insert(chain.begin(), queue);
  }
  startElements(chain);
  link(pad, padOf(chain.front(), "sink").get());
}

StreamTelemetry::Times Connection::passPoint(Stop point, GstBuffer* buffer) {
  StreamTelemetry& telemetry = *options_.telemetry;
  StreamTelemetry::Times times = byPts_.find(GST_BUFFER_PTS(buffer));
  const std::int64_t nowNs = times.at(static_cast<std::size_t>(point)) = steadyNowNs();
  if (point == Stop::AccessUnit) {
    const bool rtp = options_.location.kind == LiveLocation::Kind::Rtsp;
    if (rtp && times[0] == 0) telemetry.count(Loss::UnmatchedRtp);
    if (!rtp || times[0] == 0) times[0] = nowNs;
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

GstElement* Connection::addDecoder(GstElement* next) {
  GstElement* decoder = addElement(receiver_.pipeline(), "decodebin");
  limitDecoderThreads(decoder, options_.decoderThreads);
  const auto onPad = +[](GstElement* element, GstPad* pad, GstElement* converter) {
    guarded(element, [&] { link(pad, padOf(converter, "sink").get()); });
  };
  g_signal_connect(decoder, "pad-added", G_CALLBACK(onPad), next);
  return decoder;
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
             const GstClockTime time =
                 segment.format == GST_FORMAT_TIME
                     ? gst_segment_to_running_time(&segment, GST_FORMAT_TIME,
                                                   GST_BUFFER_PTS(decoded.buffer.get()))
                     : GST_CLOCK_TIME_NONE;
             if (GST_CLOCK_TIME_IS_VALID(time)) decoded.timeNs = time;
             if (medium == Medium::Video) {
               decoded.times = passPoint(Stop::DecodeOutput, decoded.buffer.get());
             } else if (leads(medium)) {
               options_.telemetry->pass(Stop::DecodeOutput, steadyNowNs());
             }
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
  Nature nature{.live = isUpstreamLive(sink),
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
  finite_ = nature.finite;
  const bool pushed =
      options_.location.kind == LiveLocation::Kind::OtherUrl && !receiver_.readsAhead();
  discards_ = nature.live || (pushed && !nature.finite);
  listener_.begin(nature);
}

}  // namespace vidette

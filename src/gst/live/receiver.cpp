#include "gst/live/receiver.hpp"

#include "gst/live/camera_tap.hpp"
#include "gst/live/sound_guard.hpp"
#include "gst/support/barrier.hpp"
#include "gst/support/decoding.hpp"
#include "gst/support/graph.hpp"
#include "gst/support/pads.hpp"
#include "media/timestamp_repair.hpp"
#include "util/fail.hpp"
#include "util/wall_time.hpp"

namespace vidette {
namespace {

/// autoaudiosrc is no help: without a device it quietly gives silence.
const char* microphoneElement(const std::string& device, unsigned attempt) {
  const bool isAlsa = device.find(':') != std::string::npos;
  return isAlsa || attempt % 2 == 1 || !hasElement("pulsesrc") ? "alsasrc" : "pulsesrc";
}

bool isOfClass(GstElement* element, const char* word) {
  return orEmpty(gst_element_get_metadata(element, GST_ELEMENT_METADATA_KLASS)).find(word) !=
         std::string::npos;
}

/// Numbered files have no size to ask for. They end, unless they loop or have no number.
bool readsNumberedFiles(GstElement* source) {
  if (!hasProperty(source, "stop-index") || !hasProperty(source, "location")) return false;
  gboolean loops = FALSE;
  if (hasProperty(source, "loop")) g_object_get(source, "loop", &loops, nullptr);
  char* location = nullptr;
  int last = -1;
  g_object_get(source, "location", &location, "stop-index", &last, nullptr);
  return (orEmpty(OwnedString(location).get()).find('%') != std::string::npos || last >= 0) &&
         !loops;
}

bool hasEnd(GstElement* source) {
  int buffers = -1;
  if (hasProperty(source, "num-buffers")) g_object_get(source, "num-buffers", &buffers, nullptr);
  gint64 length = 0;
  return buffers >= 0 || readsNumberedFiles(source) ||
         (gst_element_query_duration(source, GST_FORMAT_BYTES, &length) && length > 0);
}

bool readsNetwork(GstElement* source) {
  return isOfClass(source, "Network");
}

}  // namespace

Receiver::Receiver(Attempt attempt, Hooks hooks)
    : attempt_(std::move(attempt)),
      hooks_(std::move(hooks)),
      trust_(attempt_.location.url, attempt_.settings),
      pipeline_(hold(gst_pipeline_new(nullptr))) {
  using Kind = LiveLocation::Kind;
  const LiveLocation& location = attempt_.location;
  if (location.kind == Kind::Rtsp) {
    openRtsp();
  } else if (location.kind == Kind::OtherUrl) {
    openUrl();
  } else if (location.kind == Kind::Fragment) {
    openFragment(location.text);
  } else if (location.kind != Kind::Shared) {
    GstElement* device =
        addElement(pipeline(), location.kind == Kind::Camera
                                   ? "v4l2src"
                                   : microphoneElement(location.text, attempt_.number));
    if (!location.text.empty()) g_object_set(device, "device", location.text.c_str(), nullptr);
    parse(padOf(device, "src").get());
  }
}

Receiver::~Receiver() = default;

bool Receiver::play(const std::stop_token& stop, const std::function<Watchdog::Signs()>& signs,
                    const char* wanted) {
  const SharedCamera& shared = attempt_.location.shared;
  if (attempt_.settings.pollMs > 0 && !poller_ && !shared.feed)
    report(Report::Note, "is not polled: poll applies only to http:// and https://");
  gst_element_set_state(pipeline(), GST_STATE_PLAYING);  // A failure is on the bus too.
  if (poller_) poller_->start();
  if (shared.feed)
    tap_ = std::make_unique<CameraTap>(shared, pipeline(), hooks_,
                                       [this](Medium medium, GstPad* pad) { parse(pad, medium); });
  Watchdog watchdog(attempt_, wanted);
  const std::stop_callback waking(stop, [this] {
    gst_element_post_message(pipeline(),
                             gst_message_new_application(nullptr, gst_structure_new_empty("stop")));
  });
  while (!stop.stop_requested()) {
    const MessageRef message(gst_bus_timed_pop_filtered(
        GST_ELEMENT_BUS(pipeline()), watchdog.step().count() * GST_MSECOND,
        static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_APPLICATION |
                                    (http_ ? GST_MESSAGE_ELEMENT : 0))));
    if (!message) {
      Watchdog::Signs seen = signs();
      seen.data = heard_.exchange(false);
      seen.awaitsSound = seen.awaitsSound && !soundFailed_;
      // In this order, the shorter wait that follows an answer never starts before it.
      const std::chrono::milliseconds allowed = patience(watchdog.hasHeard() || seen.data);
      seen.answer = rtsp_ && rtsp_->takeAnswer();
      watchdog.tick(seen, allowed);
    } else if (GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_EOS) {
      if (http_ && !hasMedia_) http_->failForContent();
      return true;
    } else if (GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_ERROR) {
      handleError(message.get());
    } else if (http_ && GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_ELEMENT) {
      http_->notice(message.get());
    }
  }
  return false;
}

std::chrono::milliseconds Receiver::patience(bool heard) const {
  using Progress = RtspClient::Progress;
  const std::chrono::milliseconds timeout = attempt_.settings.timeout();
  const auto ample = std::max<std::chrono::milliseconds>(timeout, std::chrono::seconds(30));
  if (readsAhead_ || (rtsp_ && rtsp_->progress() == Progress::Answering)) return ample;
  if (heard) return poller_ ? std::chrono::milliseconds(attempt_.settings.pollMs) + ample : timeout;
  // A slow camera looks like a dead one, so some attempts wait longer for the first data.
  const bool mayBeSlow = rtsp_ ? rtsp_->progress() != Progress::Connecting : http_ || poller_;
  return mayBeSlow ? std::min(timeout * (1 << attempt_.number % 4), ample) : timeout;
}

void Receiver::handleError(GstMessage* error) {
  const Url& url = attempt_.location.url;
  if (SoundGuard::covers(error) && !hooks_.leads(Medium::Sound)) {
    if (!std::exchange(soundFailed_, true))
      report(Report::NoSound, attempt_.location.censored(reasonIn(error, url)));
    return;
  }
  if (const std::string refusal = trust_.refusal(); !refusal.empty()) fail(refusal);
  if (rtsp_) rtsp_->explain(error);
  if (http_) http_->explain(error);
  if (poller_) poller_->explain(error);
  // A shared camera's reason is in a user's words already.
  fail(tap_ && GST_MESSAGE_SRC(error) == GST_OBJECT(pipeline()) ? textOf(error)
                                                                : reasonIn(error, url));
}

void Receiver::stop() {
  tap_.reset();
  if (poller_) poller_->stop();
  gst_element_set_state(pipeline(), GST_STATE_NULL);
}

void Receiver::openRtsp() {
  rtsp_.emplace(
      pipeline(), attempt_, trust_,
      RtspClient::Hooks{.announce = hooks_.announce,
                        .onTrack = [this](Medium medium, GstPad* pad) { parse(pad, medium); },
                        .onPacket =
                            [this](Medium medium, GstClockTime pts, std::int64_t arrivedNs) {
                              // Sound must not hide that the video has stopped.
                              if (hooks_.leads(medium)) heard_ = true;
                              arrivals_.at(indexOf(medium)).noteArrival(pts, arrivedNs);
                            }});
}

void Receiver::openUrl() {
  const Url& url = attempt_.location.url;
  if (!gst_uri_protocol_is_supported(GST_URI_SRC, url.scheme.c_str()))
    fail<UsageError>("no installed GStreamer plugin reads ", url.scheme, "://");
  const bool web = url.scheme.starts_with("http");
  if (web && attempt_.settings.pollMs > 0)
    return parse(padOf(poller_.emplace(pipeline(), attempt_, trust_).element(), "src").get());
  GstElement* source =
      addElement(pipeline(), "urisourcebin",
                 {{"uri", web ? url.withoutLogin() : url.withLogin()}, {"use-buffering", "false"}});
  const auto setUp = +[](GstElement* bin, GstElement* reader, HttpClient* client) {
    guarded(bin, [&] {
      client->setUp(reader);
      mendMultipartStart(reader);
    });
  };
  const auto onElement = +[](GstElement* /*bin*/, GstElement* added, Receiver* self) {
    if (isOfClass(added, "Adaptive")) self->readsAhead_ = true;
  };
  const auto onPad = +[](GstElement* element, GstPad* pad, Receiver* self) {
    guarded(element, [&] { self->parse(pad); });
  };
  if (web) g_signal_connect(source, "source-setup", G_CALLBACK(setUp), &http_.emplace(url, trust_));
  g_signal_connect(source, "element-added", G_CALLBACK(onElement), this);
  g_signal_connect(source, "pad-added", G_CALLBACK(onPad), this);
}

void Receiver::openFragment(const std::string& fragment) {
  constexpr std::size_t kMaxBytes = 16384;
  if (fragment.size() > kMaxBytes)
    fail<UsageError>("a GStreamer fragment is longer than ", kMaxBytes, " bytes");
  GError* error = nullptr;
  GstElement* parsed = gst_parse_launch_full((fragment + " ! parsebin name=vdt-parser").c_str(),
                                             nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (parsed != nullptr) pipeline_ = hold(parsed);
  if (const Owned<GError, g_error_free> owned{error})
    fail<UsageError>("cannot build the GStreamer fragment: ", withoutSecrets(error->message));
  const ElementRef parser(gst_bin_get_by_name(GST_BIN(pipeline()), "vdt-parser"));
  watchParser(parser.get());
  onBuffers(parser.get(), padOf(parser.get(), "sink").get(),
            [this](GstBuffer* /*data*/) { heard_ = true; });
}

void Receiver::watchParser(GstElement* parser) {
  const auto onPad = +[](GstElement* element, GstPad* pad, Receiver* self) {
    guarded(element, [&] { self->addStream(element, pad); });
  };
  const auto onElement = +[](GstElement* /*bin*/, GstElement* added, void* /*data*/) {
    // RFC 3551 packs G.726 in the opposite bit order to AAL2, which the depayloader assumes.
    if (hasProperty(added, "force-aal2")) g_object_set(added, "force-aal2", FALSE, nullptr);
  };
  g_signal_connect(parser, "pad-added", G_CALLBACK(onPad), this);
  g_signal_connect(parser, "element-added", G_CALLBACK(onElement), nullptr);
}

void Receiver::parse(GstPad* pad, Medium medium) {
  std::vector<GstElement*> chain{addElement(pipeline(), "parsebin")};
  watchParser(chain.front());
  if (medium == Medium::Sound) {
    chain.insert(chain.begin(), SoundGuard::addBefore(pipeline(), chain));
  } else if (!rtsp_) {
    onBuffers(chain.front(), pad, [this](GstBuffer* /*data*/) { heard_ = true; });
  }
  startElements(chain);
  link(pad, padOf(chain.front(), "sink").get());
}

void Receiver::addStream(GstElement* parser, GstPad* pad) {
  const CapsRef caps = capsOfStream(pad);
  const std::string kind = nameOf(caps.get());
  const Medium medium = kind.starts_with("audio/") ? Medium::Sound : Medium::Video;
  if (kind.starts_with("image/"))
    onBuffers(parser, pad, [this](GstBuffer* /*picture*/) { ++pictures_; });
  const bool pushed = rtsp_ || (attempt_.location.kind == LiveLocation::Kind::OtherUrl &&
                                !poller_ && !readsAhead_ && !isFinite());
  if (medium == Medium::Sound || isPictureKind(kind)) {
    hasMedia_ = true;
    if (pushed) repairTimestamps(parser, pad, medium);
  }
  hooks_.onStream(pad);
}

void Receiver::repairTimestamps(GstElement* parser, GstPad* pad, Medium medium) {
  addProbe(parser, pad, GST_PAD_PROBE_TYPE_BUFFER,
           [this, pad, medium, steps = TimestampRepair(),
            last = GstClockTime{GST_CLOCK_TIME_NONE}](GstPadProbeInfo* info) mutable {
             GstBuffer* unit = gst_pad_probe_info_get_buffer(info);
             // Every RTP packet has a timestamp, but a parser erases one that repeats.
             if (rtsp_ && medium == Medium::Video && !GST_BUFFER_PTS_IS_VALID(unit)) {
               info->data = unit = gst_buffer_make_writable(unit);
               GST_BUFFER_PTS(unit) = last;
             }
             last = GST_BUFFER_PTS(unit);
             const std::int64_t arrivedNs =
                 arrivals_.at(indexOf(medium)).take(GST_BUFFER_PTS(unit))[0];
             if (const std::optional<std::int64_t> ownNs = runningTimeOn(pad, unit)) {
               const bool key = !GST_BUFFER_FLAG_IS_SET(unit, GST_BUFFER_FLAG_DELTA_UNIT);
               const std::int64_t shiftNs =
                   steps.repair(*ownNs, key, arrivedNs != 0 ? arrivedNs : steadyNowNs()) - *ownNs;
               if (shiftNs != 0) {
                 info->data = unit = gst_buffer_make_writable(unit);
                 GST_BUFFER_PTS(unit) += shiftNs;
                 GST_BUFFER_DTS(unit) = GST_CLOCK_TIME_NONE;
               }
             }
             if (rtsp_) hooks_.onArrival(medium, GST_BUFFER_PTS(unit), arrivedNs);
             return GST_PAD_PROBE_OK;
           });
}

bool Receiver::hasSource(bool (*matches)(GstElement*)) const {
  const Owned<GstIterator, gst_iterator_free> all(gst_bin_iterate_recurse(GST_BIN(pipeline())));
  GValue found = G_VALUE_INIT;
  const auto differs = [](const void* item, const void* test) {
    auto* element = GST_ELEMENT(g_value_get_object(static_cast<const GValue*>(item)));
    const bool source =
        !GST_IS_BIN(element) && GST_OBJECT_FLAG_IS_SET(element, GST_ELEMENT_FLAG_SOURCE);
    return source && (*static_cast<const decltype(matches)*>(test))(element) ? 0 : 1;
  };
  const bool has =
      gst_iterator_find_custom(all.get(), differs, &found, static_cast<void*>(&matches));
  g_value_unset(&found);
  return has;
}

bool Receiver::isFinite() const {
  // A playlist has a size too.
  return !readsAhead_ && !attempt_.location.shared.feed && hasSource(hasEnd);
}

bool Receiver::isLocal() const {
  return attempt_.location.kind == LiveLocation::Kind::Fragment && !hasSource(readsNetwork);
}

}  // namespace vidette

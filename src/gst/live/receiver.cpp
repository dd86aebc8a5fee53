#include "gst/live/receiver.hpp"

#include "core/fail.hpp"
#include "core/timeline.hpp"
#include "core/wall_time.hpp"
#include "gst/live/camera_tap.hpp"
#include "gst/support/barrier.hpp"
#include "gst/support/graph.hpp"
#include "gst/support/pads.hpp"

namespace vidette {
namespace {

std::optional<Medium> mediumOfRtp(const GstCaps* caps) {
  if (!isNamed(caps, "application/x-rtp") && !isNamed(caps, "application/x-unknown"))
    return std::nullopt;
  const std::string media =
      orEmpty(gst_structure_get_string(gst_caps_get_structure(caps, 0), "media"));
  if (media == "video") return Medium::Video;
  return media == "audio" ? std::optional(Medium::Sound) : std::nullopt;
}

/// autoaudiosrc is no help: without a device it quietly gives silence.
const char* microphoneElement(const std::string& device, unsigned attempt) {
  const bool isAlsa = device.find(':') != std::string::npos;
  return isAlsa || attempt % 2 == 1 || !hasElement("pulsesrc") ? "alsasrc" : "pulsesrc";
}

/// The packets of one frame share a timestamp and a sender.
std::uint64_t frameKeyOf(GstBuffer* packet) {
  std::uint64_t key = 0;
  gst_buffer_extract(packet, 4, &key, sizeof key);
  return key;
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

bool hasEnd(GstElement* element) {
  if (!GST_OBJECT_FLAG_IS_SET(element, GST_ELEMENT_FLAG_SOURCE)) return false;
  int buffers = -1;
  if (hasProperty(element, "num-buffers")) g_object_get(element, "num-buffers", &buffers, nullptr);
  gint64 length = 0;
  return buffers >= 0 ||
         (gst_element_query_duration(element, GST_FORMAT_BYTES, &length) && length > 0);
}

}  // namespace

Receiver::Receiver(const LiveLocation& location, unsigned attempt, Hooks hooks)
    : hooks_(std::move(hooks)),
      url_(location.url),
      shared_(location.shared),
      pipeline_(hold(gst_pipeline_new(nullptr))) {
  using Kind = LiveLocation::Kind;
  if (location.kind == Kind::Rtsp) {
    openRtsp(url_);
  } else if (location.kind == Kind::OtherUrl) {
    openUrl(url_);
  } else if (location.kind == Kind::Fragment) {
    openFragment(location.text);
  } else if (location.kind != Kind::Shared) {
    GstElement* device = addElement(pipeline(), location.kind == Kind::Camera
                                                    ? "v4l2src"
                                                    : microphoneElement(location.text, attempt));
    if (!location.text.empty()) g_object_set(device, "device", location.text.c_str(), nullptr);
    parse(padOf(device, "src").get());
  }
}

Receiver::~Receiver() = default;

bool Receiver::play(const std::stop_token& stop, std::chrono::milliseconds timeout,
                    const std::function<Signs()>& signs, const char* wanted) {
  constexpr std::chrono::milliseconds kTick{50};
  // A keyframe may be long in coming.
  const auto framePatience =
      std::max<std::chrono::milliseconds>(timeout, std::chrono::seconds(30)) +
      std::chrono::milliseconds(shared_.keyframeEveryNs / kMillisecondNs);
  gst_element_set_state(pipeline(), GST_STATE_PLAYING);  // A failure is on the bus too.
  if (shared_.feed)
    tap_ = std::make_unique<CameraTap>(shared_, pipeline(), hooks_,
                                       [this](GstPad* pad) { parse(pad); });
  // Counted in ticks, so that time for which the process was suspended does not count.
  std::chrono::milliseconds silent{0};
  std::chrono::milliseconds blind{0};
  while (!stop.stop_requested()) {
    const MessageRef message(gst_bus_timed_pop_filtered(
        GST_ELEMENT_BUS(pipeline()), kTick.count() * GST_MSECOND,
        static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR)));
    if (message && GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_ERROR)
      fail(reasonIn(message.get()));
    if (message) return true;
    const Signs seen = signs();
    blind = seen.frames ? std::chrono::milliseconds{0} : blind + kTick;
    // A shared camera reports its own silence.
    silent = seen.data || seen.frames || tap_ ? std::chrono::milliseconds{0} : silent + kTick;
    if (silent > (readsAhead_ ? framePatience : timeout))
      fail("nothing came for ", std::chrono::duration<double>(silent - kTick).count(), " s");
    if (blind > framePatience) fail("data comes, but no ", wanted);
  }
  return false;
}

void Receiver::stop() {
  tap_.reset();
  gst_element_set_state(pipeline(), GST_STATE_NULL);
}

void Receiver::openRtsp(const Url& url) {
  GstElement* source =
      addElement(pipeline(), "rtspsrc", {{"location", url.withoutLogin()}, {"latency", "100"}});
  if (url.scheme == "rtsp") gst_util_set_object_arg(G_OBJECT(source), "protocols", "tcp");
  if (!url.user.empty())
    g_object_set(source, "user-id", url.user.c_str(), "user-pw", url.password.c_str(), nullptr);

  const auto select = +[](GstElement* element, guint /*index*/, GstCaps* caps, Receiver* self) {
    return guarded(element, gboolean{FALSE}, [&] {
      const std::optional<Medium> medium = mediumOfRtp(caps);
      return medium && self->hooks_.announce(*medium);
    });
  };
  const auto onManager = +[](GstElement* /*element*/, GstElement* manager, Receiver* receiver) {
    const auto onBuffer = +[](GstElement* /*manager*/, GstElement* jitter, guint /*session*/,
                              guint /*ssrc*/, Receiver* self) {
      onBuffers(jitter, padOf(jitter, "sink").get(), [self](GstBuffer* packet) {
        self->byPacket_.noteArrival(frameKeyOf(packet), steadyNowNs());
      });
    };
    g_signal_connect(manager, "new-jitterbuffer", G_CALLBACK(onBuffer), receiver);
  };
  const auto onPad = +[](GstElement* element, GstPad* pad, Receiver* self) {
    guarded(element, [&] {
      const Medium medium =
          mediumOfRtp(CapsRef(gst_pad_query_caps(pad, nullptr)).get()).value_or(Medium::Video);
      onBuffers(element, pad, [self, medium](GstBuffer* packet) {
        self->hooks_.onArrival(medium, GST_BUFFER_PTS(packet),
                               self->byPacket_.find(frameKeyOf(packet))[0]);
      });
      self->parse(pad);
    });
  };
  g_signal_connect(source, "select-stream", G_CALLBACK(select), this);
  g_signal_connect(source, "new-manager", G_CALLBACK(onManager), this);
  g_signal_connect(source, "pad-added", G_CALLBACK(onPad), this);
}

void Receiver::openUrl(const Url& url) {
  if (!gst_uri_protocol_is_supported(GST_URI_SRC, url.scheme.c_str()))
    fail<UsageError>("no installed GStreamer plugin reads ", url.scheme, "://");
  const bool web = url.scheme.starts_with("http");
  GstElement* source =
      addElement(pipeline(), "urisourcebin",
                 {{"uri", web ? url.withoutLogin() : url.withLogin()}, {"use-buffering", "false"}});
  const auto setUp = +[](GstElement* /*bin*/, GstElement* reader, Receiver* self) {
    if (hasProperty(reader, "retries")) g_object_set(reader, "retries", 0, nullptr);
    if (hasProperty(reader, "user-pw") && !self->url_.user.empty())
      g_object_set(reader, "user-id", self->url_.user.c_str(), "user-pw",
                   self->url_.password.c_str(), nullptr);
  };
  const auto onElement = +[](GstElement* /*bin*/, GstElement* added, Receiver* self) {
    const char* kind = gst_element_get_metadata(added, GST_ELEMENT_METADATA_KLASS);
    if (orEmpty(kind).find("Adaptive") != std::string::npos) self->readsAhead_ = true;
  };
  const auto onPad = +[](GstElement* element, GstPad* pad, Receiver* self) {
    guarded(element, [&] { self->parse(pad); });
  };
  g_signal_connect(source, "source-setup", G_CALLBACK(setUp), this);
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
  watchParser(ElementRef(gst_bin_get_by_name(GST_BIN(pipeline()), "vdt-parser")).get());
}

void Receiver::watchParser(GstElement* parser) {
  const auto onPad = +[](GstElement* element, GstPad* pad, Receiver* self) {
    guarded(element, [&] { self->hooks_.onStream(pad); });
  };
  g_signal_connect(parser, "pad-added", G_CALLBACK(onPad), this);
  // RTSP has a stream for each medium, and sound must not hide that the video has stopped.
  if (!url_.scheme.starts_with("rtsp"))
    onBuffers(parser, padOf(parser, "sink").get(),
              [this](GstBuffer* /*data*/) { hooks_.onData(); });
}

void Receiver::parse(GstPad* pad) {
  GstElement* parser = addElement(pipeline(), "parsebin");
  watchParser(parser);
  startElements({parser});
  link(pad, padOf(parser, "sink").get());
}

bool Receiver::isFinite() const {
  if (readsAhead_ || shared_.feed) return false;  // A playlist has a size too.
  const Owned<GstIterator, gst_iterator_free> all(gst_bin_iterate_recurse(GST_BIN(pipeline())));
  GValue found = G_VALUE_INIT;
  const auto differs = [](const void* item, const void* /*data*/) {
    auto* element = GST_ELEMENT(g_value_get_object(static_cast<const GValue*>(item)));
    return !GST_IS_BIN(element) && hasEnd(element) ? 0 : 1;
  };
  const bool finite = gst_iterator_find_custom(all.get(), differs, &found, nullptr);
  g_value_unset(&found);
  return finite;
}

}  // namespace vidette

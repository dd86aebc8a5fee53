#include <atomic>
#include <mutex>
#include <utility>

#include "core/fail.hpp"
#include "core/text_file.hpp"
#include "core/wall_time.hpp"
#include "gst/elements/decode_skipper.hpp"
#include "gst/elements/elements.hpp"
#include "gst/elements/stall_watch.hpp"
#include "gst/elements/still_image.hpp"
#include "gst/live/live_feed.hpp"
#include "gst/support/decoding.hpp"
#include "gst/support/element.hpp"
#include "gst/support/graph.hpp"
#include "gst/support/video_frame.hpp"

namespace vidette {
namespace {

constexpr std::size_t kMaxImageBytes = 512 * kMebibyte;

GstStream* firstOf(GstStreamCollection* streams, GstStreamType type) {
  for (guint i = 0; i < gst_stream_collection_get_size(streams); ++i) {
    GstStream* stream = gst_stream_collection_get_stream(streams, i);
    if ((gst_stream_get_stream_type(stream) & type) != 0) return stream;
  }
  return nullptr;
}

/// decodebin3 now and then picks a decoder by the demuxer's caps, before the parser's have come,
/// and finds none for those of MPEG-TS.
void promiseWholeFrames(GstStream* stream) {
  const CapsRef caps(gst_stream_get_caps(stream));
  if ((!isNamed(caps.get(), "video/x-h264") && !isNamed(caps.get(), "video/x-h265")) ||
      gst_structure_has_field(gst_caps_get_structure(caps.get(), 0), "alignment"))
    return;
  const CapsRef parsed(gst_caps_copy(caps.get()));
  gst_caps_set_simple(parsed.get(), "alignment", G_TYPE_STRING, "au", nullptr);
  gst_stream_set_caps(stream, parsed.get());
}

class SourceBin final : public Element {
 public:
  void declare(Properties& properties) override {
    properties.text("location", "A file, a URL, /dev/videoN, mic:[DEVICE] or a GStreamer fragment",
                    location_);
    properties.text("source-id",
                    "The source's name in records (unset: the location, without secrets)", id_);
    properties.number("decoder-threads", "For a software decoder (0: its own choice)", threads_, 0,
                      64);
    properties.text(
        "audio-caps",
        "Adds the pad 'audio' if the file has sound: as it is stored if that fits these "
        "caps, else decoded",
        audioCaps_);
    properties.number("needed-interval",
                      "Of a file, only every Nth frame and those that others refer to are decoded",
                      neededInterval_, 1, 100'000);
    properties.number("timeout", "Milliseconds without data after which a live source reconnects",
                      live.timeoutMs, kLeastTimeoutMs, kMostTimeoutMs);
    properties.number("poll", "Milliseconds between requests to a URL that gives one picture",
                      live.pollMs, 0, kMostPollMs);
    properties.flag("sound", "Whether the source's sound is read at all", live.sound);
    properties.text("ca", "For TLS: a file with the certificate authority to trust", live.caFile);
    properties.text("fingerprint", "For TLS: the SHA-256 of the one certificate to trust",
                    live.fingerprint);
    properties.report("telemetry", "A live source's health and timing, as JSON", [this] {
      std::unique_lock lock(mutex_);
      const std::shared_ptr<StreamTelemetry> telemetry = telemetry_;
      lock.unlock();
      return telemetry ? telemetry->read(steadyNowNs()).json() : "";
    });
  }

  void construct() override { mainPad_ = addGhostPad(gst(), padTemplate("src")); }

  void start() override {
    if (location_.empty()) fail<UsageError>("no source is set. Set the property 'location'.");
    if (camera.feed)
      return openLive({.kind = LiveLocation::Kind::Shared, .name = location_, .shared = camera});
    if (const auto location = LiveLocation::of(location_)) return openLive(*location);
    requireFile(location_, "input");
    if (std::filesystem::is_empty(location_)) fail("the input ", location_, " is an empty file");

    converter_ = addVideoConverter(gst());
    GstElement* stamp = addStamp();
    skipper_ = neededInterval_ > 1 ? std::make_shared<DecodeSkipper>(neededInterval_) : nullptr;
    useSkipper(stamp, skipper_);
    givesSound_ = false;
    link({converter_, stamp});
    setGhostTarget(mainPad_, stamp);
    if (const StillFormat* format = stillFormatOf(location_)) {
      if (!downstreamTakes(kAnyVideoCaps) && downstreamTakes("audio/x-raw"))
        fail("there is no sound in ", location_);
      openImage(*format);
    } else {
      // Not yet linked to the decoder, these could start after it, and refuse its first frame.
      for (GstElement* early : {stamp, converter_}) gst_element_set_state(early, GST_STATE_PAUSED);
      openVideo();
    }
  }

  void stop() override {
    feed_.reset();
    gst_ghost_pad_set_target(GST_GHOST_PAD(mainPad_), nullptr);
    if (audioPad_ != nullptr) gst_element_remove_pad(gst(), std::exchange(audioPad_, nullptr));
    removeChildren(gst());
    watch_.reset();
  }

  std::shared_ptr<StreamTelemetry> given;  ///< Used in place of its own.
  SharedCamera camera;
  LiveSettings live;

 private:
  void openLive(const LiveLocation& location) {
    LiveFeed::Options options{
        .connection = {location, live, threads_},
        .id = id_.empty() ? location.name : id_};
    {
      const std::scoped_lock lock(mutex_);
      options.connection.telemetry = telemetry_ =
          given ? given : std::make_shared<StreamTelemetry>(options.id);
    }
    if (!audioCaps_.empty() && live.sound) {
      options.offerSound = [this](Outlet& outlet) {
        addAudioPad(parseCaps("audio/x-raw").get());
        setGhostTarget(audioPad_, outlet.gst());
      };
    }
    feed_.emplace(gst(), mainPad_, std::move(options));
  }

  void addAudioPad(GstCaps* caps) {
    const auto own = hold(gst_pad_template_new("audio", GST_PAD_SRC, GST_PAD_SOMETIMES, caps));
    audioIsRaw_ = isNamed(caps, "audio/x-raw");
    audioPad_ = addGhostPad(gst(), own.get());
  }

  GstElement* addStamp() {
    return addElement(gst(), stampType(), {{"source-id", id_.empty() ? location_ : id_}});
  }

  bool downstreamTakes(const char* description) const {
    return gst_caps_can_intersect(CapsRef(gst_pad_peer_query_caps(mainPad_, nullptr)).get(),
                                  CapsRef(gst_caps_from_string(description)).get());
  }

  void openImage(const StillFormat& format) {
    refuseHugePng(location_);
    const std::size_t size = std::filesystem::file_size(location_);
    if (size > kMaxImageBytes) {
      fail("the image ", location_, " is larger than ", kMaxImageBytes / kMebibyte, " MiB");
    }
    // Decoders insist on a size in their caps, and then find the real one themselves.
    const std::string caps = concat(format.caps, ",framerate=0/1,width=1,height=1");
    std::vector<GstElement*> chain{
        addElement(gst(), "filesrc",
                   {{"location", location_}, {"blocksize", std::to_string(size)}}),
        addElement(gst(), "capsfilter", {{"caps", caps}})};
    for (const char* name : format.elements) chain.push_back(addElement(gst(), name));
    chain.push_back(converter_);
    link(chain);
  }

  void openVideo() {
    GstElement* decoder = addElement(gst(), "decodebin3");
    if (!audioCaps_.empty()) {
      keptAudio_.reset(gst_caps_from_string(audioCaps_.c_str()));
      if (!keptAudio_) fail<UsageError>("audio-caps is '", audioCaps_, "', which are not caps");
      const CapsRef caps(gst_caps_merge(gst_caps_from_string("video/x-raw(ANY); audio/x-raw"),
                                        gst_caps_ref(keptAudio_.get())));
      g_object_set(decoder, "caps", caps.get(), nullptr);
    }
    g_signal_connect(decoder, "select-stream", G_CALLBACK(onSelectStream), this);
    limitDecoderThreads(decoder, threads_);
    if (skipper_) g_signal_connect(decoder, "element-added", G_CALLBACK(onElementAdded), this);
    g_signal_connect(decoder, "pad-added", G_CALLBACK(onPadAdded), this);
    GstElement* file = addElement(gst(), "filesrc", {{"location", location_}});
    link({file, decoder});
    awaitFirstFrame(file);
  }

  /// decodebin3 waits for ever on a file that ends before its first frame.
  void awaitFirstFrame(GstElement* file) {
    constexpr std::chrono::seconds kPatience{8};
    watch_.emplace(kPatience, [this] {
      guarded(gst(), [this] {
        fail(location_, " has no frame that can be decoded: it is cut short or damaged");
      });
    });
    addProbe(gst(), padOf(file, "src").get(), GST_PAD_PROBE_TYPE_BUFFER,
             [this](GstPadProbeInfo* /*info*/) {
               if (watch_) watch_->signOfLife();
               return GST_PAD_PROBE_OK;
             });
    onCaps(gst(), padOf(converter_, "sink").get(), [this](GstCaps* /*caps*/) { dismissWatch(); });
  }

  static int onSelectStream(GstElement* /*decoder*/, GstStreamCollection* streams,
                            GstStream* stream, SourceBin* self) {
    return guarded(self->gst(), 0, [&] { return self->select(streams, stream) ? 1 : 0; });
  }

  static void onElementAdded(GstElement* /*decoder*/, GstElement* added, SourceBin* self) {
    if (GST_IS_VIDEO_DECODER(added)) self->skipper_->watch(added);
  }

  static void onPadAdded(GstElement* /*decoder*/, GstPad* pad, SourceBin* self) {
    guarded(self->gst(), [&] { self->connect(pad); });
  }

  bool select(GstStreamCollection* streams, GstStream* stream) {
    const GstStream* video = firstOf(streams, GST_STREAM_TYPE_VIDEO);
    const GstStream* sound = firstOf(streams, GST_STREAM_TYPE_AUDIO);
    const bool takesVideo = downstreamTakes(kAnyVideoCaps);
    givesSound_ =
        downstreamTakes("audio/x-raw") && (!takesVideo || (video == nullptr && sound != nullptr));
    const GstStream* chosen = givesSound_ ? sound : video;
    if (stream == video) promiseWholeFrames(stream);
    const char* medium = givesSound_ ? "sound" : "video";
    if (chosen == nullptr) fail("there is no ", medium, " in ", location_);
    const CapsRef caps(gst_stream_get_caps(stream));
    if (stream == chosen && caps && !canDecode(caps.get()))
      fail("no decoder is installed for the ", nameOf(caps.get()), " ", medium, " in ", location_);
    return stream == chosen ||
           (!audioCaps_.empty() && caps && stream == sound && offerAudio(caps.get()));
  }

  /// The pad comes before any data, so that a muxer can have all of its pads before it starts.
  bool offerAudio(GstCaps* stored) {
    const bool kept = gst_caps_can_intersect(stored, keptAudio_.get());
    if (!kept && !canDecode(stored)) {
      postWarning(gst(),
                  "no decoder is installed for " + nameOf(stored) + ", so the sound is left out");
      return false;
    }
    const std::scoped_lock lock(mutex_);
    if (audioPad_ == nullptr) {
      const CapsRef caps(kept ? gst_caps_ref(keptAudio_.get())
                              : gst_caps_from_string("audio/x-raw"));
      addAudioPad(caps.get());
    }
    return true;
  }

  void connect(GstPad* pad) {
    const std::scoped_lock lock(mutex_);
    if (g_str_has_prefix(GST_PAD_NAME(pad), "video")) {
      link(pad, padOf(converter_, "sink").get());
    } else if (GST_PAD_IS_SRC(pad) && givesSound_) {
      onCaps(gst(), pad, [this](GstCaps* /*caps*/) { dismissWatch(); });
      connectSound(pad, mainPad_);
    } else if (GST_PAD_IS_SRC(pad) && audioPad_ != nullptr) {
      if (audioIsRaw_) return connectSound(pad, audioPad_);
      gst_ghost_pad_set_target(GST_GHOST_PAD(audioPad_), pad);
    }
  }

  void connectSound(GstPad* from, GstPad* ghost) {
    GstElement* converter = addElement(gst(), "audioconvert");
    GstElement* stamp = addStamp();
    link({converter, stamp});
    setGhostTarget(ghost, stamp);
    startElements({converter, stamp});
    link(from, padOf(converter, "sink").get());
  }

  void dismissWatch() {
    if (watch_) watch_->dismiss();
  }

  std::string location_;
  std::string id_;
  std::string audioCaps_;
  unsigned threads_ = 0;
  unsigned neededInterval_ = 1;

  CapsRef keptAudio_;
  std::shared_ptr<DecodeSkipper> skipper_;
  std::optional<StallWatch> watch_;
  GstElement* converter_ = nullptr;
  GstPad* mainPad_ = nullptr;
  std::mutex mutex_;  ///< Guards the audio pad while streaming, and the telemetry.
  std::shared_ptr<StreamTelemetry> telemetry_;
  GstPad* audioPad_ = nullptr;
  bool audioIsRaw_ = false;
  std::atomic<bool> givesSound_ = false;  ///< On its main pad.
  std::optional<LiveFeed> feed_;
};

}  // namespace

GType sourceType() {
  static const GType kType = registerType({
      .name = "vdtsource",
      .typeName = "VdtSource",
      .title = "Video source",
      .category = "Source/Video",
      .description = "Decodes a file or a live source, which it keeps connected, and gives each "
                     "frame its identity",
      .isBin = true,
      .pads = {{"src", GST_PAD_SRC, kAnyRawCaps}, {"audio", GST_PAD_SRC, "ANY", GST_PAD_SOMETIMES}},
      .create = create<SourceBin>,
  });
  return kType;
}

void useCamera(GstElement* source, const SharedCamera& camera) {
  dynamic_cast<SourceBin&>(*Element::of(source)).camera = camera;
}

void useLiveSettings(GstElement* source, const LiveSettings& settings) {
  dynamic_cast<SourceBin&>(*Element::of(source)).live = settings;
}

void useTelemetry(GstElement* source, std::shared_ptr<StreamTelemetry> telemetry) {
  dynamic_cast<SourceBin&>(*Element::of(source)).given = std::move(telemetry);
}

}  // namespace vidette

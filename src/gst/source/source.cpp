#include <mutex>
#include <utility>

#include "gst/live/live_feed.hpp"
#include "gst/source/file_reader.hpp"
#include "gst/source/source.hpp"
#include "gst/support/decoding.hpp"
#include "gst/support/element.hpp"
#include "gst/support/graph.hpp"
#include "gst/support/option_properties.hpp"
#include "gst/support/video_frame.hpp"
#include "job/options.hpp"
#include "media/file_kinds.hpp"
#include "media/frame_lists.hpp"
#include "media/parts.hpp"
#include "media/scene_watch.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"
#include "util/wall_time.hpp"

namespace vidette {
namespace {

class SourceBin final : public Element, private FileOutputs {
 public:
  void declare(Properties& properties) override {
    for (const Option<Source>& option : kSourceOptions) {
      if (option.property != nullptr) declareOption(properties, option, source, option.help);
    }
    properties.number("decoder-threads", "Threads for a software decoder (0: automatic)", threads_,
                      0, 64);
    properties.text("audio-caps",
                    "If set, a file's audio is output on the pad 'audio': still encoded if it "
                    "matches these caps, otherwise decoded",
                    audioCaps_);
    properties.number(
        "needed-interval",
        "Decode only every Nth frame of a file, plus the reference frames that they need",
        neededInterval_, 1, 100'000);
    properties.flag("skip-still", "Decode only keyframes while nothing moves", skipsStill_);
    properties.report("telemetry", "A live source's health and timing, as JSON", [this] {
      std::unique_lock lock(mutex_);
      const std::shared_ptr<StreamTelemetry> telemetry = telemetry_;
      lock.unlock();
      return telemetry ? telemetry->read(steadyNowNs()).json() : "";
    });
  }

  void construct() override { mainPad_ = addGhostPad(gst(), padTemplate("src")); }

  void start() override {
    if (source.location.empty()) fail<UsageError>("no source is set. Set the property 'location'.");
    if (namesHardware() && source.reader == "gstreamer")
      fail<UsageError>("the decoder ", source.videoDecoder,
                       " needs FFmpeg. Set reader to ffmpeg or auto.");
    if (camera.feed)
      return openLive(
          {.kind = LiveLocation::Kind::Shared, .name = source.location, .shared = camera});
    if (const auto location = LiveLocation::of(source.location)) return openLive(*location);
    openFile();
  }

  void stop() override {
    feed_.reset();
    gst_ghost_pad_set_target(GST_GHOST_PAD(mainPad_), nullptr);
    if (audioPad_ != nullptr) gst_element_remove_pad(gst(), std::exchange(audioPad_, nullptr));
    removeChildren(gst());
  }

  std::shared_ptr<StreamTelemetry> given;  ///< Used in place of its own.
  SharedCamera camera;
  Source source;
  bool hasSmallObjects = false;

 private:
  bool namesHardware() const {
    return source.videoDecoder != "auto" && source.videoDecoder != "software";
  }

  std::function<std::unique_ptr<SceneWatch>()> sceneWatchMaker() const {
    if (!skipsStill_) return nullptr;
    if (source.reader == "gstreamer")
      fail<UsageError>("still scenes can be skipped only if FFmpeg is the reader");
    requireMediaPart();
    return std::bind_front(makeSceneWatch, hasSmallObjects);
  }

  void openLive(const LiveLocation& location) {
    LiveFeed::Options options{.connection = {location, LiveSettings::of(source), threads_},
                              .id = source.id.empty() ? location.name : source.id};
    options.connection.makeSceneWatch = sceneWatchMaker();
    options.connection.decoder = source.videoDecoder;
    options.connection.mayUseFfmpeg = source.reader != "gstreamer" && !needsDeviceMemory();
    {
      const std::scoped_lock lock(mutex_);
      options.connection.telemetry = telemetry_ =
          given ? given : std::make_shared<StreamTelemetry>(options.id);
    }
    if (!audioCaps_.empty() && source.sound) {
      options.offerSound = [this](Outlet& outlet) {
        addAudioPad(parseCaps("audio/x-raw").get());
        setGhostTarget(audioPad_, outlet.gst());
      };
    }
    feed_.emplace(gst(), mainPad_, std::move(options));
  }

  void addAudioPad(GstCaps* caps) {
    const auto own = hold(gst_pad_template_new("audio", GST_PAD_SRC, GST_PAD_SOMETIMES, caps));
    audioPad_ = addGhostPad(gst(), own.get());
  }

  GstElement* addStamp(bool countsUndecoded) {
    return addElement(gst(), stampType(),
                      {{"source-id", source.id.empty() ? escapedUtf8(source.location) : source.id},
                       {"counts-undecoded", countsUndecoded ? "true" : "false"}});
  }

  bool downstreamTakes(const char* description) const {
    return gst_caps_can_intersect(CapsRef(gst_pad_peer_query_caps(mainPad_, nullptr)).get(),
                                  CapsRef(gst_caps_from_string(description)).get());
  }

  bool needsDeviceMemory() const {
    return downstreamTakes(kAnyVideoCaps) && !downstreamTakes("video/x-raw");
  }

  void openFile() {
    std::error_code absent;
    const bool frames =
        isFramePattern(source.location) ||
        (source.framesPerSecond > 0 && std::filesystem::is_directory(source.location, absent));
    if (!frames && !isPipe(source.location)) {
      requireFile(source.location, "input");
      if (std::filesystem::is_empty(source.location))
        fail("the input ", source.location, " is an empty file");
    }
    const bool withAudio = !audioCaps_.empty() && source.sound;
    keptAudio_.reset(withAudio ? gst_caps_from_string(audioCaps_.c_str()) : nullptr);
    if (withAudio && !keptAudio_)
      fail<UsageError>("audio-caps is '", audioCaps_, "', which are not caps");

    const bool ffmpeg = source.reader == "ffmpeg" || skipsStill_ || namesHardware() ||
                        (source.reader == "auto" && mediaPart() != nullptr && !needsDeviceMemory());
    logFor(gst(), GST_LEVEL_INFO, ffmpeg ? "FFmpeg" : "GStreamer", " reads ", source.location);
    converter_ = addVideoConverter(gst());
    GstElement* stamp = addStamp(ffmpeg);
    link({converter_, stamp});
    setGhostTarget(mainPad_, stamp);
    // Not yet linked to the reader, these could start after it, and refuse its first frame.
    for (GstElement* early : {stamp, converter_}) gst_element_set_state(early, GST_STATE_PAUSED);
    (ffmpeg ? readWithFfmpeg : readWithGStreamer)(
        gst(),
        {source.location, source.framesPerSecond, static_cast<unsigned>(source.videoTrack),
         threads_, neededInterval_, sceneWatchMaker(), source.videoDecoder},
        *this);
  }

  bool choosesSound(bool hasVideo, bool hasSound) override {
    const bool sound = downstreamTakes("audio/x-raw") &&
                       (!downstreamTakes(kAnyVideoCaps) || (!hasVideo && hasSound));
    if (sound && !source.sound) fail("its audio is needed, but 'sound' is turned off");
    if (!(sound ? hasSound : hasVideo)) fail("it has no ", sound ? "sound" : "video");
    return sound;
  }

  GstElement* converter() const override { return converter_; }
  void connectMainSound(GstPad* pad) override { connectSound(pad, mainPad_); }
  GstCaps* keptAudio() const override { return keptAudio_.get(); }

  void connectAudio(GstPad* pad, bool asStored) override {
    addAudioPad(asStored ? keptAudio_.get() : parseCaps("audio/x-raw").get());
    if (asStored) gst_ghost_pad_set_target(GST_GHOST_PAD(audioPad_), pad);
    if (!asStored) connectSound(pad, audioPad_);
    // As with a demuxer, one linked pad is enough.
    for (const auto& [own, other] :
         {std::pair(mainPad_, audioPad_), std::pair(audioPad_, mainPad_)}) {
      addProbe(gst(), own, GST_PAD_PROBE_TYPE_BUFFER, [own, other](GstPadProbeInfo* /*info*/) {
        const bool unwanted = !gst_pad_is_linked(own) && gst_pad_is_linked(other);
        return unwanted ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
      });
    }
  }

  void connectSound(GstPad* from, GstPad* ghost) {
    GstElement* converter = addElement(gst(), "audioconvert");
    GstElement* stamp = addStamp(false);
    link({converter, stamp});
    setGhostTarget(ghost, stamp);
    startElements({converter, stamp});
    link(from, padOf(converter, "sink").get());
  }

  std::string audioCaps_;
  unsigned threads_ = 0;
  unsigned neededInterval_ = 1;
  bool skipsStill_ = false;

  CapsRef keptAudio_;
  GstElement* converter_ = nullptr;
  GstPad* mainPad_ = nullptr;
  GstPad* audioPad_ = nullptr;
  std::mutex mutex_;  ///< Guards the telemetry.
  std::shared_ptr<StreamTelemetry> telemetry_;
  std::optional<LiveFeed> feed_;
};

}  // namespace

GType sourceType() {
  static const GType kType = registerType({
      .name = "vdtsource",
      .typeName = "VdtSource",
      .title = "Video source",
      .category = "Source/Video",
      .description = "Decodes a file or a live source, reconnects automatically, and tags each "
                     "frame with its source id and sequence number",
      .isBin = true,
      .pads = {{"src", GST_PAD_SRC, kAnyRawCaps}, {"audio", GST_PAD_SRC, "ANY", GST_PAD_SOMETIMES}},
      .create = create<SourceBin>,
  });
  return kType;
}

void useCamera(GstElement* element, const SharedCamera& camera) {
  dynamic_cast<SourceBin&>(*Element::of(element)).camera = camera;
}

void useSource(GstElement* element, const Source& source) {
  dynamic_cast<SourceBin&>(*Element::of(element)).source = source;
}

void expectSmallObjects(GstElement* element) {
  dynamic_cast<SourceBin&>(*Element::of(element)).hasSmallObjects = true;
}

void useTelemetry(GstElement* element, std::shared_ptr<StreamTelemetry> telemetry) {
  dynamic_cast<SourceBin&>(*Element::of(element)).given = std::move(telemetry);
}

}  // namespace vidette

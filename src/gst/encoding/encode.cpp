#include <gst/video/video.h>

#include <algorithm>
#include <atomic>

#include "core/timeline.hpp"
#include "gst/encoding/encode.hpp"
#include "gst/encoding/encoders.hpp"
#include "gst/support/element.hpp"
#include "gst/support/gpu_access.hpp"
#include "gst/support/graph.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

class Encode final : public Element {
 public:
  void declare(Properties& properties) override {
    properties.choice("codec", "Video codec", settings_.codec, "VdtCodec",
                      {{"h264", "H.264"}, {"h265", "H.265"}, {"av1", "AV1"}});
    properties.number("bitrate", "Bitrate in kbit/s (0: constant quality)", settings_.bitrate, 0,
                      kMaxBitrate);
    properties.number("key-int-max", "Maximum number of frames between keyframes",
                      settings_.keyInterval, 1, 10'000);
    properties.number("b-frames", "Number of consecutive B-frames", settings_.bFrames, 0, 4);
    properties.flag("signal-bt709", "Signal the colorimetry, such as BT.709, in the encoded stream",
                    settings_.signalsColor);
    properties.number("threads", "Threads for x264 and x265 (0: automatic)", settings_.threads, 0,
                      64);
    properties.flag("hardware", "Use a hardware encoder if one works", hardware_);
    gpu_.declare(properties);
    properties.report("encoder", "Name of the encoder in use, once encoding has started",
                      [this] { return orEmpty(encoderName_); });
  }

  void construct() override {
    sinkPad_ = addGhostPad(gst(), padTemplate("sink"));
    sourcePad_ = addGhostPad(gst(), padTemplate("src"));
    onCaps(gst(), sinkPad_, [this](GstCaps* caps) { fitPicture(caps); });
    addProbe(gst(), sinkPad_, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
             [this](GstPadProbeInfo* info) { return keepTimeRising(*info); });
  }

  void start() override {
    timeline_ = {};
    sizeIsFixed_ = false;
    crop_ = addElement(gst(), "videocrop");
    filter_ = addElement(gst(), "capsfilter");
    encoderName_ = nullptr;
    const std::string parser =
        concat(kCodecNames.at(static_cast<std::size_t>(settings_.codec)), "parse");
    parser_ = addElement(gst(), parser.c_str());
    // Both converters pass the usual formats through. The first serves those that cannot be
    // cropped.
    converter_ = addElement(gst(), "videoconvert");
    link({converter_, crop_, addElement(gst(), "videoconvertscale"), filter_});
    setGhostTarget(sinkPad_, converter_);
    setGhostTarget(sourcePad_, parser_);
  }

  void stop() override {
    for (GstPad* pad : {sinkPad_, sourcePad_})
      gst_ghost_pad_set_target(GST_GHOST_PAD(pad), nullptr);
    removeChildren(gst());
  }

 private:
  /// Only the stream shows whether it is live, and whether a device takes its size.
  void addEncoderFor(Size size, bool onGl) {
    settings_.lowDelay = isUpstreamLive(sinkPad_);
    const char* hardware = hardware_ ? hardwareEncoderFor(settings_, size) : nullptr;
    GstElement* encoder = addEncoder(gst(), hardware, settings_, size);
    onHardware_ = hardware != nullptr;
    GstElement* encoded = addElement(gst(), "capsfilter", {{"caps", encodedCapsOf(hardware)}});
    link({encoder, encoded, parser_});
    // A hardware encoder may take textures or DMA-BUF, so nothing for the CPU may stand before it.
    const bool direct = onGl && onHardware_ && !isFfmpegEncoder(hardware);
    if (onGl) addDownload(direct ? encoder : converter_);
    if (!direct) link({filter_, encoder});
    startElements({encoder, encoded});
    const char* software = usesX264Element(settings_.codec) ? "x264enc" : "libavcodec";
    encoderName_ = onHardware_ ? hardware : software;
    logFor(gst(), GST_LEVEL_INFO, "encoding with ", encoderName_.load(),
           settings_.lowDelay ? ", for low delay" : "");
  }

  void addDownload(GstElement* next) {
    GstElement* converter = addElement(gst(), "glcolorconvert");
    GstElement* download = addElement(gst(), "gldownload");
    setGhostTarget(sinkPad_, converter);
    link({converter, download, next});
    const PadRef end = padOf(download, "src");
    onBuffers(gst(), end.get(), [this, pad = end.get()](GstBuffer* frame) {
      const CapsRef caps(gst_pad_get_current_caps(pad));
      if (!gst_caps_features_contains(gst_caps_get_features(caps.get(), 0),
                                      GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY))
        return;
      gpu_.allowOnCpu("no encoder here takes frames from the GPU");
      gpu_.countMoved(gst_buffer_get_size(frame));
    });
    startElements({converter, download});
  }

  /// Players want 4:2:0, which needs even sides, and containers want one size from start to end.
  void fitPicture(GstCaps* caps) {
    GstVideoInfo info;
    if (!gst_video_info_from_caps(&info, caps)) return;
    const auto excess = [](int side) { return side > 1 ? side % 2 : 0; };
    g_object_set(crop_, "right", excess(info.width), "bottom", excess(info.height), nullptr);
    if (sizeIsFixed_) return;

    constexpr int kLeastSide = 16;  // Encoders refuse less.
    const Size size{std::max(info.width - excess(info.width), kLeastSide),
                    std::max(info.height - excess(info.height), kLeastSide)};
    if (!isOnGl(caps)) gpu_.allowOnCpu("the frames are in system memory");
    if (encoderName_ == nullptr) addEncoderFor(size, isOnGl(caps));
    // Without a word on colour, players go by the size.
    const char* standard = size.height > 576 ? "bt709" : "bt601";
    const OwnedString own(GST_VIDEO_INFO_IS_YUV(&info) && settings_.signalsColor
                              ? gst_video_colorimetry_to_string(&info.colorimetry)
                              : nullptr);
    const bool nv12 = onHardware_ || (usesX264Element(settings_.codec) &&
                                      GST_VIDEO_INFO_FORMAT(&info) == GST_VIDEO_FORMAT_NV12);
    const CapsRef fixed(
        gst_caps_new_simple("video/x-raw", "format", G_TYPE_STRING, nv12 ? "NV12" : "I420",      //
                            "width", G_TYPE_INT, size.width, "height", G_TYPE_INT, size.height,  //
                            "pixel-aspect-ratio", GST_TYPE_FRACTION, info.par_n, info.par_d,     //
                            "colorimetry", G_TYPE_STRING, own ? own.get() : standard, nullptr));
    g_object_set(filter_, "caps", fixed.get(), nullptr);
  }

  /// Encoders and muxers drop or refuse a frame whose time does not rise.
  GstPadProbeReturn keepTimeRising(GstPadProbeInfo& info) {
    if ((info.type & GST_PAD_PROBE_TYPE_BUFFER) == 0) {
      if (GST_EVENT_TYPE(info.data) == GST_EVENT_SEGMENT) timeline_ = {};
      // A stream that ends before its caps must still reach the end of the bin.
      if (GST_EVENT_TYPE(info.data) == GST_EVENT_EOS && encoderName_ == nullptr)
        gst_pad_send_event(padOf(parser_, "sink").get(), gst_event_new_eos());
      return GST_PAD_PROBE_OK;
    }
    sizeIsFixed_ = true;
    GstBuffer* buffer = gst_pad_probe_info_get_buffer(&info);
    std::optional<std::int64_t> pts;
    if (GST_BUFFER_PTS_IS_VALID(buffer)) pts = static_cast<std::int64_t>(GST_BUFFER_PTS(buffer));
    if (const std::int64_t time = timeline_.advance(pts).timeNs; time != pts) {
      info.data = buffer = gst_buffer_make_writable(buffer);
      GST_BUFFER_PTS(buffer) = time;
    }
    return GST_PAD_PROBE_OK;
  }

  EncoderSettings settings_;
  bool hardware_ = true;

  GstPad* sinkPad_ = nullptr;
  GstPad* sourcePad_ = nullptr;
  GpuAccess gpu_;
  GstElement* converter_ = nullptr;
  GstElement* crop_ = nullptr;
  GstElement* filter_ = nullptr;
  GstElement* parser_ = nullptr;
  std::atomic<const char*> encoderName_ = nullptr;
  bool onHardware_ = false;
  Timeline timeline_;
  bool sizeIsFixed_ = false;
};

}  // namespace

GType encodeType() {
  static const GType kType = registerType({
      .name = "vdtencode",
      .typeName = "VdtEncode",
      .title = "Video encoder",
      .category = "Codec/Encoder/Video",
      .description = "Encodes raw video of any size and format as H.264, H.265 or AV1 that common "
                     "players accept",
      .isBin = true,
      .pads = {{"sink", GST_PAD_SINK, concat("video/x-raw; ", kGlCaps)},
               {"src", GST_PAD_SRC, "video/x-h264; video/x-h265; video/x-av1"}},
      .create = create<Encode>,
  });
  return kType;
}

}  // namespace vidette

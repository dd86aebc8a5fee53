#include <gst/video/video.h>

#include <algorithm>

#include "core/timeline.hpp"
#include "gst/elements/elements.hpp"
#include "gst/support/element.hpp"
#include "gst/support/graph.hpp"

namespace vidette {
namespace {

class Encode final : public Element {
 public:
  void declare(Properties& properties) override {
    properties.choice("codec", "The video format", codec_, "VdtCodec", {{"h264", "H.264"}});
    properties.number("bitrate", "In kbit/s (0: constant quality)", bitrate_, 0, 2'048'000);
    properties.number("key-int-max", "The most frames between keyframes", keyInterval_, 1, 10'000);
    properties.number("b-frames", "B-frames between two others", bFrames_, 0, 4);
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
    GstElement* parser = addElement(gst(), "h264parse");
    // Both converters pass the usual formats through. The first serves those that cannot be
    // cropped.
    GstElement* first = addElement(gst(), "videoconvert");
    link({first, crop_, addElement(gst(), "videoconvertscale"), filter_, addEncoder(), parser});
    setGhostTarget(sinkPad_, first);
    setGhostTarget(sourcePad_, parser);
  }

  void stop() override {
    for (GstPad* pad : {sinkPad_, sourcePad_})
      gst_ghost_pad_set_target(GST_GHOST_PAD(pad), nullptr);
    removeChildren(gst());
  }

 private:
  enum class Codec : std::uint8_t { H264 };

  GstElement* addEncoder() {
    std::vector<Setting> settings{{"speed-preset", "veryfast"},
                                  {"key-int-max", std::to_string(keyInterval_)},
                                  {"bframes", std::to_string(bFrames_)}};
    if (bitrate_ > 0) {
      settings.push_back({"bitrate", std::to_string(bitrate_)});
    } else {
      settings.insert(settings.end(),
                      {{"pass", "qual"}, {"quantizer", "21"}, {"vbv-buf-capacity", "0"}});
    }
    return addElement(gst(), "x264enc", settings);
  }

  /// Players want 4:2:0, which needs even sides, and containers want one size from start to end.
  void fitPicture(GstCaps* caps) {
    GstVideoInfo info;
    if (!gst_video_info_from_caps(&info, caps)) return;
    const auto excess = [](int side) { return side > 1 ? side % 2 : 0; };
    g_object_set(crop_, "right", excess(info.width), "bottom", excess(info.height), nullptr);
    if (sizeIsFixed_) return;

    const int height = std::max(info.height - excess(info.height), 2);
    const char* standard = height > 576 ? "bt709" : "bt601";
    const OwnedString own(GST_VIDEO_INFO_IS_YUV(&info)
                              ? gst_video_colorimetry_to_string(&info.colorimetry)
                              : nullptr);
    const CapsRef fixed(gst_caps_new_simple(
        "video/x-raw", "format", G_TYPE_STRING,
        GST_VIDEO_INFO_FORMAT(&info) == GST_VIDEO_FORMAT_NV12 ? "NV12" : "I420",  //
        "width", G_TYPE_INT, std::max(info.width - excess(info.width), 2),        //
        "height", G_TYPE_INT, height,                                             //
        "pixel-aspect-ratio", GST_TYPE_FRACTION, info.par_n, info.par_d,          //
        "colorimetry", G_TYPE_STRING, own ? own.get() : standard, nullptr));
    g_object_set(filter_, "caps", fixed.get(), nullptr);
  }

  /// Encoders and muxers drop or refuse a frame whose time does not rise.
  GstPadProbeReturn keepTimeRising(GstPadProbeInfo& info) {
    if ((info.type & GST_PAD_PROBE_TYPE_BUFFER) == 0) {
      if (GST_EVENT_TYPE(info.data) == GST_EVENT_SEGMENT) timeline_ = {};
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

  Codec codec_ = Codec::H264;
  unsigned bitrate_ = 4000;
  unsigned keyInterval_ = 30;
  unsigned bFrames_ = 0;

  GstPad* sinkPad_ = nullptr;
  GstPad* sourcePad_ = nullptr;
  GstElement* crop_ = nullptr;
  GstElement* filter_ = nullptr;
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
      .description = "Encodes video of any size and format so that every player takes it",
      .isBin = true,
      .pads = {{"sink", GST_PAD_SINK, "video/x-raw"}, {"src", GST_PAD_SRC, "video/x-h264"}},
      .create = create<Encode>,
  });
  return kType;
}

}  // namespace vidette

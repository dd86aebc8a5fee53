#include "gst/encoding/encoders.hpp"

#include <algorithm>
#include <atomic>

#include "gst/libav/encoder.hpp"
#include "gst/support/graph.hpp"
#include "util/fail.hpp"
#include "util/installation.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

/// For each codec: NVIDIA, VA-API, Quick Sync, then the encoders of systems on a chip.
constexpr std::array<std::array<const char*, 5>, 3> kHardwareEncoders{{
    {"nvh264enc", "vah264enc", "vah264lpenc", "qsvh264enc", "v4l2h264enc"},
    {"nvh265enc", "vah265enc", "vah265lpenc", "qsvh265enc", "v4l2h265enc"},
    {"nvav1enc", "vaav1enc", "vaav1lpenc", "qsvav1enc", "v4l2av1enc"},
}};

/// Plugins list what a device should do, and only trying shows what it does.
bool encodesHere(const char* factory, const EncoderSettings& settings, Size size) {
  const ElementRef pipeline = hold(gst_pipeline_new(nullptr));
  GstElement* bin = pipeline.get();
  std::atomic<bool> gave = false;
  try {
    GstElement* sink = addElement(bin, "fakesink");
    const std::string caps = concat("video/x-raw,format=NV12,framerate=30/1,width=", size.width,
                                    ",height=", size.height);
    link({addElement(bin, "videotestsrc", {{"num-buffers", "2"}, {"pattern", "black"}}),
          addElement(bin, "capsfilter", {{"caps", caps}}), addEncoder(bin, factory, settings),
          addElement(bin, "capsfilter", {{"caps", "video/x-h264; video/x-h265; video/x-av1"}}),
          sink});
    onBuffers(sink, padOf(sink, "sink").get(), [&](GstBuffer* /*frame*/) { gave = true; });
    return playToEnd(bin, 5 * GST_SECOND).empty() && gave;
  } catch (const Error&) {
    return false;
  }
}

GstElement* addX264(GstElement* bin, const EncoderSettings& given) {
  std::vector<Setting> settings{{"speed-preset", "veryfast"},
                                {"threads", std::to_string(given.threads)},
                                {"key-int-max", std::to_string(given.keyInterval)},
                                {"bframes", std::to_string(given.bFrames)}};
  if (given.bitrate > 0) {
    settings.push_back({"bitrate", std::to_string(given.bitrate)});
  } else {
    settings.insert(settings.end(),
                    {{"pass", "qual"}, {"quantizer", "21"}, {"vbv-buf-capacity", "0"}});
  }
  if (given.lowDelay) settings.push_back({"tune", "zerolatency"});
  if (!given.signalsColor)
    settings.push_back({"option-string", "colorprim=undef:transfer=undef:colormatrix=undef"});
  return addElement(bin, "x264enc", settings);
}

GstElement* makeLibavEncoder(const EncoderSettings& settings) {
  return reinterpret_cast<decltype(&vidette_libav_encoder_v1)>(
      symbolOfPart("libav", "vidette_libav_encoder_v1"))(&settings);
}

}  // namespace

bool usesX264Element(Codec codec) {
  return codec == Codec::H264 && hasElement("x264enc");
}

const char* hardwareEncoderFor(const EncoderSettings& settings, Size size) {
  for (const char* factory : kHardwareEncoders.at(static_cast<std::size_t>(settings.codec))) {
    if (hasElement(factory) && encodesHere(factory, settings, size)) return factory;
  }
  return nullptr;
}

GstElement* addEncoder(GstElement* bin, const char* factory, const EncoderSettings& given) {
  if (factory == nullptr) {
    return usesX264Element(given.codec) ? addX264(bin, given)
                                        : addElement(bin, makeLibavEncoder(given), {});
  }
  // Makers name these differently. Those that an element lacks are passed over.
  const std::string interval = std::to_string(given.keyInterval);
  const std::string bFrames = std::to_string(given.bFrames);
  std::vector<Setting> settings{{"key-int-max", interval},
                                {"gop-size", interval},
                                {"b-frames", bFrames},
                                {"bframes", bFrames}};
  std::string controls = concat("controls,video_gop_size=", interval, ",repeat_sequence_header=1");
  if (given.bitrate > 0) {
    settings.push_back({"bitrate", std::to_string(given.bitrate)});
    controls += concat(",video_bitrate=", 1000 * given.bitrate);
  }
  settings.push_back({"extra-controls", controls});
  if (given.lowDelay) settings.push_back({"zerolatency", "true"});
  return addElement(bin, factory, settings);
}

}  // namespace vidette

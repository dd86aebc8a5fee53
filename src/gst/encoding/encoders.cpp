#include "gst/encoding/encoders.hpp"

#include <algorithm>
#include <atomic>

#include "gst/libav/encoder.hpp"
#include "gst/support/graph.hpp"
#include "util/fail.hpp"
#include "util/gpu_drivers.hpp"
#include "util/installation.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

/// For each codec, GStreamer's: NVIDIA, VA-API, Quick Sync, and those of systems on a chip. Then
/// FFmpeg's.
constexpr std::array<std::array<const char*, 8>, 3> kHardwareEncoders{{
    {"nvh264enc", "vah264enc", "vah264lpenc", "qsvh264enc", "v4l2h264enc", "h264_nvenc",
     "h264_vaapi", "h264_vulkan"},
    {"nvh265enc", "vah265enc", "vah265lpenc", "qsvh265enc", "v4l2h265enc", "hevc_nvenc",
     "hevc_vaapi", "hevc_vulkan"},
    {"nvav1enc", "vaav1enc", "vaav1lpenc", "qsvav1enc", "v4l2av1enc", "av1_nvenc", "av1_vaapi",
     "av1_vulkan"},
}};

/// Without these, each has a fixed rate of its own, such as 2 Mbit/s at any size.
void addConstantQuality(std::string_view factory, Codec codec, std::vector<Setting>& settings) {
  const std::string quantizer = std::to_string(quantizerFor(codec));
  const std::string quality = std::to_string(nvencQualityFor(codec));
  if (factory.starts_with("nv"))
    settings.insert(settings.end(), {{"rc-mode", "vbr"}, {"const-quality", quality}});
  if (!factory.starts_with("va") && !factory.starts_with("qsv")) return;
  settings.push_back({"rate-control", "cqp"});
  for (const char* name : {"qp", "qpi", "qpp", "qpb", "qp-i", "qp-p", "qp-b"})
    settings.push_back({name, quantizer});
}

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
          addElement(bin, "capsfilter", {{"caps", caps}}), addEncoder(bin, factory, settings, size),
          addElement(bin, "capsfilter", {{"caps", encodedCapsOf(factory)}}), sink});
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

bool isFfmpegEncoder(std::string_view name) {
  return name.find('_') != std::string_view::npos;
}

std::string encodedCapsOf(const char* factory) {
  // The Raspberry Pi's does not start unless it is told a level.
  return orEmpty(factory) == "v4l2h264enc" ? "video/x-h264,level=(string){4,4.2,5.1}"
                                           : "video/x-h264; video/x-h265; video/x-av1";
}

std::vector<const char*> hardwareEncodersHere(Codec codec) {
  std::vector<const char*> names;
  for (const char* name : kHardwareEncoders.at(static_cast<std::size_t>(codec))) {
    if (isFfmpegEncoder(name) ? mayHaveGpu() : hasElement(name)) names.push_back(name);
  }
  return names;
}

const char* hardwareEncoderFor(const EncoderSettings& settings, Size size) {
  for (const char* name : hardwareEncodersHere(settings.codec)) {
    if (encodesHere(name, settings, size)) return name;
  }
  return nullptr;
}

GstElement* addEncoder(GstElement* bin, const char* factory, const EncoderSettings& given,
                       Size size) {
  if (factory == nullptr) {
    return usesX264Element(given.codec) ? addX264(bin, given)
                                        : addElement(bin, makeLibavEncoder(given), {});
  }
  if (isFfmpegEncoder(factory)) {
    EncoderSettings onDevice = given;
    onDevice.hardware = factory;
    return addElement(bin, makeLibavEncoder(onDevice), {});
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
  } else {
    addConstantQuality(factory, given.codec, settings);
  }
  // Few chips have a constant quality, so they get a rate by the size: 6 Mbit/s for 1080p.
  const std::int64_t pixels = std::int64_t{size.width} * size.height;
  controls += concat(",video_bitrate=",
                     given.bitrate > 0 ? std::int64_t{1000} * given.bitrate : 3 * pixels);
  settings.push_back({"extra-controls", controls});
  if (given.lowDelay) settings.push_back({"zerolatency", "true"});
  return addElement(bin, factory, settings);
}

}  // namespace vidette

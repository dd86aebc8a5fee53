#include "streaming/tools/input_picture.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "core/partial_file.hpp"
#include "gst/elements/first_frame.hpp"
#include "gst/support/handles.hpp"
#include "preprocess/preprocessor.hpp"
#include "streaming/initialize.hpp"

namespace vidette {
namespace {

/// Four bytes a pixel, so that rows need no padding.
std::vector<std::uint8_t> asRgbx(const PreprocessSpec& spec, std::span<const float> values) {
  const std::size_t area = values.size() / spec.channels();
  const auto& [scale, mean, deviation] = spec.normalization;
  std::vector<std::uint8_t> pixels(4 * area);
  for (std::size_t i = 0; i < area; ++i) {
    for (std::size_t shown = 0; shown < 3; ++shown) {
      const std::size_t channel = shown % spec.channels();
      const float value =
          values[spec.layout == Layout::Nchw ? channel * area + i : i * spec.channels() + channel];
      pixels[4 * i + shown] = static_cast<std::uint8_t>(std::clamp(
          std::round((value * deviation[channel] + mean[channel]) / scale), 0.0F, 255.0F));
    }
  }
  return pixels;
}

void writePng(const std::vector<std::uint8_t>& rgbx, Size size, const std::string& path) {
  const BufferRef buffer(gst_buffer_new_memdup(rgbx.data(), rgbx.size()));
  const CapsRef raw(gst_caps_from_string(
      concat("video/x-raw,format=RGBx,framerate=0/1,pixel-aspect-ratio=1/1,width=", size.width,
             ",height=", size.height)
          .c_str()));
  const SampleRef picture(gst_sample_new(buffer.get(), raw.get(), nullptr, nullptr));
  const CapsRef png(gst_caps_new_empty_simple("image/png"));
  const SampleRef encoded(
      gst_video_convert_sample(picture.get(), png.get(), GST_CLOCK_TIME_NONE, nullptr));
  if (!encoded) fail("cannot encode ", path, ". 'vidette doctor' says what is missing.");
  GstBuffer* result = gst_sample_get_buffer(encoded.get());
  std::string bytes(gst_buffer_get_size(result), '\0');
  gst_buffer_extract(result, 0, bytes.data(), bytes.size());
  writeWholeFile(path, bytes);
}

}  // namespace

void dumpInputTensor(const PreprocessSpec& spec, const std::string& sample,
                     const std::string& png) {
  initializeGStreamer();
  const FirstFrame frame(sample);

  const Placement placement = place(spec, frame.view(), Rect::of(frame.view().size));
  OwnedTensor tensor{{"", spec.type, pictureShape(spec.layout, 1, placement.input, spec.channels()),
                      spec.quantization}};
  tensor.bytes.resize(tensor.info.byteCount());
  Preprocessor preprocessor(spec);
  preprocessor.writePadding(placement, tensor.bytes.data());
  preprocessor.writeContent(frame.view(), placement, tensor.bytes.data());
  writePng(asRgbx(spec, toFloats(tensor)), placement.input, png);
}

}  // namespace vidette

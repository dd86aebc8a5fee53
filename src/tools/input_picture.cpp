#include "tools/input_picture.hpp"

#include <cmath>

#include "draw/picture_file.hpp"
#include "gst/source/first_frame.hpp"
#include "gst/support/initialize.hpp"
#include "preprocess/preprocessor.hpp"

namespace vidette {
namespace {

std::vector<std::uint8_t> asRgb(const PreprocessSpec& spec, std::span<const float> values) {
  const std::size_t area = values.size() / spec.channels();
  const auto& [scale, mean, deviation] = spec.normalization;
  std::vector<std::uint8_t> pixels(3 * area);
  for (std::size_t i = 0; i < area; ++i) {
    for (std::size_t shown = 0; shown < 3; ++shown) {
      const std::size_t channel = shown % spec.channels();
      const float value =
          values[spec.layout == Layout::Nchw ? channel * area + i : i * spec.channels() + channel];
      pixels[3 * i + shown] = static_cast<std::uint8_t>(std::clamp(
          std::round((value * deviation[channel] + mean[channel]) / scale), 0.0F, 255.0F));
    }
  }
  return pixels;
}

}  // namespace

void dumpInputTensor(const PreprocessSpec& spec, const std::string& sample,
                     const std::string& png) {
  initializeGStreamer();
  const FirstFrame frame(sample);

  const Placement placement = placeTrimmed(spec, frame.view(), Rect::of(frame.view().size));
  OwnedTensor tensor{{"", spec.type, pictureShape(spec.layout, 1, placement.input, spec.channels()),
                      spec.quantization}};
  tensor.bytes.resize(tensor.info.byteCount());
  Preprocessor preprocessor(spec);
  preprocessor.writePadding(placement, tensor.bytes.data());
  preprocessor.writeContent(frame.view(), placement, tensor.bytes.data());
  writePicture({placement.input, asRgb(spec, toFloats(tensor))}, png);
}

}  // namespace vidette

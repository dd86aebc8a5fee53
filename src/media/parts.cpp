#include "media/parts.hpp"

#include "util/gpu_drivers.hpp"
#include "util/installation.hpp"
#include "vidette/error.hpp"

namespace vidette {

Media& requireMediaPart() {
  return *reinterpret_cast<decltype(&vidette_media_v1)>(
      symbolOfPart("media", "vidette_media_v1"))();
}

Media* mediaPart() {
  static Media* const kPart = []() -> Media* {
    try {
      return &requireMediaPart();
    } catch (const Error&) {
      return nullptr;
    }
  }();
  return kPart;
}

std::string ffmpegDecoderFor(const std::string& option) {
  return option == "auto" && !mayHaveGpu() ? "software" : option;
}

Libav& libavPart() {
  return *reinterpret_cast<decltype(&vidette_libav_v1)>(
      symbolOfPart("libav", "vidette_libav_v1"))();
}

std::unique_ptr<Deinterlacer> makeDeinterlacer(const AVFrame& first) {
  void* entry = symbolOfPart("deinterlacer", "vidette_deinterlacer_v1");
  return std::unique_ptr<Deinterlacer>(
      reinterpret_cast<decltype(&vidette_deinterlacer_v1)>(entry)(&first));
}

}  // namespace vidette

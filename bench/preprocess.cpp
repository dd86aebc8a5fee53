// Prints the median milliseconds from a 1080p frame to a letterboxed 640x640 float tensor, padding
// included. Usage: bench_preprocess NV12|I420

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string_view>

#include "preprocess/preprocessor.hpp"

namespace {

using namespace vidette;

constexpr Size kFrame{1920, 1080};
constexpr std::size_t kLumaBytes = std::size_t{1920} * 1080;
constexpr std::size_t kFrames = 8;  // More than a core's cache holds, as with real video.
constexpr std::size_t kRuns = 400;

ImageView viewOf(std::uint8_t* luma, bool nv12) {
  std::uint8_t* chroma = luma + kLumaBytes;
  const Sampling sampling{.step = nv12 ? 2 : 1, .shiftX = 1, .shiftY = 1};
  const int stride = nv12 ? kFrame.width : kFrame.width / 2;
  return {.size = kFrame,
          .color = {ColorModel::Yuv, false},
          .components = {{{luma, kFrame.width},
                          {chroma, stride, sampling},
                          {chroma + (nv12 ? 1 : kLumaBytes / 4), stride, sampling}}}};
}

}  // namespace

int main(int count, char** arguments) {
  const bool nv12 = count > 1 && std::string_view(arguments[1]) == "NV12";
  std::vector<std::uint8_t> frames(kFrames * kLumaBytes * 3 / 2);
  std::ranges::generate(frames, [value = 0U]() mutable { return (value += 2654435761U) >> 24; });
  const PreprocessSpec spec{
      .size = {640, 640}, .resize = Resize::Letterbox, .normalization = kZeroToOne};
  const auto tensor = hwy::AllocateAligned<float>(std::size_t{3} * 640 * 640);
  Preprocessor preprocessor(spec);

  std::vector<double> times;
  for (std::size_t run = 0; run < kRuns; ++run) {
    const ImageView image = viewOf(&frames[run % kFrames * kLumaBytes * 3 / 2], nv12);
    const auto start = std::chrono::steady_clock::now();
    const Placement placement = place(spec, image, Rect::of(kFrame));
    preprocessor.writePadding(placement, tensor.get());
    preprocessor.writeContent(image, placement, tensor.get());
    times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
            .count());
  }
  std::ranges::sort(times);
  std::printf("%f\n", times[kRuns / 2]);
}

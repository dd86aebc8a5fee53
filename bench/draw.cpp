// Prints the median milliseconds to draw 50 tracked boxes with labels on a 1080p I420 frame.

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "draw/overlay.hpp"

int main() {  // NOLINT(bugprone-exception-escape)
  using namespace vidette;
  constexpr Size kFrame{1920, 1080};
  constexpr std::size_t kLumaBytes = std::size_t{1920} * 1080;
  constexpr int kRuns = 400;
  Scene scene{.size = kFrame};
  for (int i = 0; i < 50; ++i) {
    const auto [row, column] = std::div(i, 10);
    scene.objects.push_back({.label = i % 2 == 0 ? "person" : "car",
                             .box = Rect{20 + 185 * column, 50 + 205 * row, 110, 160}.box(),
                             .trackingId = 100 + i});
  }
  const std::vector<std::uint8_t> decoded(kLumaBytes * 3 / 2, 128);
  std::vector<std::uint8_t> pixels = decoded;
  const Sampling chroma{.shiftX = 1, .shiftY = 1};
  const ImageView image{.size = kFrame,
                        .color = {ColorModel::Yuv, false},
                        .components = {{{pixels.data(), kFrame.width},
                                        {&pixels[kLumaBytes], kFrame.width / 2, chroma},
                                        {&pixels[kLumaBytes * 5 / 4], kFrame.width / 2, chroma}}}};
  Overlay overlay;
  std::vector<double> times;
  for (int run = 0; run < kRuns; ++run) {
    std::ranges::copy(decoded, pixels.begin());
    const auto start = std::chrono::steady_clock::now();
    overlay.draw(scene, image, {});
    times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
            .count());
  }
  std::ranges::sort(times);
  std::printf("%f\n", times[kRuns / 2]);
}

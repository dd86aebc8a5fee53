#include "draw/hiding.hpp"

#include <array>
#include <cmath>

#include "core/device_picture.hpp"
#include "core/mapping.hpp"
#include "core/objects.hpp"

namespace vidette {
namespace {

constexpr int kCells = 6;

using Means = std::array<std::array<float, kCells>, kCells>;

Means meansOf(const Component& component, const Rect& rect, Size cells) {
  Means means{};
  for (int row = 0; row < cells.height; ++row) {
    for (int column = 0; column < cells.width; ++column) {
      const int left = rect.x + column * rect.width / cells.width;
      const int right = rect.x + (column + 1) * rect.width / cells.width;
      const int top = rect.y + row * rect.height / cells.height;
      const int bottom = rect.y + (row + 1) * rect.height / cells.height;
      std::uint64_t sum = 0;
      for (int y = top; y < bottom; ++y) {
        for (int x = left; x < right; ++x) sum += *component.at(x, y);
      }
      means[row][column] =
          static_cast<float>(sum) / static_cast<float>((right - left) * (bottom - top));
    }
  }
  return means;
}

/// The two cells that a sample lies between, and its share of the second.
struct Tap {
  int first;
  int second;
  float share;
};

Tap tapAt(int sample, int length, int cells, bool blocks) {
  const float place =
      (static_cast<float>(sample) + 0.5F) * static_cast<float>(cells) / static_cast<float>(length);
  const float between =
      std::clamp(blocks ? std::floor(place) : place - 0.5F, 0.0F, static_cast<float>(cells - 1));
  const int first = static_cast<int>(between);
  return {first, std::min(first + 1, cells - 1), between - static_cast<float>(first)};
}

Size cellsIn(const Rect& pixels) {
  constexpr int kLeastCell = 4;
  return {std::clamp(pixels.width / kLeastCell, 1, kCells),
          std::clamp(pixels.height / kLeastCell, 1, kCells)};
}

void hideOnDevice(DevicePicture& picture, const Rect& pixels, bool blocks) {
  const auto reading = DevicePicture::Reading::meansOf(pixels, cellsIn(pixels));
  DevicePicture::Patch patch{.rect = pixels,
                             .size = reading.size,
                             .toPatch = reading.toStored.inverse(),
                             .smooth = !blocks};
  patch.rgba.resize(std::size_t{4} * patch.size.width * patch.size.height);
  picture.read(reading, patch.rgba.data());
  picture.draw(std::move(patch));
}

void hideComponent(const Component& component, const Rect& pixels, bool blocks) {
  const Sampling& sampling = component.sampling;
  Rect rect{pixels.x >> sampling.shiftX, pixels.y >> sampling.shiftY};
  rect.width = ((pixels.right() - 1) >> sampling.shiftX) - rect.x + 1;
  rect.height = ((pixels.bottom() - 1) >> sampling.shiftY) - rect.y + 1;
  const Size cells = cellsIn(pixels);
  const Means means = meansOf(component, rect, cells);
  std::vector<Tap> across;
  for (int x = 0; x < rect.width; ++x) across.push_back(tapAt(x, rect.width, cells.width, blocks));
  for (int y = 0; y < rect.height; ++y) {
    const Tap down = tapAt(y, rect.height, cells.height, blocks);
    std::array<float, kCells> row{};
    for (int i = 0; i < kCells; ++i)
      row[i] = std::lerp(means[down.first][i], means[down.second][i], down.share);
    for (int x = 0; x < rect.width; ++x) {
      const auto [first, second, share] = across[x];
      *component.at(rect.x + x, rect.y + y) =
          static_cast<std::uint8_t>(row[first] + (row[second] - row[first]) * share + 0.5F);
    }
  }
}

}  // namespace

std::vector<Secret> secretsIn(const Scene& scene, const HidingStyle& style) {
  std::vector<Secret> secrets;
  for (const auto* objects : {&scene.candidates, &scene.setAside, &scene.objects}) {
    forEachObject(*objects, [&](const Object& object) {
      const bool blocks = isOneOf(object, style.pixelate);
      if (!blocks && !isOneOf(object, style.blur)) return;
      const Box box = boundsOf(cornersOf(object.box, object.angle));
      const float growth = 1 + 2 * style.margin;
      secrets.push_back({boxAround(box.center(), box.width * growth, box.height * growth), blocks,
                         object.trackingId});
    });
  }
  return secrets;
}

void hide(const ImageView& image, const std::vector<Secret>& secrets) {
  for (const Secret& secret : secrets) {
    const Rect rect = intersection(covering(intersection(secret.box, Rect::of(image.size).box())),
                                   Rect::of(image.size));
    if (rect.empty()) continue;
    if (image.device != nullptr) hideOnDevice(*image.device, rect, secret.blocks);
    for (std::size_t i = 0; i < image.componentCount() && image.device == nullptr; ++i)
      hideComponent(image.components[i], rect, secret.blocks);
  }
}

}  // namespace vidette

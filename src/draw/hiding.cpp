#include "draw/hiding.hpp"

#include <array>
#include <cmath>

#include "core/device_picture.hpp"
#include "core/mapping.hpp"
#include "core/objects.hpp"
#include "draw/hidden_shapes.hpp"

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

/// Spreads a patch of means over the cells of a cover, and leaves the rest of it clear.
DevicePicture::Patch shapedPatch(const DevicePicture::Patch& means, const ShapeCover& cover) {
  const Rect& rect = means.rect;
  const int side = cover.cellSide();
  const Size size{(rect.width + side - 1) / side, (rect.height + side - 1) / side};
  DevicePicture::Patch patch{
      .rect = rect,
      .size = size,
      .toPatch = Mapping::translation(-rect.x, -rect.y).then({.xx = 1.0 / side, .yy = 1.0 / side})};
  for (int y = 0; y < size.height; ++y) {
    const Tap down = tapAt(y, size.height, means.size.height, !means.smooth);
    for (int x = 0; x < size.width; ++x) {
      const Tap across = tapAt(x, size.width, means.size.width, !means.smooth);
      for (int channel = 0; channel < 3; ++channel) {
        const auto inRow = [&](int row) {
          const auto at = [&](int column) -> float {
            return means.rgba[4 * (row * means.size.width + column) + channel];
          };
          return std::lerp(at(across.first), at(across.second), across.share);
        };
        patch.rgba.push_back(static_cast<std::uint8_t>(
            std::lerp(inRow(down.first), inRow(down.second), down.share) + 0.5F));
      }
      patch.rgba.push_back(cover.has(rect.x + x * side, rect.y + y * side) ? 255 : 0);
    }
  }
  return patch;
}

void hideOnDevice(DevicePicture& picture, const Rect& pixels, bool blocks,
                  const ShapeCover* cover) {
  const auto reading = DevicePicture::Reading::meansOf(pixels, cellsIn(pixels));
  DevicePicture::Patch patch{.rect = pixels,
                             .size = reading.size,
                             .toPatch = reading.toStored.inverse(),
                             .smooth = !blocks};
  patch.rgba.resize(std::size_t{4} * patch.size.width * patch.size.height);
  picture.read(reading, patch.rgba.data());
  picture.draw(cover != nullptr ? shapedPatch(patch, *cover) : std::move(patch));
}

void hideComponent(const Component& component, const Rect& pixels, bool blocks,
                   const ShapeCover* cover) {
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
      if (cover != nullptr &&
          !cover->has((rect.x + x) << sampling.shiftX, (rect.y + y) << sampling.shiftY))
        continue;
      const auto [first, second, share] = across[x];
      *component.at(rect.x + x, rect.y + y) =
          static_cast<std::uint8_t>(row[first] + (row[second] - row[first]) * share + 0.5F);
    }
  }
}

/// Without a cover, all of the rectangle.
void hideIn(const ImageView& image, const Rect& rect, bool blocks, const ShapeCover* cover) {
  if (rect.empty()) return;
  if (image.device != nullptr) return hideOnDevice(*image.device, rect, blocks, cover);
  for (std::size_t i = 0; i < image.componentCount(); ++i)
    hideComponent(image.components[i], rect, blocks, cover);
  if (image.alpha.data != nullptr) hideComponent(image.alpha, rect, blocks, cover);
}

}  // namespace

std::vector<Secret> secretsIn(const Scene& scene, const HidingStyle& style) {
  std::vector<Secret> secrets;
  addSecretsOfMap(scene.segmentation, style, secrets);
  for (const auto* objects : {&scene.candidates, &scene.setAside, &scene.objects}) {
    forEachObject(*objects, [&](const Object& object) {
      addSecretsOfMap(object.segmentation, style, secrets);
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
  const Rect whole = Rect::of(image.size);
  for (const Secret& secret : secrets) {
    if (secret.shape.empty())
      hideIn(image, intersection(covering(intersection(secret.box, whole.box())), whole),
             secret.blocks, nullptr);
  }
  // Those of many frames overlap, so they are joined, and each pixel is written once.
  for (const bool blocks : {false, true}) {
    const ShapeCover cover(secrets, blocks, image.size);
    hideIn(image, cover.bounds(), blocks, &cover);
  }
}

}  // namespace vidette

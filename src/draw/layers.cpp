#include "draw/layers.hpp"

#include "core/device_picture.hpp"
#include "core/grids.hpp"
#include "draw/canvas.hpp"
#include "draw/colors.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

constexpr int kMaskOpacity = 115;
constexpr int kDepthOpacity = 230;

/// A colour as a picture's components, and how much of it shows, from 0 to 255.
struct Ink {
  std::array<std::uint8_t, 3> components{};
  std::uint8_t opacity = 0;
};

Ink inkOf(const ImageView& image, Triple rgb, int opacity) {
  const Triple values = image.device != nullptr ? rgb : image.color.fromRgb(rgb);
  return {{toByte(values[0]), toByte(values[1]), toByte(values[2])},
          static_cast<std::uint8_t>(opacity)};
}

/// Lays one row of inks over a picture. Subsampled components take the ink of their first pixel.
void blendRow(const ImageView& image, int x, int y, std::span<Ink> inks) {
  if (image.alpha.data != nullptr) {
    for (int i = 0; i < std::ssize(inks); ++i) {
      std::uint8_t& alpha = *image.alpha.at(x + i, y);
      alpha = static_cast<std::uint8_t>(alpha + inks[i].opacity * (255 - alpha) / 255);
      if (alpha > 0)
        inks[i].opacity = static_cast<std::uint8_t>(std::min(inks[i].opacity * 255 / alpha, 255));
    }
  }
  for (std::size_t c = 0; c < image.componentCount(); ++c) {
    const Component& component = image.components[c];
    const Sampling& sampling = component.sampling;
    if (y % (1 << sampling.shiftY) != 0) continue;
    const int step = 1 << sampling.shiftX;
    int i = (step - x % step) % step;
    std::uint8_t* sample = component.at((x + i) >> sampling.shiftX, y >> sampling.shiftY);
    for (; i < std::ssize(inks); i += step, sample += sampling.step) {
      const Ink ink = inks[i];
      *sample = static_cast<std::uint8_t>(
          (*sample * (255 - ink.opacity) + ink.components[c] * ink.opacity + 127) / 255);
    }
  }
}

/// `fillRow(x, y, inks)` sets the inks of a row, which start clear.
template <typename FillRow>
void blend(const ImageView& image, Rect rect, const FillRow& fillRow) {
  rect = intersection(rect, Rect::of(image.size));
  std::vector<Ink> inks;
  DevicePicture::Patch patch{
      .rect = rect, .size = rect.size(), .toPatch = Mapping::translation(-rect.x, -rect.y)};
  for (int y = rect.y; y < rect.bottom() && rect.width > 0; ++y) {
    inks.assign(rect.width, {});
    fillRow(rect.x, y, std::span(inks));
    if (image.device == nullptr) {
      blendRow(image, rect.x, y, inks);
      continue;
    }
    for (const auto [rgb, opacity] : inks)
      patch.rgba.insert(patch.rgba.end(), {rgb[0], rgb[1], rgb[2], opacity});
  }
  if (!patch.rgba.empty()) image.device->draw(std::move(patch));
}

int lengthOf(std::span<Ink> inks) {
  return static_cast<int>(inks.size());
}

/// The colour that a pixel has, with another brightness.
Ink relit(const ImageView& image, int x, int y, float luma) {
  Triple rgb{};
  for (std::size_t c = 0; c < 3; ++c) rgb[c] = *image.components[c].at(x, y);
  const float rise = luma - ColorSpace{ColorModel::Yuv}.fromRgb(rgb)[0];
  return {{toByte(rgb[0] + rise), toByte(rgb[1] + rise), toByte(rgb[2] + rise)}, 255};
}

}  // namespace

bool isBackground(const Classification& found) {
  return found.label == "0" || lowercase(found.label).find("background") != std::string::npos;
}

void drawMask(const ImageView& image, const Object& object, Triple rgb) {
  const Bitmap mask = maskPixels(object, image.size);
  const Ink ink = inkOf(image, rgb, kMaskOpacity);
  const std::uint8_t* next = mask.pixels.data();
  blend(image, mask.rect, [&](int /*x*/, int /*y*/, std::span<Ink> inks) {
    for (Ink& own : inks) own = *next++ != 0 ? ink : Ink{};
  });
}

void drawSegmentation(const ImageView& image, const Segmentation& segmentation) {
  std::vector<Ink> palette;
  for (const Classification& found : segmentation.classes) {
    const int own = found.color ? static_cast<int>(*found.color & 0xFF) : 255;
    palette.push_back(
        inkOf(image, colorOf(found), isBackground(found) ? 0 : std::min(own, kMaskOpacity)));
  }
  const GridSampler sampler(segmentation.cells);
  blend(image, covering(boundsOf(segmentation.cells)), [&](int x, int y, std::span<Ink> inks) {
    sampler.nearest(x, y, lengthOf(inks), [&](int i, std::uint16_t index) {
      if (index < palette.size()) inks[i] = palette[index];
    });
  });
}

void drawDepth(const ImageView& image, const DepthMap& depth) {
  constexpr std::size_t kLevels = 256;
  std::array<Ink, kLevels> palette;
  for (std::size_t i = 0; i < kLevels; ++i) {
    const Triple rgb = depth.colors.empty()
                           ? heatColor(static_cast<float>(i) / (kLevels - 1))
                           : rgbOf(depth.colors[i * depth.colors.size() / kLevels]);
    palette[i] = inkOf(image, rgb, kDepthOpacity);
  }
  const auto range = std::ranges::minmax(*depth.cells.values);
  const float scale = range.max > range.min ? (kLevels - 1) / (range.max - range.min) : 0;
  const GridSampler sampler(depth.cells);
  blend(image, covering(boundsOf(depth.cells)), [&](int x, int y, std::span<Ink> inks) {
    sampler.smooth(x, y, lengthOf(inks), [&](int i, float value) {
      const float level = (value - range.min) * scale;
      inks[i] = palette[level > 0 ? toByte(level) : 0];
    });
  });
}

void drawEnlargement(const ImageView& image, const Enlargement& enlargement) {
  if (image.device != nullptr && !enlargement.tiles.empty())
    fail("super-resolution cannot be drawn on GPU frames");
  ImageView target = image;
  if (enlargement.lumaOnly && image.color.model == ColorModel::Yuv)
    target.color.model = ColorModel::Gray;
  const bool relights = enlargement.lumaOnly && image.color.model == ColorModel::Rgb;
  for (const Grid<std::uint32_t>& tile : enlargement.tiles) {
    if (tile.empty()) continue;
    const GridSampler sampler(tile);
    blend(target, covering(boundsOf(tile)), [&](int x, int y, std::span<Ink> inks) {
      sampler.nearest(x, y, lengthOf(inks), [&](int i, std::uint32_t color) {
        inks[i] =
            relights ? relit(image, x + i, y, rgbOf(color)[0]) : inkOf(image, rgbOf(color), 255);
      });
    });
  }
}

}  // namespace vidette

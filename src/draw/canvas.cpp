#include "draw/canvas.hpp"

#include <cmath>
#include <cstring>

#include "core/device_picture.hpp"

namespace vidette {
namespace {

/// Sets every sample that the rectangle touches.
void fillComponent(const Component& component, const Rect& rect, std::uint8_t value) {
  const Sampling& sampling = component.sampling;
  const int first = rect.x >> sampling.shiftX;
  const std::ptrdiff_t count = ((rect.right() - 1) >> sampling.shiftX) - first + 1;
  const std::ptrdiff_t step = sampling.step;
  constexpr int kShortRun = 8;
  for (int row = rect.y >> sampling.shiftY; row <= (rect.bottom() - 1) >> sampling.shiftY; ++row) {
    std::uint8_t* samples = component.at(first, row);
    if (step == 1 && count > kShortRun) {
      std::memset(samples, value, count);
    } else {
      for (std::ptrdiff_t i = 0; i < count; ++i) samples[i * step] = value;
    }
  }
}

inline void shadeRow(std::uint8_t* samples, std::ptrdiff_t step, const std::uint8_t* covered,
                     int count, int target) {
  for (int i = 0; i < count; ++i) {
    const auto mixed = static_cast<std::uint16_t>(samples[i * step] * (255 - covered[i]) +
                                                  target * covered[i] + 127);
    samples[i * step] = static_cast<std::uint8_t>(mixed / 255);
  }
}

}  // namespace

Canvas::Canvas(const ImageView& image)
    : image_(image),
      size_(uprightSize(image.size, image.orientation)),
      toStored_(Mapping::toUpright(image.orientation, image.size).inverse()) {}

Rect Canvas::stored(const Rect& rect) const {
  return image_.orientation == Orientation::Upright ? rect : rounded(toStored_(rect.box()));
}

void Canvas::fill(const Rect& rect, Triple rgb) {
  const Rect visible = intersection(rect, Rect::of(size_));
  if (visible.empty()) return;
  const Rect target = stored(visible);
  if (image_.device != nullptr) return image_.device->draw({target, rgb});
  const Triple values = image_.color.fromRgb(rgb);
  for (std::size_t i = 0; i < image_.componentCount(); ++i) {
    fillComponent(image_.components[i], target, toByte(values[i]));
  }
  if (image_.alpha.data != nullptr) fillComponent(image_.alpha, target, 255);
}

void Canvas::outline(const Rect& rect, int thickness, Triple rgb) {
  if (std::min(rect.width, rect.height) <= 2 * thickness) return fill(rect, rgb);
  fill({rect.x, rect.y, rect.width, thickness}, rgb);
  fill({rect.x, rect.bottom() - thickness, rect.width, thickness}, rgb);
  fill({rect.x, rect.y, thickness, rect.height}, rgb);
  fill({rect.right() - thickness, rect.y, thickness, rect.height}, rgb);
}

void Canvas::line(Point from, Point to, int thickness, Triple rgb) {
  const float length = std::max(std::abs(to.x - from.x), std::abs(to.y - from.y));
  if (!(length <= static_cast<float>(8 * (size_.width + size_.height)))) return;
  const int steps = std::max(static_cast<int>(std::ceil(length)), 1);
  const auto side = static_cast<float>(thickness);
  for (int i = 0; i <= steps; ++i) {
    const float part = static_cast<float>(i) / static_cast<float>(steps);
    const Point point{std::lerp(from.x, to.x, part), std::lerp(from.y, to.y, part)};
    fill(rounded(boxAround(point, side, side)), rgb);
  }
}

void Canvas::shade(const Coverage& coverage, int x, int y, float level) {
  const Rect visible =
      intersection({x, y, coverage.size.width, coverage.size.height}, Rect::of(size_));
  if (visible.empty()) return;
  if (image_.device != nullptr) {
    DevicePicture::Patch patch{.rect = stored(visible),
                               .size = coverage.size,
                               .toPatch = toStored_.inverse().then(Mapping::translation(-x, -y)),
                               .lumaOnly = true};
    for (const std::uint8_t covered : coverage.values)
      patch.rgba.insert(patch.rgba.end(), {toByte(level), toByte(level), toByte(level), covered});
    return image_.device->draw(std::move(patch));
  }
  const Rect corner = stored({visible.x, visible.y, 1, 1});
  const int target = toByte(image_.color.fromRgb({level, level, level})[0]);
  const std::size_t components = image_.color.model == ColorModel::Rgb ? 3 : 1;
  for (std::size_t i = 0; i < components; ++i) {
    const Component& component = image_.components[i];
    const auto bytesFor = [&](double columns, double rows) {
      return std::lround(columns) * component.sampling.step + std::lround(rows) * component.stride;
    };
    const std::ptrdiff_t right = bytesFor(toStored_.xx, toStored_.yx);
    const std::ptrdiff_t down = bytesFor(toStored_.xy, toStored_.yy);
    for (int row = 0; row < visible.height; ++row) {
      std::uint8_t* samples = component.at(corner.x, corner.y) + row * down;
      const std::uint8_t* covered =
          &coverage.values[(visible.y - y + row) * coverage.size.width + visible.x - x];
      // The usual case, spelt out so that it is vectorised.
      right == 1 ? shadeRow(samples, 1, covered, visible.width, target)
                 : shadeRow(samples, right, covered, visible.width, target);
    }
  }
}

}  // namespace vidette

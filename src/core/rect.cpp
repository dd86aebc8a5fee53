#include "core/rect.hpp"

#include <cmath>

namespace vidette {
namespace {

int nearest(float value) {
  constexpr float kLimit = 1e8F;  // Keeps a sum of two coordinates inside an int.
  return std::isnan(value) ? 0 : static_cast<int>(std::lround(std::clamp(value, -kLimit, kLimit)));
}

}  // namespace

Rect covering(const Box& box) {
  constexpr float kError = 0.01F;
  const float left = std::floor(box.x + kError);
  const float top = std::floor(box.y + kError);
  return rounded(
      {left, top, std::ceil(box.right() - kError) - left, std::ceil(box.bottom() - kError) - top});
}

Box boundsOf(std::span<const Point> points) {
  const auto [left, right] = std::ranges::minmax(points, {}, &Point::x);
  const auto [top, bottom] = std::ranges::minmax(points, {}, &Point::y);
  return {left.x, top.y, right.x - left.x, bottom.y - top.y};
}

Rect rounded(const Box& box) {
  const int x = nearest(box.x);
  const int y = nearest(box.y);
  return {x, y, nearest(box.right()) - x, nearest(box.bottom()) - y};
}

}  // namespace vidette

#include "core/rect.hpp"

#include <cmath>

namespace vidette {
namespace {

int nearest(float value) {
  constexpr float kLimit = 1e8F;  // Keeps a sum of two coordinates inside an int.
  return std::isnan(value) ? 0 : static_cast<int>(std::lround(std::clamp(value, -kLimit, kLimit)));
}

}  // namespace

Rect rounded(const Box& box) {
  const int x = nearest(box.x);
  const int y = nearest(box.y);
  return {x, y, nearest(box.right()) - x, nearest(box.bottom()) - y};
}

}  // namespace vidette

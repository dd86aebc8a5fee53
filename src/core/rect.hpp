#pragma once

#include <algorithm>
#include <span>

#include "vidette/geometry.hpp"

namespace vidette {

inline constexpr int kMaxPictureSide = 16384;

/// A rectangle of whole pixels.
struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  static Rect of(Size size) { return {0, 0, size.width, size.height}; }
  int right() const { return x + width; }
  int bottom() const { return y + height; }
  Size size() const { return {width, height}; }
  bool empty() const { return width <= 0 || height <= 0; }
  Box box() const {
    return {static_cast<float>(x), static_cast<float>(y), static_cast<float>(width),
            static_cast<float>(height)};
  }

  bool operator==(const Rect&) const = default;
};

/// For mapping without clipping. Its edges are exact enough not to move a box that is inside.
inline constexpr Box kEverywhere{-65536, -65536, 131072, 131072};

/// The common part of two Rects or two Boxes. Its size is zero where they do not meet.
template <typename R>
R intersection(const R& a, const R& b) {
  const auto x = std::max(a.x, b.x);
  const auto y = std::max(a.y, b.y);
  return {x, y, std::max(std::min(a.right(), b.right()), x) - x,
          std::max(std::min(a.bottom(), b.bottom()), y) - y};
}

inline float iou(const Box& a, const Box& b) {
  const float shared = intersection(a, b).area();
  return shared > 0 ? shared / (a.area() + b.area() - shared) : 0;
}

inline bool holds(const Box& box, Point point) {
  return point.x >= box.x && point.y >= box.y && point.x <= box.right() && point.y <= box.bottom();
}

/// How much of `part` lies in `whole`.
inline float shareIn(const Box& part, const Box& whole) {
  return intersection(part, whole).area() / part.area();
}

/// Whether a box is where it was, but for a detector's jitter.
inline bool staysAt(const Box& place, const Box& box) {
  return holds(
      {place.x + place.width / 4, place.y + place.height / 4, place.width / 2, place.height / 2},
      box.center());
}

inline Box boxAround(Point center, float width, float height) {
  return {center.x - width / 2, center.y - height / 2, width, height};
}

/// A box given in fractions of a picture, in that picture's pixels.
inline Box inPixels(const Box& box, Size size) {
  const Box whole = Rect::of(size).box();
  return {box.x * whole.width, box.y * whole.height, box.width * whole.width,
          box.height * whole.height};
}

/// The rectangle whose edges are nearest to the box's.
Rect rounded(const Box& box);
/// The pixels that a box touches by more than a rounding error.
Rect covering(const Box& box);
/// The smallest box around the points, of which there must be one.
Box boundsOf(std::span<const Point> points);

}  // namespace vidette

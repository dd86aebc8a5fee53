#pragma once

#include <cstdint>

namespace vidette {

struct Size {
  int width = 0;
  int height = 0;

  bool operator==(const Size&) const = default;
};

/// A position in pixels. The top left pixel covers (0, 0) to (1, 1).
struct Point {
  float x = 0;
  float y = 0;

  bool operator==(const Point&) const = default;
};

/// A rectangle in pixels, from its top left corner.
struct Box {
  float x = 0;
  float y = 0;
  float width = 0;
  float height = 0;

  float right() const { return x + width; }
  float bottom() const { return y + height; }
  float area() const { return width * height; }
  Point center() const { return {x + width / 2, y + height / 2}; }

  bool operator==(const Box&) const = default;
};

/// What must be done to a stored picture to make it upright. Rotations are clockwise.
enum class Orientation : std::uint8_t {
  Upright,
  Rotate90,
  Rotate180,
  Rotate270,
  FlipHorizontal,
  FlipVertical,
  Transpose,   ///< Mirror about the diagonal through the top left corner.
  Transverse,  ///< Mirror about the other diagonal.
};

}  // namespace vidette

#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/image_view.hpp"
#include "core/mapping.hpp"

namespace vidette {

inline std::uint8_t toByte(float value) {
  return static_cast<std::uint8_t>(std::clamp(value, 0.0F, 255.0F) + 0.5F);
}

/// How much of each pixel a shape covers, from 0 to 255.
struct Coverage {
  Size size{};
  std::vector<std::uint8_t> values{};
};

/// Draws on a picture's own planes, in upright coordinates. Everything is clipped.
class Canvas {
 public:
  explicit Canvas(const ImageView& image);

  Size size() const { return size_; }

  void fill(const Rect& rect, Triple rgb);
  /// A frame that lies inside the rectangle.
  void outline(const Rect& rect, int thickness, Triple rgb);
  void line(Point from, Point to, int thickness, Triple rgb);
  /// Blends a grey level in. It leaves chroma alone, which keeps small text sharp.
  void shade(const Coverage& coverage, int x, int y, float level);

 private:
  Rect stored(const Rect& rect) const;

  ImageView image_;
  Size size_;
  Mapping toStored_;
};

}  // namespace vidette

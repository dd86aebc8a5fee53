#pragma once

#include <memory>
#include <span>

#include "draw/colors.hpp"
#include "vidette/image.hpp"

namespace vidette {

/// Draws smooth lines and text on a copy of a picture, for pictures that people study. It is too
/// slow for video.
class Sketch {
 public:
  /// Coordinates are those of `frame`, which the picture shows at any size.
  explicit Sketch(const Image& picture, Size frame = {});
  ~Sketch();
  Sketch(const Sketch&) = delete;
  Sketch& operator=(const Sketch&) = delete;

  Size frame() const { return frame_; }

  /// Widths are in thousandths of the frame's longer side.
  void stroke(std::span<const Point> points, Triple rgb, float width, float opacity = 1);
  void fill(std::span<const Point> polygon, Triple rgb, float opacity);
  void dot(Point at, Triple rgb, float width);
  /// A filled tip at `to`.
  void arrowhead(Point from, Point to, Triple rgb, float width);
  /// Text on a dark plate, kept inside the picture. `side` is where the plate lies from the point:
  /// (0, 0) is centred on it, and (1, 0) to its right.
  void label(const std::string& text, Point at, Point side, Triple rgb, float size = 1);
  /// Lines and zones with their names, and each line's two directions.
  void shapes(const std::vector<ZoneState>& shapes);

  Image image() const;
  std::string png() const;

 private:
  struct Parts;

  void trace(std::span<const Point> points, Triple rgb, float opacity);

  std::unique_ptr<Parts> parts_;
  Size size_;
  Size frame_;
  float unit_;  ///< A thousandth of the frame's longer side.
};

}  // namespace vidette

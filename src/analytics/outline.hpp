#pragma once

#include <string>
#include <vector>

#include "vidette/geometry.hpp"

namespace vidette {

/// A length in pixels, or like 50% of one of the frame's sides.
struct Coordinate {
  float value = 0;
  bool percent = false;

  /// `what` names its owner in the UsageError for other text.
  static Coordinate parse(std::string_view text, const std::string& what);

  float in(int side) const { return percent ? value * static_cast<float>(side) / 100 : value; }
};

/// The points of a line or a polygon, in pixels or in shares of the frame.
class Outline {
 public:
  /// `what` names it in the UsageError for points that make no such shape.
  Outline(const std::string& text, bool line, const std::string& what);

  std::vector<Point> in(Size frame) const;

 private:
  std::vector<Coordinate> coordinates_;
};

/// Positive on the side that "in" leads to.
float distanceFromLine(Point from, Point to, Point point);
/// Whether a step from one side of a line to the other passes between its ends.
bool passesBetween(Point from, Point to, Point before, Point after);
/// Zero on and inside the polygon.
float distanceOutside(const std::vector<Point>& polygon, Point point);
/// Whether two of its edges cross.
bool crossesItself(const std::vector<Point>& polygon);
/// Whether any of a line or a polygon lies in the picture.
bool meetsPicture(const std::vector<Point>& points, Size frame);

/// The point of a box that lines and zones test.
inline Point anchorOf(const Box& box, bool foot) {
  return {box.center().x, foot ? box.bottom() : box.center().y};
}

}  // namespace vidette

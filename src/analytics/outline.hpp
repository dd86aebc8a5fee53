#pragma once

#include <string>
#include <vector>

#include "vidette/geometry.hpp"

namespace vidette {

/// The points of a line or a polygon, in pixels or in shares of the frame.
class Outline {
 public:
  /// `what` names it in the UsageError for points that make no such shape.
  Outline(const std::string& text, bool line, const std::string& what);

  std::vector<Point> in(Size frame) const;

 private:
  struct Coordinate {
    float value;
    bool percent;
  };

  std::vector<Coordinate> coordinates_;
};

/// Positive on the side that "in" leads to.
float distanceFromLine(Point from, Point to, Point point);
/// Whether a step from one side of a line to the other passes between its ends.
bool passesBetween(Point from, Point to, Point before, Point after);
/// Zero on and inside the polygon.
float distanceOutside(const std::vector<Point>& polygon, Point point);

}  // namespace vidette

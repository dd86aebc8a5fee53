#include "analytics/outline.hpp"

#include <algorithm>
#include <cmath>

#include "core/mapping.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

constexpr std::size_t kMaxPoints = 256;
constexpr double kFarthest = 100'000;

float distanceFromEdge(Point from, Point to, Point point) {
  const Point along{to.x - from.x, to.y - from.y};
  const float squared = along.x * along.x + along.y * along.y;
  const float part =
      squared > 0
          ? std::clamp(((point.x - from.x) * along.x + (point.y - from.y) * along.y) / squared,
                       0.0F, 1.0F)
          : 0;
  return std::hypot(from.x + part * along.x - point.x, from.y + part * along.y - point.y);
}

/// Whether each has an end on either side of the other.
bool segmentsCross(Point a, Point b, Point c, Point d) {
  return distanceFromLine(a, b, c) * distanceFromLine(a, b, d) < 0 &&
         distanceFromLine(c, d, a) * distanceFromLine(c, d, b) < 0;
}

}  // namespace

Coordinate Coordinate::parse(std::string_view text, const std::string& what) {
  text = trim(text);
  const bool percent = text.ends_with('%');
  const double value =
      parseNumber(trim(text.substr(0, text.size() - (percent ? 1 : 0)))).value_or(NAN);
  if (!(std::abs(value) <= kFarthest))
    fail<UsageError>(what, " has the coordinate '", excerpt(text),
                     "'; expected pixels, or a percentage like 50%");
  return {static_cast<float>(value), percent};
}

Outline::Outline(const std::string& text, bool line, const std::string& what) {
  for (const std::string_view piece : split(text, ','))
    coordinates_.push_back(Coordinate::parse(piece, what));
  const std::size_t count = coordinates_.size();
  if (line ? count != 4 : count % 2 != 0 || count < 6 || count > 2 * kMaxPoints)
    fail<UsageError>(what, " has ", count, " coordinates; expected ",
                     line ? "x1,y1,x2,y2" : "x,y for each of 3 to 256 corners");
  if (std::ranges::all_of(coordinates_, [](const Coordinate& own) {
        return !own.percent && std::abs(own.value) <= 1;
      }))
    fail<UsageError>(what,
                     " lies within one pixel. Write a percentage of the frame like 50%, not 0.5");
  const std::vector<Point> points = in({1921, 1081});
  const auto other = std::ranges::find_if(points, [&](Point point) { return point != points[0]; });
  const auto isAside = [&](Point point) {
    return std::abs(distanceFromLine(points[0], *other, point)) > 0.01F;
  };
  if (other == points.end() || (!line && std::ranges::none_of(points, isAside)))
    fail<UsageError>(what, " has no ", line ? "length" : "area");
}

std::vector<Point> Outline::in(Size frame) const {
  std::vector<Point> points;
  for (std::size_t i = 0; i < coordinates_.size(); i += 2)
    points.push_back({coordinates_[i].in(frame.width), coordinates_[i + 1].in(frame.height)});
  return points;
}

float distanceFromLine(Point from, Point to, Point point) {
  const float length = std::hypot(to.x - from.x, to.y - from.y);
  return length > 0
             ? ((point.x - from.x) * (to.y - from.y) - (point.y - from.y) * (to.x - from.x)) /
                   length
             : 0;
}

bool passesBetween(Point from, Point to, Point before, Point after) {
  return distanceFromLine(before, after, from) * distanceFromLine(before, after, to) <= 0;
}

float distanceOutside(const std::vector<Point>& polygon, Point point) {
  bool inside = false;
  float nearest = INFINITY;
  Point from = polygon.back();
  for (const Point to : polygon) {
    if ((from.y > point.y) != (to.y > point.y) &&
        point.x < from.x + (point.y - from.y) * (to.x - from.x) / (to.y - from.y))
      inside = !inside;
    nearest = std::min(nearest, distanceFromEdge(from, to, point));
    from = to;
  }
  constexpr float kRounding = 0.01F;
  return inside || nearest < kRounding ? 0 : nearest;
}

bool crossesItself(const std::vector<Point>& polygon) {
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    for (std::size_t j = i + 2; j < polygon.size(); ++j) {
      if (segmentsCross(polygon[i], polygon[i + 1], polygon[j], polygon[(j + 1) % polygon.size()]))
        return true;
    }
  }
  return false;
}

bool meetsPicture(const std::vector<Point>& points, Size frame) {
  // What only touches an edge is outside.
  const Box inner{1, 1, static_cast<float>(frame.width - 2), static_cast<float>(frame.height - 2)};
  const std::array<Point, 4> corners = cornersOf(inner, 0);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Point next = points[(i + 1) % points.size()];
    if (holds(inner, points[i]) || holds(inner, boundsOf(std::array{points[i], next}).center()))
      return true;
    for (std::size_t side = 0; side < corners.size(); ++side) {
      if (segmentsCross(points[i], next, corners[side], corners[(side + 1) % corners.size()]))
        return true;
    }
  }
  return points.size() > 2 && distanceOutside(points, inner.center()) == 0;
}

}  // namespace vidette

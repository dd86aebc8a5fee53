#include "analytics/outline.hpp"

#include <algorithm>
#include <cmath>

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

}  // namespace

Outline::Outline(const std::string& text, bool line, const std::string& what) {
  for (std::string_view piece : split(text, ',')) {
    piece = trim(piece);
    const bool percent = piece.ends_with('%');
    const double value =
        parseNumber(trim(piece.substr(0, piece.size() - (percent ? 1 : 0)))).value_or(NAN);
    if (!(std::abs(value) <= kFarthest))
      fail<UsageError>(what, " has the coordinate '", excerpt(piece),
                       "'; expected pixels, or a share like 50%");
    coordinates_.push_back({static_cast<float>(value), percent});
  }
  const std::size_t count = coordinates_.size();
  if (line ? count != 4 : count % 2 != 0 || count < 6 || count > 2 * kMaxPoints)
    fail<UsageError>(what, " has ", count, " coordinates; expected ",
                     line ? "x1,y1,x2,y2" : "x,y for each of 3 to 256 corners");
  if (std::ranges::all_of(coordinates_, [](const Coordinate& own) {
        return !own.percent && std::abs(own.value) <= 1;
      }))
    fail<UsageError>(what, " lies within one pixel. Write a share of the frame like 50%, not 0.5");
  const std::vector<Point> points = in({1921, 1081});
  const auto other = std::ranges::find_if(points, [&](Point point) { return point != points[0]; });
  const auto isAside = [&](Point point) {
    return std::abs(distanceFromLine(points[0], *other, point)) > 0.01F;
  };
  if (other == points.end() || (!line && std::ranges::none_of(points, isAside)))
    fail<UsageError>(what, " has no ", line ? "length" : "area");
}

std::vector<Point> Outline::in(Size frame) const {
  const auto pixels = [](const Coordinate& own, int side) {
    return own.percent ? own.value * static_cast<float>(side) / 100 : own.value;
  };
  std::vector<Point> points;
  for (std::size_t i = 0; i < coordinates_.size(); i += 2)
    points.push_back(
        {pixels(coordinates_[i], frame.width), pixels(coordinates_[i + 1], frame.height)});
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

}  // namespace vidette

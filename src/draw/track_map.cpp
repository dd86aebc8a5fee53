#include "draw/track_map.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "analytics/outline.hpp"
#include "draw/canvas.hpp"

namespace vidette {
namespace {

/// Blurs square cells along one axis.
std::vector<double> spread(const std::vector<double>& cells, int side, double sigma, bool across) {
  const int reach = static_cast<int>(std::ceil(3 * sigma));
  std::vector<double> result(cells.size());
  for (int offset = -reach; offset <= reach; ++offset) {
    const double weight = std::exp(-offset * offset / (2 * sigma * sigma));
    for (int i = 0; i < side * side; ++i) {
      if (const int place = (across ? i % side : i / side) + offset; place >= 0 && place < side)
        result[i] += weight * cells[i + offset * (across ? 1 : side)];
    }
  }
  return result;
}

Triple headingColor(Point from, Point to) {
  const float angle = std::atan2(to.y - from.y, to.x - from.x);
  constexpr float kThird = 2 * std::numbers::pi_v<float> / 3;
  const auto channel = [&](float peak) { return 160 + 95 * std::cos(angle - peak); };
  return {channel(0), channel(kThird), channel(2 * kThird)};
}

}  // namespace

TrackMap::TrackMap(const Site& site)
    : foot_(std::ranges::any_of(site.lines, &Zone::foot) ||
            std::ranges::any_of(site.zones, &Zone::foot)),
      seconds_(std::size_t{kCells} * kCells),
      open_([this](std::uint64_t /*id*/, Path& path) {
        if (path.points.seen() < 2) return;
        paths_.offer([&] {
          std::vector<Point> points = path.points.items();
          points.push_back(path.last);
          return points;
        });
      }) {}

void TrackMap::add(const Scene& scene) {
  const auto placeOf = [&](const Object& object) {
    const Point point = anchorOf(object.box, foot_);
    return Point{point.x / static_cast<float>(std::max(scene.size.width, 1)),
                 point.y / static_cast<float>(std::max(scene.size.height, 1))};
  };
  const double step =
      secondsOf(std::clamp(timeline_.advance(scene.ptsNs).stepNs, kMillisecondNs, kSecondNs));
  for (const Object& object : scene.objects) {
    const Point place = placeOf(object);
    const auto cell = [](float share) {
      return std::clamp(static_cast<int>(share * kCells), 0, kCells - 1);
    };
    seconds_[cell(place.y) * kCells + cell(place.x)] += step;
  }
  open_.update(scene, [&](const Object& object, Path& path) {
    if (object.predicted) return;
    path.last = placeOf(object);
    path.points.offer([&] { return path.last; });
  });
}

Image TrackMap::heatOver(Image picture) const {
  const auto [width, height] = picture.size;
  const double sigma = 1.6 * std::max(width, height);
  const std::vector<double> heat =
      spread(spread(seconds_, kCells, sigma / width, true), kCells, sigma / height, false);
  // One parked car must not make all else look cold.
  std::vector<double> warm;
  std::ranges::copy_if(heat, std::back_inserter(warm), [](double own) { return own > 0; });
  std::ranges::sort(warm);
  const double hottest = warm.empty() ? 1 : warm[warm.size() * 99 / 100];
  const auto at = [&](int column, int row) {
    return heat[std::clamp(row, 0, kCells - 1) * kCells + std::clamp(column, 0, kCells - 1)];
  };
  std::uint8_t* pixel = picture.rgb.data();
  for (int y = 0; y < height; ++y) {
    const double v = (y + 0.5) * kCells / height + 0.5;
    const int row = static_cast<int>(v);
    for (int x = 0; x < width; ++x, pixel += 3) {
      const double u = (x + 0.5) * kCells / width + 0.5;
      const int column = static_cast<int>(u);
      const double value =
          std::lerp(std::lerp(at(column - 1, row - 1), at(column, row - 1), u - column),
                    std::lerp(at(column - 1, row), at(column, row), u - column), v - row);
      const auto level = static_cast<float>(std::sqrt(std::min(value / hottest, 1.0)));
      const Triple color = heatColor(0.25F + 0.75F * level);
      for (std::size_t i = 0; i < 3; ++i)
        pixel[i] = toByte(std::lerp(0.7F * pixel[i], color[i], std::min(3 * level, 0.85F)));
    }
  }
  return picture;
}

void TrackMap::drawPaths(Sketch& sketch) const {
  const Box frame = Rect::of(sketch.frame()).box();
  const bool many = paths_.items().size() > 100;
  for (std::vector<Point> path : paths_.items()) {
    for (Point& point : path) point = {point.x * frame.width, point.y * frame.height};
    const Triple color = headingColor(path.front(), path.back());
    sketch.stroke(path, color, many ? 1.2F : 2, many ? 0.55F : 0.85F);
    sketch.arrowhead(path[path.size() - std::min<std::size_t>(path.size(), 5)], path.back(), color,
                     many ? 6 : 9);
  }
}

Image blankPicture(Size size) {
  return {size, std::vector<std::uint8_t>(std::size_t{3} * size.width * size.height, 70)};
}

}  // namespace vidette

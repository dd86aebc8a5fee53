#include "analytics/site_layout.hpp"

#include <cmath>

#include "analytics/outline.hpp"
#include "core/rect.hpp"

namespace vidette {

SiteLayout::SiteLayout(const Site& site, Size frame) {
  for (const Zone& zone : site.zones)
    zones.push_back({zone.name, Outline(zone.points, false, "").in(frame)});
  for (const Zone& line : site.lines) {
    const std::vector<Point> ends = Outline(line.points, true, "").in(frame);
    const Point middle = boundsOf(ends).center();
    const float reach = static_cast<float>(frame.width + frame.height) / 60 /
                        std::max(std::hypot(ends[1].x - ends[0].x, ends[1].y - ends[0].y), 1.0F);
    const Point inward{(ends[1].y - ends[0].y) * reach, (ends[0].x - ends[1].x) * reach};
    lines.push_back({.name = line.name,
                     .points = ends,
                     .arrow = {{middle.x - inward.x, middle.y - inward.y},
                               {middle.x + inward.x, middle.y + inward.y}},
                     .directions = line.directions});
  }
  for (const std::string& area : site.ignore) ignored.push_back(Outline(area, false, "").in(frame));
  if (!site.ground.empty() && frame != Size{}) ground.emplace(site.ground, frame);
}

bool SiteLayout::ignores(const Box& box) const {
  return std::ranges::any_of(ignored, [&](const std::vector<Point>& area) {
    return distanceOutside(area, box.center()) == 0;
  });
}

}  // namespace vidette

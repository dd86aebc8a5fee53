#pragma once

#include "analytics/ground.hpp"
#include "vidette/job.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// A site's shapes in the upright pixels of one size of frame.
struct SiteLayout {
  SiteLayout() = default;
  /// Throws UsageError for ground that cannot be right at this size.
  SiteLayout(const Site& site, Size frame);

  bool ignores(const Box& box) const;

  std::vector<ZoneState> lines;  ///< With counts of 0, as are the next.
  std::vector<ZoneState> zones;
  std::vector<std::vector<Point>> ignored;
  std::optional<Ground> ground;
};

}  // namespace vidette

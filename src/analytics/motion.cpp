#include "analytics/motion.hpp"

#include <algorithm>

namespace vidette {

std::vector<MotionGate::Verdict> MotionGate::judge(const ImageView& image,
                                                   const std::vector<Rect>& views,
                                                   std::int64_t timeNs) {
  // Much change is inferred at once, and little after a while: a far walker within 0.3 s.
  constexpr double kDueCellSeconds = 3;
  previous_ = grid_.cells();
  // Tiles are for small objects, so the smallest view sets the cells.
  grid_.measure(image, std::max(views.back().width, views.back().height));

  const bool fresh = !std::ranges::equal(references_, views, {}, &Reference::view);
  references_.resize(views.size());
  std::vector<Verdict> verdicts;
  for (std::size_t i = 0; i < views.size(); ++i) {
    Reference& reference = references_[i];
    const std::int64_t ageNs = timeNs - reference.timeNs;
    const bool forced = fresh || grid_.cells().empty() || ageNs >= kRecheckNs;
    const std::size_t changed = forced ? 0 : grid_.changedSince(reference.cells, views[i]).size();
    const bool stirs = changed >= LumaGrid::kLeastChanged;
    if (forced || (stirs && static_cast<double>(changed) * static_cast<double>(ageNs) >=
                                kDueCellSeconds * kSecondNs)) {
      reference.view = views[i];
      reference.cells = grid_.cells();
      reference.timeNs = timeNs;
      verdicts.push_back(Verdict::Due);
    } else if (stirs) {
      verdicts.push_back(grid_.changedSince(previous_, views[i]).empty() ? Verdict::Settled
                                                                         : Verdict::Stirring);
    } else {
      verdicts.push_back(Verdict::Still);
    }
  }
  return verdicts;
}

}  // namespace vidette

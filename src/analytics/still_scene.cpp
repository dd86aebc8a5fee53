#include "analytics/still_scene.hpp"

#include <algorithm>
#include <utility>

#include "core/timeline.hpp"

namespace vidette {

bool StillScene::hasChanged(const ImageView& image, std::int64_t timeNs) {
  // A tick has this much calm before and after it.
  constexpr std::int64_t kCalmNs = 400 * kMillisecondNs;
  const std::optional<std::vector<int>> changed = changesIn(image);
  const bool moves = !changed || changed->size() >= LumaGrid::kLeastChanged;
  if (!changed) {
    size_ = image.size;
    overlooked_.assign(grid_.cells().size(), false);
    beforeTick_.clear();
  } else if (moves) {
    const bool afterCalm = timeNs - changedNs_ >= kCalmNs;
    const std::vector<bool> before = std::exchange(beforeTick_, {});
    if (!afterCalm && !before.empty()) overlooked_ = before;
    if (afterCalm && looksLikeTick(*changed, image)) overlookAround(*changed);
  }
  if (moves) {
    changedNs_ = timeNs;
    reference_ = grid_.cells();
  }
  previous_ = grid_.cells();
  return moves;
}

bool StillScene::isUnchanged(const ImageView& image) {
  const std::optional<std::vector<int>> changed = changesIn(image);
  if (!changed || changed->size() >= LumaGrid::kLeastChanged) return false;
  previous_ = reference_ = grid_.cells();
  return true;
}

std::optional<std::vector<int>> StillScene::changesIn(const ImageView& image) {
  grid_.measure(image, fine_ ? 1 : std::max(image.size.width, image.size.height));
  if (image.size != size_ || grid_.cells().empty()) return std::nullopt;
  std::vector<int> changed = grid_.changedSince(reference_, Rect::of(size_));
  std::erase_if(changed, [&](int cell) { return overlooked_[cell]; });
  return changed;
}

// What creeps has been changing for a while, and so differs little from the frame before.
bool StillScene::looksLikeTick(const std::vector<int>& changed, const ImageView& image) {
  if (100 * changed.size() > overlooked_.size()) return false;
  const std::vector<int> sudden = grid_.changedSince(previous_, Rect::of(image.size));
  const auto isSudden = [&](int cell) { return std::ranges::count(sudden, cell) > 0; };
  return 2 * std::ranges::count_if(changed, isSudden) > std::ssize(changed);
}

void StillScene::overlookAround(const std::vector<int>& changed) {
  beforeTick_ = overlooked_;
  constexpr int kMostPercent = 3;
  if (100 * std::ranges::count(overlooked_, true) > kMostPercent * std::ssize(overlooked_))
    overlooked_.assign(overlooked_.size(), false);
  const Size size = grid_.size();
  for (const int cell : changed) {
    // Wide enough for the neighbouring digit.
    const Rect around =
        intersection({cell % size.width - 2, cell / size.width - 1, 5, 3}, Rect::of(size));
    for (int y = around.y; y < around.bottom(); ++y)
      std::fill_n(overlooked_.begin() + (y * size.width + around.x), around.width, true);
  }
}

}  // namespace vidette

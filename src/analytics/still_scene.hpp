#pragma once

#include <optional>

#include "analytics/luma_grid.hpp"

namespace vidette {

/// Tells whether anything moves in a stream. It learns to overlook what only ticks in its place,
/// such as the clock that a camera draws into its picture.
class StillScene {
 public:
  /// `fine` is for objects that are small in a large picture.
  explicit StillScene(bool fine) : fine_(fine) {}

  /// Takes each frame in turn. Slow change adds up. `timeNs` must not fall.
  bool hasChanged(const ImageView& image, std::int64_t timeNs);
  /// Takes a frame from further on, which is forgotten again if it differs.
  bool isUnchanged(const ImageView& image);

 private:
  /// Nothing if the picture cannot be compared with the reference.
  std::optional<std::vector<int>> changesIn(const ImageView& image);
  bool looksLikeTick(const std::vector<int>& changed, const ImageView& image);
  void overlookAround(const std::vector<int>& changed);

  bool fine_;
  LumaGrid grid_;
  Size size_{};
  std::vector<float> reference_;
  std::vector<float> previous_;
  std::vector<bool> overlooked_;
  std::vector<bool> beforeTick_;  ///< What was overlooked until the last change, if that was one.
  std::int64_t changedNs_ = 0;
};

}  // namespace vidette

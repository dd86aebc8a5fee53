#pragma once

#include <vector>

#include "analytics/luma_grid.hpp"
#include "core/timeline.hpp"

namespace vidette {

/// Decides which views of a frame have changed enough to be inferred again. Each is compared
/// with the frame on which it last was, so slow change adds up. Use one per stream.
class MotionGate {
 public:
  /// Even a view that has not changed is inferred this often.
  static constexpr std::int64_t kRecheckNs = 2 * kSecondNs;

  enum class Verdict : std::uint8_t {
    Still,
    Settled,   ///< It has changed a little, but not since the frame before.
    Stirring,  ///< It is changing a little, and not for long yet.
    Due,       ///< It counts as inferred from here on.
  };

  /// `timeNs` must rise. New views are all due.
  std::vector<Verdict> judge(const ImageView& image, const std::vector<Rect>& views,
                             std::int64_t timeNs);

 private:
  struct Reference {
    Rect view{};
    std::vector<float> cells{};
    std::int64_t timeNs = 0;
  };

  LumaGrid grid_;
  std::vector<float> previous_;
  std::vector<Reference> references_;
};

}  // namespace vidette

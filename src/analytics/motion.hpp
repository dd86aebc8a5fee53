#pragma once

#include <vector>

#include "core/image_view.hpp"
#include "core/rect.hpp"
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
    Stirring,  ///< It has changed a little, and not for long.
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

  void measure(const ImageView& image);
  void measureOnDevice(const ImageView& image);
  int changedCells(const Reference& reference);
  int changedInBlock(const Reference& reference, const Rect& block);

  int cellSide_ = 0;
  Size grid_{};
  std::vector<float> cells_;  ///< The mean luma of each.
  std::vector<std::uint64_t> sums_;
  std::vector<float> sorted_;
  std::vector<Reference> references_;
};

}  // namespace vidette

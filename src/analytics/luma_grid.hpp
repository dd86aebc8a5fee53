#pragma once

#include <vector>

#include "core/image_view.hpp"
#include "core/rect.hpp"

namespace vidette {

/// A picture as the mean luma of square cells, in which motion can be told from noise and light.
class LumaGrid {
 public:
  /// Fewer changed cells than this are no change.
  static constexpr std::size_t kLeastChanged = 2;

  /// There are up to 128 cells along `span` pixels.
  void measure(const ImageView& image, int span);

  Size size() const { return size_; }
  /// Row by row. Empty for a picture that is smaller than a cell.
  const std::vector<float>& cells() const { return cells_; }

  /// The indices of the cells in a view, given in pixels, that have changed since `earlier`.
  std::vector<int> changedSince(const std::vector<float>& earlier, const Rect& view);

 private:
  void measureOnHost(const ImageView& image);
  void measureOnDevice(const ImageView& image);
  void addChanged(const std::vector<float>& earlier, const Rect& block, std::vector<int>& changed);

  int cellSide_ = 0;
  Size size_{};
  std::vector<float> cells_;
  std::vector<std::uint64_t> sums_;
  std::vector<float> sorted_;
};

}  // namespace vidette

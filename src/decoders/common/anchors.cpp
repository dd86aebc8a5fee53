#include "decoders/common/anchors.hpp"

#include <array>
#include <utility>

namespace vidette {

AnchorGrid AnchorGrid::matching(Size input, std::size_t cells) {
  constexpr std::array<std::pair<int, int>, 4> kStrideRanges{{{8, 32}, {8, 64}, {4, 32}, {16, 32}}};
  for (const auto& [finest, coarsest] : kStrideRanges) {
    AnchorGrid grid;
    std::size_t count = 0;
    for (int stride = finest; stride <= coarsest; stride *= 2) {
      const Size size{(input.width + stride - 1) / stride, (input.height + stride - 1) / stride};
      grid.levels_.push_back({size, stride});
      count += static_cast<std::size_t>(size.width) * size.height;
    }
    if (count == cells) return grid;
  }
  return {};
}

bool AnchorGrid::explains(Size input, std::size_t anchors) {
  return !matching(input, anchors).empty() ||
         (anchors % 3 == 0 && !matching(input, anchors / 3).empty());
}

AnchorGrid::Cell AnchorGrid::cell(std::size_t index) const {
  for (const Level& level : levels_) {
    const auto columns = static_cast<std::size_t>(level.size.width);
    const std::size_t row = index / columns;
    if (std::cmp_less(row, level.size.height)) {
      return {static_cast<float>(index % columns), static_cast<float>(row),
              static_cast<float>(level.stride)};
    }
    index -= columns * level.size.height;
  }
  return {};
}

}  // namespace vidette

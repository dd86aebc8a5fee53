#include "decoders/common/shapes.hpp"

#include <algorithm>
#include <cmath>

namespace vidette {

bool matches(const Tensor& tensor, const Shape& pattern) {
  return std::ranges::equal(tensor.info.shape, pattern,
                            [](std::int64_t extent, std::int64_t wanted) {
                              return wanted == kAny ? extent > 0 : extent == wanted;
                            });
}

bool matches(std::span<const Tensor> outputs, const std::vector<Shape>& patterns) {
  return std::ranges::equal(outputs, patterns, [](const Tensor& tensor, const Shape& pattern) {
    return matches(tensor, pattern);
  });
}

std::vector<std::size_t> findOutputs(std::span<const Tensor> outputs,
                                     const std::vector<Shape>& patterns) {
  if (outputs.size() != patterns.size()) return {};
  std::vector<std::size_t> found;
  for (const Shape& pattern : patterns) {
    std::size_t index = 0;
    while (index < outputs.size() &&
           (std::ranges::count(found, index) > 0 || !matches(outputs[index], pattern))) {
      ++index;
    }
    if (index == outputs.size()) return {};
    found.push_back(index);
  }
  return found;
}

std::size_t vectorLength(const Tensor& tensor) {
  const auto longAxes =
      std::ranges::count_if(tensor.info.shape, [](auto extent) { return extent != 1; });
  return longAxes <= 1 ? tensor.info.elementCount() : 0;
}

std::optional<Planes> Planes::of(const Tensor& tensor, Layout layout) {
  constexpr std::size_t kMaxSide = 16384;
  const bool flat = matches(tensor, {1, kAny, kAny});
  if (!flat && !matches(tensor, {1, kAny, kAny, kAny})) return std::nullopt;
  const bool first = !flat && layout == Layout::Nchw;
  const std::size_t rows = tensor.extent(first ? 2 : 1);
  const std::size_t columns = tensor.extent(first ? 3 : 2);
  const std::size_t channels = flat ? 1 : tensor.extent(first ? 1 : 3);
  if (std::max({rows, columns, channels}) > kMaxSide) return std::nullopt;
  return Planes{{static_cast<int>(columns), static_cast<int>(rows)},
                static_cast<int>(channels),
                first ? 1 : channels,
                first ? rows * columns : 1};
}

std::optional<Planes> Planes::like(const Tensor& tensor, Size input) {
  const std::optional<Planes> first = of(tensor, Layout::Nchw);
  const std::optional<Planes> last = of(tensor, Layout::Nhwc);
  if (!first || !last) return std::nullopt;
  const auto distortion = [&](const Planes& planes) {
    const Point stride = planes.strideOn(input);
    return std::abs(std::log(stride.x / stride.y));
  };
  return distortion(*first) <= distortion(*last) ? first : last;
}

bool Planes::isPeak(int column, int row, int channel) const {
  for (int y = row - 1; y <= row + 1; ++y) {
    for (int x = column - 1; x <= column + 1; ++x) {
      if (at(x, y, channel) > at(column, row, channel)) return false;
    }
  }
  return true;
}

Point Planes::strideOn(Size input) const {
  return {static_cast<float>(input.width) / static_cast<float>(size.width),
          static_cast<float>(input.height) / static_cast<float>(size.height)};
}

}  // namespace vidette

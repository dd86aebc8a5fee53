#include "preprocess/smooth_rows.hpp"

#include <algorithm>
#include <numeric>

namespace vidette {
namespace {

std::uint8_t toLevel(float value) {
  constexpr float kHalf = 0.5001F;  // An exact half goes up, whatever the sum's error.
  return static_cast<std::uint8_t>(std::clamp(value + kHalf, 0.0F, 255.0F));
}

}  // namespace

void smoothLineInLevels(const Component& component, const SmoothPlan& plan, std::size_t line,
                        std::vector<std::uint8_t>& across, float* out) {
  const std::size_t width = plan.along.size();
  const auto endOf = [](const Stencil& rows) {
    return rows.first + static_cast<int>(rows.weights.size());
  };
  const int top = std::min(plan.down.front().first, plan.down.back().first);
  if (across.empty()) {
    for (int row = top; row < std::max(endOf(plan.down.front()), endOf(plan.down.back())); ++row) {
      for (const Stencil& along : plan.along) {
        const std::uint8_t* samples = component.at(along.first, row);
        float sum = 0;
        for (std::size_t i = 0; i < along.weights.size(); ++i)
          sum += along.weights[i] * static_cast<float>(samples[i * component.sampling.step]);
        across.push_back(toLevel(sum));
      }
    }
  }
  const Stencil& down = plan.down[line];
  std::fill_n(out, width, 0);
  const std::uint8_t* levels = &across[(down.first - top) * width];
  for (const float weight : down.weights) {
    for (std::size_t x = 0; x < width; ++x) out[x] += weight * static_cast<float>(levels[x]);
    levels += width;
  }
  for (std::size_t x = 0; x < width; ++x)
    out[x] = static_cast<float>(toLevel(out[x]) << kWeightBits);
}

void smoothLine(const Component& component, const SmoothPlan& plan, std::size_t line,
                std::vector<float>& column, float* out) {
  // Down first: that pass runs along memory, and leaves one row for the slower pass across.
  const Stencil& down = plan.down[line];
  const std::size_t step = component.sampling.step;
  column.assign(plan.columnCount, 0);
  for (std::size_t i = 0; i < down.weights.size(); ++i) {
    const std::uint8_t* samples = component.at(plan.firstColumn, down.first + static_cast<int>(i));
    const float weight = down.weights[i] * (1 << kWeightBits);
    if (step == 1) {
      for (std::size_t x = 0; x < column.size(); ++x)
        column[x] += weight * static_cast<float>(samples[x]);
    } else {
      for (std::size_t x = 0; x < column.size(); ++x)
        column[x] += weight * static_cast<float>(samples[x * step]);
    }
  }
  for (const Stencil& along : plan.along) {
    *out++ = std::inner_product(along.weights.begin(), along.weights.end(),
                                column.begin() + (along.first - plan.firstColumn), 0.0F);
  }
}

}  // namespace vidette

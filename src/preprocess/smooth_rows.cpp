#include "preprocess/smooth_rows.hpp"

#include <numeric>

namespace vidette {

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

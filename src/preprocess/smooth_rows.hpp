#pragma once

#include <vector>

#include "preprocess/plan.hpp"

namespace vidette {

/// Makes one line of a component with a filter that widens as the picture shrinks. `out` gets
/// values in the fixed-point scale of RowFilter.
void smoothLine(const Component& component, const SmoothPlan& plan, std::size_t line,
                std::vector<float>& column, float* out);

/// The same with Pillow's order and rounding: across first, to whole levels after each pass.
/// `across` keeps the first pass between the lines of one picture, and starts empty.
void smoothLineInLevels(const Component& component, const SmoothPlan& plan, std::size_t line,
                        std::vector<std::uint8_t>& across, float* out);

}  // namespace vidette

#pragma once

#include "core/color.hpp"
#include "vidette/scene.hpp"

namespace vidette {

Triple rgbOf(std::uint32_t color);
/// The object's own colour, else its track's, else its class's.
Triple colorOf(const Object& object);
Triple colorOf(const Classification& found);
/// From black through purple and orange to pale yellow, for a level from 0 to 1.
Triple heatColor(float level);

}  // namespace vidette

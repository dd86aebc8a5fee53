#pragma once

#include <span>

#include "core/rect.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// The whole frame, then overlapping tiles of about `tile` if the frame is much larger than that.
std::vector<Rect> viewsOf(Size frame, Size tile);

/// Makes one scene of those that a detector gave for such views, with each object once.
Scene mergeViews(std::span<Scene> scenes, const std::vector<Rect>& views);

}  // namespace vidette

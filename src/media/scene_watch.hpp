#pragma once

#include "media/media.hpp"

namespace vidette {

/// `fine` is for objects that are small in a large picture.
std::unique_ptr<SceneWatch> makeSceneWatch(bool fine);

}  // namespace vidette

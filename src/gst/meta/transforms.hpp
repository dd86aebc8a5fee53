#pragma once

#include <glib.h>

#include "vidette/scene.hpp"

namespace vidette {

/// Does to a scene what a scaling, cropping or flipping element did to its picture. `type` and
/// `data` are a meta transform's. False for one that it does not know.
bool applyTransform(Scene& scene, GQuark type, void* data);

}  // namespace vidette

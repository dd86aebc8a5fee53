#pragma once

#include "vidette/scene.hpp"

namespace vidette {

/// Adds what another branch found in the same frame, in the same pixels. What both have from
/// before they parted stays single.
void merge(Scene& scene, Scene branch);
/// The same for what was found in a crop of one object.
void merge(Object& object, Scene branch);

}  // namespace vidette

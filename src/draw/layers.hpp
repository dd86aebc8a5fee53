#pragma once

#include "core/image_view.hpp"
#include "vidette/scene.hpp"

// Results that cover areas, drawn on a picture's own planes in its stored pixels.

namespace vidette {

void drawMask(const ImageView& image, const Object& object, Triple rgb);
/// Leaves the background clear.
void drawSegmentation(const ImageView& image, const Segmentation& segmentation);
void drawDepth(const ImageView& image, const DepthMap& depth);
/// It shows its detail once the picture has been scaled to its size.
void drawEnlargement(const ImageView& image, const Enlargement& enlargement);

bool isBackground(const Classification& found);

}  // namespace vidette

#pragma once

#include "core/image_view.hpp"
#include "core/rect.hpp"
#include "vidette/image.hpp"

namespace vidette {

/// Converts a part of a frame to tight, upright rows of R, G, B.
void readRgb(const ImageView& image, const Rect& stored, void* target);

/// The part of a frame that lies in a box of the upright picture.
Image cropOf(const ImageView& image, const Rect& upright);

/// A picture at the size that fits into `most`, unless it is smaller.
Image shrunkTo(const Picture& picture, Size most);

/// Throws UsageError for a picture that cannot be right.
ImageView viewOf(const Picture& picture);

}  // namespace vidette

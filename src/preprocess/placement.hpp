#pragma once

#include "core/image_view.hpp"
#include "core/mapping.hpp"
#include "core/preprocess_spec.hpp"
#include "core/rect.hpp"

namespace vidette {

/// Where a region of a stored picture lands in a model's input.
struct Placement {
  Rect region{};        ///< In stored pixels.
  Size input{};         ///< Of the tensor.
  Rect content{};       ///< The part of the tensor that holds picture. The rest is padding.
  Mapping toTensor{};   ///< From stored pixels.
  bool turned = false;  ///< The content is at any angle, and may reach beyond the region.

  bool operator==(const Placement&) const = default;
};

/// Throws if the region has no pixel inside the picture.
Placement place(const PreprocessSpec& spec, const ImageView& image, Rect region);

/// The same at the same scale, without the padding that the spec's `trimStep` lets go. Crops of
/// objects do without it, since their many shapes could not share a batch.
Placement placeTrimmed(const PreprocessSpec& spec, const ImageView& image, Rect region);

/// From stored pixels to the picture as it is displayed: upright, with square pixels.
Mapping toShown(const ImageView& image);

/// Places a turned box of the displayed picture. Its sides may `lean`, by so much to the right for
/// each pixel down.
Placement placeTurned(const PreprocessSpec& spec, const ImageView& image, const Box& box,
                      float angle, float lean = 0);

}  // namespace vidette

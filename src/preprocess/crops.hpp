#pragma once

#include <optional>

#include "preprocess/placement.hpp"

namespace vidette {

struct PlacedCrop {
  Placement placement{};
  Crop crop{};  ///< In stored pixels, without its stage.
};

/// What a chained model should see of an object. Nothing if that has no pixel in the picture.
std::optional<PlacedCrop> placeObject(const PreprocessSpec& spec, const ImageView& image,
                                      const Object& object);

/// A piece of a picture, for a model that does not resize.
struct Tile {
  Rect region{};
  Box trusted{};  ///< Without the rim that an earlier tile saw with more around it.
};

/// Overlapping tiles that cover the picture, row by row.
std::vector<Tile> tilesOf(const ImageView& image, Size input);

}  // namespace vidette

#pragma once

#include <string>
#include <vector>

#include "core/image_view.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// A place that must not be seen, in a scene's stored pixels.
struct Secret {
  Box box{};
  bool blocks = false;  ///< Pixelated, not blurred.
  std::optional<std::uint64_t> trackingId{};
  Grid<std::uint8_t> shape{};  ///< If there is one, only its cells that are set are hidden.
};

struct HidingStyle {
  std::vector<std::string> blur{};
  std::vector<std::string> pixelate{};
  float margin = 0.2F;               ///< Of a box's width and height, on each side.
  std::vector<std::string> areas{};  ///< Polygons of the upright picture, as text.
  int enlargement = 1;               ///< Of the frames, over the picture that `areas` describe.

  bool hasClasses() const { return !blur.empty() || !pixelate.empty(); }
  bool empty() const { return !hasClasses() && areas.empty(); }
  /// For what belongs to no class.
  bool prefersBlocks() const { return blur.empty() && !pixelate.empty(); }
};

/// With their margins. It takes in weak, predicted, unconfirmed and filtered objects, at any depth,
/// and the classes of segmentation maps. It leaves out the fixed areas.
std::vector<Secret> secretsIn(const Scene& scene, const HidingStyle& style);

/// Leaves of each place only the means of a few cells, from which nothing can be sharpened again.
void hide(const ImageView& image, const std::vector<Secret>& secrets);

}  // namespace vidette

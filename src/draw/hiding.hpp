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
};

struct HidingStyle {
  std::vector<std::string> blur{};
  std::vector<std::string> pixelate{};
  float margin = 0.2F;  ///< Of a box's width and height, on each side.

  bool empty() const { return blur.empty() && pixelate.empty(); }
};

/// With their margins. It takes in weak, predicted, unconfirmed and filtered objects, at any depth.
std::vector<Secret> secretsIn(const Scene& scene, const HidingStyle& style);

/// Leaves of each place only the means of a few cells, from which nothing can be sharpened again.
void hide(const ImageView& image, const std::vector<Secret>& secrets);

}  // namespace vidette

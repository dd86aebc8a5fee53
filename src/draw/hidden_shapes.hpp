#pragma once

#include "analytics/outline.hpp"
#include "core/rect.hpp"
#include "draw/hiding.hpp"

// Places to hide that are not boxes.

namespace vidette {

/// Adds a secret for each class of the map that the style hides.
void addSecretsOfMap(const Segmentation& map, const HidingStyle& style,
                     std::vector<Secret>& secrets);

/// Throws UsageError for text that is no polygon.
Outline outlineOfArea(const std::string& text);

/// A style's polygons, worked out once for each size of frame.
class FixedAreas {
 public:
  /// Throws for a polygon that lies outside the frame, and so would hide nothing.
  void addTo(std::vector<Secret>& secrets, const Scene& scene, const HidingStyle& style);

 private:
  Size size_{};
  Orientation orientation_ = Orientation::Upright;
  std::vector<Secret> secrets_;
};

/// Where the secrets with shapes lie in a frame, in square cells from its corner.
class ShapeCover {
 public:
  /// Of those that are pixelated, or of those that are blurred.
  ShapeCover(const std::vector<Secret>& secrets, bool blocks, Size frame);

  /// In pixels. Empty if there are none.
  const Rect& bounds() const { return bounds_; }
  int cellSide() const { return 1 << shift_; }
  bool has(int x, int y) const {
    return cells_[static_cast<std::size_t>(y >> shift_) * columns_ + (x >> shift_)] != 0;
  }

 private:
  int shift_ = 1;  ///< A cell is whole samples of chroma.
  int columns_ = 0;
  Rect bounds_{};
  std::vector<std::uint8_t> cells_;
};

}  // namespace vidette

#pragma once

#include "draw/colors.hpp"
#include "draw/typesetter.hpp"
#include "vidette/scene.hpp"

namespace vidette {

struct OverlayStyle {
  bool labels = true;
  int thickness = 0;  ///< In pixels. 0 follows the picture's size, as it does for the font.
  int fontSize = 0;
};

/// Draws scenes. Use one per stream.
class Overlay {
 public:
  static bool hasAnythingToDraw(const Scene& scene);

  void draw(const Scene& scene, const ImageView& image, OverlayStyle style);

 private:
  /// What is known of the whole frame, in its top left corner.
  void drawPanel(Canvas& canvas, const Scene& scene, int fontSize);
  /// Draws words on a plate whose bottom left corner is near `corner`.
  void drawLabel(Canvas& canvas, const std::vector<std::string>& words, Point corner, Triple rgb,
                 int fontSize);

  Typesetter typesetter_;
};

}  // namespace vidette

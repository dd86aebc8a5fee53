#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "draw/canvas.hpp"

namespace vidette {

/// Renders short texts in any script that has a font, and remembers them. Use one per thread.
class Typesetter {
 public:
  Typesetter();
  ~Typesetter();
  Typesetter(const Typesetter&) = delete;
  Typesetter& operator=(const Typesetter&) = delete;

  /// One line, as high as any other of this size. A long one ends in an ellipsis.
  std::shared_ptr<const Coverage> render(const std::string& text, int pixelSize);

 private:
  struct Fonts;

  std::unique_ptr<Fonts> fonts_;  ///< Loaded on first use.
  int pixelSize_ = 0;
  std::unordered_map<std::string, std::shared_ptr<const Coverage>> rendered_;
};

/// The family that Latin text is drawn in, or nothing if no font is installed.
std::string labelFontFamily();

}  // namespace vidette

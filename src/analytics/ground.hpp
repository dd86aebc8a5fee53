#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "vidette/geometry.hpp"

namespace vidette {

/// Maps the picture onto flat ground.
class Ground {
 public:
  /// In metres from the middle of the given points.
  struct Place {
    double x = 0;
    double y = 0;
  };

  struct Mark {
    Point pixel{};
    Place given{};  ///< As it was written.
  };

  /// Reads "x,y=X,Y ...". Throws UsageError for points that no camera could see so.
  Ground(const std::string& text, Size frame);
  /// The same for what is wrong at any size of frame.
  static void check(const std::string& text);

  /// Nothing at the horizon and above.
  std::optional<Place> placeOf(Point pixel) const;
  /// Nothing behind the camera.
  std::optional<Point> pixelOf(Place place) const;
  const std::vector<Mark>& marks() const { return marks_; }

 private:
  using Matrix = std::array<double, 9>;

  std::vector<Mark> marks_;
  Place middle_;
  Matrix toGround_{};
  Matrix toPicture_{};
};

}  // namespace vidette

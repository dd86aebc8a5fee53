#pragma once

#include <array>
#include <vector>

#include "core/rect.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// An affine map between two pictures: x' = xx x + xy y + x0, y' = yx x + yy y + y0.
struct Mapping {
  double xx = 1;
  double xy = 0;
  double x0 = 0;
  double yx = 0;
  double yy = 1;
  double y0 = 0;

  static Mapping translation(double x, double y) { return {1, 0, x, 0, 1, y}; }
  static Mapping scaling(Size from, Size to);
  static Mapping between(const Box& from, const Box& to);
  /// A clockwise turn about a point.
  static Mapping rotation(double angle, Point center);
  /// From the pixels of a stored picture to those of the upright one.
  static Mapping toUpright(Orientation orientation, Size stored);

  Mapping then(const Mapping& next) const;
  Mapping inverse() const;

  Point operator()(Point point) const;
  /// The smallest box around the mapped corners.
  Box operator()(const Box& box) const;

  bool operator==(const Mapping&) const = default;
};

/// An orientation as steps, done in this order.
struct OrientationSteps {
  bool transpose = false;
  bool flipX = false;
  bool flipY = false;
};

OrientationSteps stepsOf(Orientation orientation);
Size uprightSize(Size stored, Orientation orientation);

/// The corners of a turned box, clockwise from its own top left.
std::array<Point, 4> cornersOf(const Box& box, float angle);

/// Maps what belongs to an object, but not its own box.
void mapParts(Object& object, const Mapping& mapping, const Box& visible);

/// Maps the scene's results, clips them to `visible` and removes those outside it.
/// Every change of coordinates goes through here.
void mapObjects(Scene& scene, const Mapping& mapping, const Box& visible);

/// Maps the scene onto a picture of another size.
void mapScene(Scene& scene, const Mapping& mapping, Size size);

/// Maps results that are upright, or of another size, into the pixels of a frame as it is stored.
void bringInto(const Scene& frame, Scene& other);

}  // namespace vidette

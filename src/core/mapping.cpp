#include "core/mapping.hpp"

#include <algorithm>
#include <cmath>

#include "core/grids.hpp"

namespace vidette {
namespace {

// A turned box keeps its own axes, so its sides are mapped as vectors.
void mapTurnedBox(Box& box, float& angle, const Mapping& mapping) {
  const Mapping linear{mapping.xx, mapping.xy, 0, mapping.yx, mapping.yy, 0};
  const float cosine = std::cos(angle);
  const float sine = std::sin(angle);
  const Point along = linear(Point{cosine, sine});
  const Point across = linear(Point{-sine, cosine});
  box = boxAround(mapping(box.center()), box.width * std::hypot(along.x, along.y),
                  box.height * std::hypot(across.x, across.y));
  angle = std::atan2(along.y, along.x);
}

/// True if the box is still parallel to the picture's edges.
bool mapBox(Box& box, float& angle, const Mapping& mapping) {
  const bool straight = angle == 0 && mapping.xx * mapping.xy == 0 && mapping.yx * mapping.yy == 0;
  if (straight) {
    box = mapping(box);
  } else {
    mapTurnedBox(box, angle, mapping);
  }
  return straight;
}

void mapEach(std::vector<Object>& objects, const Mapping& mapping, const Box& visible) {
  for (Object& object : objects) {
    if (mapBox(object.box, object.angle, mapping)) object.box = intersection(object.box, visible);
    mapParts(object, mapping, visible);
  }
  std::erase_if(objects, [&](const Object& object) {
    return !(intersection(object.box, visible).area() > 0);  // Also true for NaN.
  });
}

template <typename T>
void mapGrid(Grid<T>& grid, const Mapping& mapping, const Box& visible) {
  if (grid.empty()) return;
  layGrid(grid, toFrame(grid).then(mapping));
  cropGrid(grid, visible);
}

}  // namespace

OrientationSteps stepsOf(Orientation orientation) {
  switch (orientation) {
    case Orientation::Upright:
      return {};
    case Orientation::Rotate90:
      return {.transpose = true, .flipX = true};
    case Orientation::Rotate180:
      return {.flipX = true, .flipY = true};
    case Orientation::Rotate270:
      return {.transpose = true, .flipY = true};
    case Orientation::FlipHorizontal:
      return {.flipX = true};
    case Orientation::FlipVertical:
      return {.flipY = true};
    case Orientation::Transpose:
      return {.transpose = true};
    case Orientation::Transverse:
      return {.transpose = true, .flipX = true, .flipY = true};
  }
  return {};
}

Size uprightSize(Size stored, Orientation orientation) {
  return stepsOf(orientation).transpose ? Size{stored.height, stored.width} : stored;
}

Mapping Mapping::scaling(Size from, Size to) {
  return {.xx = static_cast<double>(to.width) / from.width,
          .yy = static_cast<double>(to.height) / from.height};
}

Mapping Mapping::between(const Box& from, const Box& to) {
  return translation(-from.x, -from.y)
      .then({.xx = to.width / from.width, .x0 = to.x, .yy = to.height / from.height, .y0 = to.y});
}

Mapping Mapping::rotation(double angle, Point center) {
  const double cosine = std::cos(angle);
  const double sine = std::sin(angle);
  return translation(-center.x, -center.y).then({cosine, -sine, center.x, sine, cosine, center.y});
}

Mapping Mapping::toUpright(Orientation orientation, Size stored) {
  const OrientationSteps steps = stepsOf(orientation);
  const Size size = uprightSize(stored, orientation);
  Mapping mapping = steps.transpose ? Mapping{0, 1, 0, 1, 0, 0} : Mapping{};
  if (steps.flipX) mapping = mapping.then({.xx = -1, .x0 = static_cast<double>(size.width)});
  if (steps.flipY) mapping = mapping.then({.yy = -1, .y0 = static_cast<double>(size.height)});
  return mapping;
}

Mapping Mapping::then(const Mapping& next) const {
  return {next.xx * xx + next.xy * yx,           next.xx * xy + next.xy * yy,
          next.xx * x0 + next.xy * y0 + next.x0, next.yx * xx + next.yy * yx,
          next.yx * xy + next.yy * yy,           next.yx * x0 + next.yy * y0 + next.y0};
}

Mapping Mapping::inverse() const {
  const double determinant = xx * yy - xy * yx;
  return {yy / determinant,  -xy / determinant, (xy * y0 - yy * x0) / determinant,
          -yx / determinant, xx / determinant,  (yx * x0 - xx * y0) / determinant};
}

Point Mapping::operator()(Point point) const {
  return {static_cast<float>(xx * point.x + xy * point.y + x0),
          static_cast<float>(yx * point.x + yy * point.y + y0)};
}

Box Mapping::operator()(const Box& box) const {
  const double width = box.width;
  const double height = box.height;
  const double left =
      xx * box.x + xy * box.y + x0 + std::min(xx * width, 0.0) + std::min(xy * height, 0.0);
  const double top =
      yx * box.x + yy * box.y + y0 + std::min(yx * width, 0.0) + std::min(yy * height, 0.0);
  return {static_cast<float>(left), static_cast<float>(top),
          static_cast<float>(std::abs(xx) * width + std::abs(xy) * height),
          static_cast<float>(std::abs(yx) * width + std::abs(yy) * height)};
}

std::array<Point, 4> cornersOf(const Box& box, float angle) {
  const Mapping turn = Mapping::rotation(angle, box.center());
  return {turn(Point{box.x, box.y}), turn(Point{box.right(), box.y}),
          turn(Point{box.right(), box.bottom()}), turn(Point{box.x, box.bottom()})};
}

void mapParts(Object& object, const Mapping& mapping, const Box& visible) {
  for (Keypoint& keypoint : object.keypoints) keypoint.position = mapping(keypoint.position);
  if (object.firstBox) object.firstBox = mapping(*object.firstBox);
  for (Crop& crop : object.crops) mapBox(crop.box, crop.angle, mapping);
  if (!object.mask.empty()) layGrid(object.mask, toFrame(object.mask).then(mapping));
  mapGrid(object.segmentation.cells, mapping, visible);
  mapGrid(object.depth.cells, mapping, visible);
  mapEach(object.objects, mapping, visible);
}

void mapObjects(Scene& scene, const Mapping& mapping, const Box& visible) {
  mapGrid(scene.segmentation.cells, mapping, visible);
  mapGrid(scene.depth.cells, mapping, visible);
  for (auto& tile : scene.enlargement.tiles) mapGrid(tile, mapping, visible);
  mapEach(scene.objects, mapping, visible);
  mapEach(scene.candidates, mapping, visible);
  mapEach(scene.setAside, mapping, visible);
  for (ZoneState& zone : scene.zones) {
    for (auto* points : {&zone.points, &zone.arrow}) {
      for (Point& point : *points) point = mapping(point);
    }
  }
}

void mapScene(Scene& scene, const Mapping& mapping, Size size) {
  mapObjects(scene, mapping, Rect::of(size).box());
  scene.size = size;
}

void bringInto(const Scene& frame, Scene& other) {
  if (other.size == Size{}) return;
  const Mapping upright = Mapping::toUpright(other.orientation, other.size)
                              .then(Mapping::scaling(uprightSize(other.size, other.orientation),
                                                     uprightSize(frame.size, frame.orientation)));
  if (other.size != frame.size || other.orientation != frame.orientation)
    mapScene(other, upright.then(Mapping::toUpright(frame.orientation, frame.size).inverse()),
             frame.size);
}

Scene upright(Scene scene) {
  if (scene.orientation != Orientation::Upright) {
    mapScene(scene, Mapping::toUpright(scene.orientation, scene.size),
             uprightSize(scene.size, scene.orientation));
    scene.orientation = Orientation::Upright;
  }
  return scene;
}

}  // namespace vidette

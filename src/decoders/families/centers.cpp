#include "decoders/families/centers.hpp"

#include "decoders/common/detections.hpp"
#include "decoders/common/shapes.hpp"
#include "decoders/common/skeletons.hpp"

namespace vidette {
namespace {

constexpr int kBodyPoints = 17;
/// It was not trained on smaller boxes.
constexpr float kLeastArea = 400;

/// The cells of a map, in the input's pixels.
struct Cells {
  std::size_t columns;
  Point stride;

  Point at(std::size_t cell, float dx, float dy) const {
    const std::size_t row = cell / columns;
    return {(static_cast<float>(cell % columns) + dx) * stride.x,
            (static_cast<float>(row) + dy) * stride.y};
  }

  /// From the distances to its left, top, right and bottom.
  Box boxAt(std::size_t cell, const Planes& sides, int first) const {
    const Point corner = at(cell, -sides.at(cell, first), -sides.at(cell, first + 1));
    const Point other = at(cell, sides.at(cell, first + 2), sides.at(cell, first + 3));
    return {corner.x, corner.y, other.x - corner.x, other.y - corner.y};
  }
};

/// Maps over one grid, each with the output that holds it.
struct Maps {
  std::vector<Planes> planes;
  std::vector<std::size_t> outputs;

  /// Finds them by their counts of channels, in either layout. Empty if they are not all there.
  static Maps find(const Evidence& evidence, const std::vector<std::int64_t>& channels) {
    for (const Layout layout : {Layout::Nhwc, Layout::Nchw}) {
      std::vector<Shape> patterns;
      for (const std::int64_t count : channels)
        patterns.push_back(layout == Layout::Nhwc ? Shape{1, kAny, kAny, count}
                                                  : Shape{1, count, kAny, kAny});
      Maps maps{{}, findOutputs(evidence.outputs, patterns)};
      for (const std::size_t output : maps.outputs) {
        const std::optional<Planes> found = Planes::of(evidence.outputs[output], layout);
        if (!found || (!maps.planes.empty() && found->size != maps.planes[0].size)) return {};
        maps.planes.push_back(*found);
      }
      if (!maps.planes.empty()) return maps;
    }
    return {};
  }

  Planes read(std::size_t index, const Decoding& run) const {
    return planes[index].with(run.values(outputs[index]));
  }
  Cells cells(Size input) const {
    return {static_cast<std::size_t>(planes[0].size.width), planes[0].strideOn(input)};
  }
};

void decodeQpd(const Maps& maps, const Decoding& run) {
  const Planes heat = maps.read(0, run);
  const Planes sides = maps.read(1, run);
  const Planes offsets = maps.read(2, run);
  const Planes visibility = maps.read(3, run);
  const Cells cells = maps.cells(run.input);
  Detections found(run, Overlaps::Suppress);
  for (std::size_t cell = 0; cell < heat.cells(); ++cell) {
    for (int id = 0; id < heat.channels; ++id) {
      if (!(heat.at(cell, id) >= found.floor())) continue;
      const Box box = cells.boxAt(cell, sides, 4 * id);
      if (box.area() >= kLeastArea) found.add(box, id, heat.at(cell, id), cell);
    }
  }
  found.finish([&](Object& object, std::size_t cell) {
    // Settings that name the keypoints also say which classes have them.
    const auto& named = run.spec.keypointsOfClass;
    if (!named.empty() && !named.contains(object.classId)) return;
    std::vector<Keypoint> keypoints;
    for (int i = 0; i < kBodyPoints; ++i) {
      keypoints.push_back(
          {.position = cells.at(cell, offsets.at(cell, i), offsets.at(cell, i + kBodyPoints)),
           .confidence = visibility.at(cell, i)});
    }
    setKeypoints(object, std::move(keypoints), {}, run.spec);
  });
}

}  // namespace

FamilyMatch matchQpd(const Evidence& evidence) {
  constexpr int kClasses = 3;
  const Maps maps = Maps::find(evidence, {kClasses, 4 * kClasses, 2 * kBodyPoints, kBodyPoints});
  if (maps.planes.empty()) return {};
  return {.level = FamilyMatch::Level::Likely,
          .classCount = kClasses,
          .decode = std::bind_front(decodeQpd, maps),
          .keypointCount = kBodyPoints};
}

}  // namespace vidette

#include "decoders/families/centers.hpp"

#include <array>

#include "core/rect.hpp"
#include "decoders/common/activations.hpp"
#include "decoders/common/detections.hpp"
#include "decoders/common/shapes.hpp"
#include "decoders/common/skeletons.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

constexpr int kFacePoints = 5;
constexpr int kBodyPoints = 17;
/// Qualcomm's two detectors were not trained on smaller boxes.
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

struct YuNetLevel {
  Cells cells;
  std::size_t classes;
  std::size_t objectness;
  std::size_t boxes;
  std::size_t points;
};

void decodeYuNet(const std::vector<YuNetLevel>& levels, const Decoding& run) {
  Detections found(run, Overlaps::Suppress);
  std::vector<std::span<const float>> points;
  for (const YuNetLevel& level : levels) {
    const std::span<const float> classes = run.values(level.classes);
    const std::span<const float> objectness = run.values(level.objectness);
    const std::span<const float> boxes = run.values(level.boxes);
    for (std::size_t cell = 0; cell < classes.size(); ++cell) {
      const float score = std::sqrt(unit(classes[cell]) * unit(objectness[cell]));
      if (score < found.floor()) continue;
      const float* box = &boxes[4 * cell];
      found.add(
          boxAround(level.cells.at(cell, box[0], box[1]), std::exp(box[2]) * level.cells.stride.x,
                    std::exp(box[3]) * level.cells.stride.y),
          0, score, cell * levels.size() + points.size());
    }
    points.push_back(run.values(level.points));
  }
  found.finish([&](Object& face, std::size_t source) {
    const std::size_t level = source % levels.size();
    const std::size_t cell = source / levels.size();
    std::vector<Keypoint> keypoints;
    for (std::size_t i = 0; i < kFacePoints; ++i) {
      const float* offset = &points[level][2 * (cell * kFacePoints + i)];
      keypoints.push_back({.position = levels[level].cells.at(cell, offset[0], offset[1]),
                           .confidence = face.confidence});
    }
    setKeypoints(face, std::move(keypoints), kFiveFacePoints, run.spec);
  });
}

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

void decodeQfd(const Maps& maps, const Decoding& run) {
  const Planes heat = maps.read(0, run);
  const Planes sides = maps.read(1, run);
  const Planes offsets = maps.read(2, run);
  const Planes pooled = maps.planes.size() > 3 ? maps.read(3, run) : heat;
  const Cells cells = maps.cells(run.input);
  const auto pointsAt = [&](std::size_t cell) {
    std::array<Point, kFacePoints> points;
    for (int i = 0; i < kFacePoints; ++i)
      points[i] = cells.at(cell, offsets.at(cell, i), offsets.at(cell, i + kFacePoints));
    return points;
  };
  Detections found(run, Overlaps::Suppress);
  for (std::size_t cell = 0; cell < heat.cells(); ++cell) {
    const float score = heat.at(cell, 0);
    if (!(score >= found.floor()) || score != pooled.at(cell, 0)) continue;
    const Box box = cells.boxAt(cell, sides, 0);
    const float side = std::max(box.width, box.height);
    if (box.area() >= kLeastArea)
      found.add(boxAround(boundsOf(pointsAt(cell)).center(), side, side), 0, score, cell);
  }
  found.finish([&](Object& face, std::size_t cell) {
    std::vector<Keypoint> keypoints;
    for (const Point& point : pointsAt(cell))
      keypoints.push_back({.position = point, .confidence = face.confidence});
    setKeypoints(face, std::move(keypoints), kFiveFacePoints, run.spec);
  });
}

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

FamilyMatch matchYuNet(const Evidence& evidence) {
  std::vector<YuNetLevel> levels;
  bool whole = true;
  for (const int stride : {8, 16, 32}) {
    const int columns = evidence.input.width / stride;
    const std::int64_t count = std::int64_t{columns} * (evidence.input.height / stride);
    const auto find = [&](const char* name, int fields) {
      const std::size_t index = indexOf(evidence.outputs, concat(name, "_", stride));
      whole = whole && count > 0 && index < evidence.outputs.size() &&
              matches(evidence.outputs[index], {1, count, fields});
      return index;
    };
    const Cells cells{static_cast<std::size_t>(columns),
                      {static_cast<float>(stride), static_cast<float>(stride)}};
    levels.push_back(
        {cells, find("cls", 1), find("obj", 1), find("bbox", 4), find("kps", 2 * kFacePoints)});
  }
  return whole ? poseMatch(FamilyMatch::Level::Certain, "face", kFacePoints,
                           std::bind_front(decodeYuNet, levels))
               : FamilyMatch{};
}

FamilyMatch matchQfd(const Evidence& evidence) {
  Maps maps = Maps::find(evidence, {1, 4, 2 * kFacePoints});
  if (maps.planes.empty()) maps = Maps::find(evidence, {1, 4, 2 * kFacePoints, 1});
  if (maps.planes.empty()) return {};
  FamilyMatch match =
      poseMatch(FamilyMatch::Level::Likely, "face", kFacePoints, std::bind_front(decodeQfd, maps));
  match.classCount = 0;  // Its maker's label file has a second entry, for another model.
  return match;
}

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

#include "decoders/families/landmarks.hpp"

#include "core/grids.hpp"
#include "decoders/common/activations.hpp"
#include "decoders/common/detections.hpp"
#include "decoders/common/shapes.hpp"
#include "decoders/common/skeletons.hpp"

namespace vidette {
namespace {

constexpr int kCocoLandmarks = 17;
constexpr int kHandPoints = 21;
constexpr int kUpperBodyPoints = 25;
constexpr int kBodyLandmarks = 33;
constexpr int kBodyRows = 39;  ///< The last six only serve to follow the body.

Point inInput(float x, float y, Size input) {
  return Mapping::scaling({1, 1}, input)(Point{x, y});
}

std::vector<Keypoint> moveNetPoints(const float* row, Size input) {
  std::vector<Keypoint> points;
  for (int i = 0; i < kCocoLandmarks; ++i, row += 3)
    points.push_back({.position = inInput(row[1], row[0], input), .confidence = row[2]});
  return points;
}

void decodeSingleMoveNet(const Decoding& run) {
  std::vector<Keypoint> points = moveNetPoints(run.values(0).data(), run.input);
  const float score = meanConfidence(points);
  addPose(run, score, std::move(points), kCocoBody);
}

constexpr std::int64_t kMoveNetFields = 3 * kCocoLandmarks + 5;

void decodeMultiMoveNet(const Decoding& run) {
  const std::span<const float> rows = run.values(0);
  Detections found(run, Overlaps::Keep);
  for (std::size_t start = 0; start < rows.size(); start += kMoveNetFields) {
    const float* box = &rows[start + kMoveNetFields - 5];
    found.add(inPixels({box[1], box[0], box[3] - box[1], box[2] - box[0]}, run.input), 0, box[4],
              start);
  }
  found.finish([&](Object& person, std::size_t start) {
    setKeypoints(person, moveNetPoints(&rows[start], run.input), kCocoBody, run.spec);
  });
}

/// The outputs are the points, the presence, the handedness and the points in metres.
void decodeHand(const std::vector<std::size_t>& outputs, const Decoding& run) {
  const std::span<const float> values = run.values(outputs[0]);
  const float presence = run.values(outputs[1])[0];
  std::vector<Keypoint> points;
  for (std::size_t i = 0; i < values.size(); i += 3)
    points.push_back({.position = {values[i], values[i + 1]}, .confidence = presence});
  if (Object* hand = addPose(run, presence, std::move(points), kHand)) {
    const float right = unit(run.values(outputs[2])[0]);
    hand->classifications.push_back({run.spec.stage, right > 0.5F ? "right" : "left",
                                     right > 0.5F ? 1 : 0, std::max(right, 1 - right)});
  }
}

/// The outputs are the points, and the logit of a face.
void decodeFaceMesh(std::size_t mesh, std::size_t presence, const Decoding& run) {
  const std::span<const float> values = run.values(mesh);
  const float score = sigmoid(run.values(presence)[0]);
  std::vector<Keypoint> points;
  for (std::size_t i = 0; i < values.size(); i += 3)
    points.push_back({.position = {values[i], values[i + 1]}, .confidence = score});
  addPose(run, score, std::move(points), {});
}

void decodeUpperBody(std::size_t scoreOutput, const Decoding& run) {
  const std::span<const float> rows = run.values(1 - scoreOutput);
  std::vector<Keypoint> points;
  for (std::size_t i = 0; i < rows.size(); i += 4)
    points.push_back(
        {.position = inInput(rows[i], rows[i + 1], run.input), .confidence = rows[i + 3]});
  addPose(run, run.values(scoreOutput)[0], std::move(points), kBlazePoseBody);
}

/// The centre of the heat around a point, where there is enough of it.
Point refined(Point point, const Planes& heat, int channel, Size input) {
  constexpr int kReach = 3;
  const Point stride = heat.strideOn(input);
  if (!holds(Rect::of(input).box(), point)) return point;
  const Rect around{static_cast<int>(point.x / stride.x) - kReach,
                    static_cast<int>(point.y / stride.y) - kReach, 2 * kReach + 1, 2 * kReach + 1};
  const Rect cells = intersection(around, Rect::of(heat.size));
  Point sum;
  float total = 0;
  float peak = 0;
  for (int y = cells.y; y < cells.bottom(); ++y) {
    for (int x = cells.x; x < cells.right(); ++x) {
      const float weight = sigmoid(heat.at(x, y, channel));
      sum = {sum.x + weight * static_cast<float>(x), sum.y + weight * static_cast<float>(y)};
      total += weight;
      peak = std::max(peak, weight);
    }
  }
  return peak >= 0.5F ? Point{sum.x / total * stride.x, sum.y / total * stride.y} : point;
}

struct BodyForm {
  std::vector<std::size_t> outputs;  ///< The points, the presence, the mask and the heat maps.
  Planes mask;
  Planes heat;
};

void decodeBody(const BodyForm& form, const Decoding& run) {
  const std::span<const float> rows = run.values(form.outputs[0]);
  const Planes heat = form.heat.with(run.values(form.outputs[3]));
  std::vector<Keypoint> points;
  for (int i = 0; i < kBodyLandmarks; ++i) {
    const float* row = &rows[std::size_t{5} * i];
    points.push_back(
        {.position = refined({row[0], row[1]}, heat, i, run.input), .confidence = sigmoid(row[3])});
  }
  Object* body = addPose(run, run.values(form.outputs[1])[0], std::move(points), kBlazePoseBody);
  if (body == nullptr) return;

  // The keypoints end at the eyes, so the box takes in the mask.
  const Planes mask = form.mask.with(run.values(form.outputs[2]));
  const Mapping toInput = Mapping::scaling(mask.size, run.input);
  std::array corners{Point{body->box.x, body->box.y}, Point{body->box.right(), body->box.bottom()}};
  for (int y = 0; y < mask.size.height; ++y) {
    for (int x = 0; x < mask.size.width; ++x) {
      if (!(mask.at(x, y, 0) > 0)) continue;
      const Box cell = toInput(Rect{x, y, 1, 1}.box());
      corners = {{{std::min(corners[0].x, cell.x), std::min(corners[0].y, cell.y)},
                  {std::max(corners[1].x, cell.right()), std::max(corners[1].y, cell.bottom())}}};
    }
  }
  body->box = boundsOf(corners);
  body->mask = gridOver(Rect::of(run.input).box(), mask.size,
                        std::vector(mask.values.begin(), mask.values.end()));
  cropGrid(body->mask, body->box);
}

}  // namespace

FamilyMatch matchMoveNet(const Evidence& evidence) {
  if (matches(evidence.outputs, {{1, 1, kCocoLandmarks, 3}}))
    return poseMatch(FamilyMatch::Level::Certain, "person", kCocoLandmarks, decodeSingleMoveNet);
  if (matches(evidence.outputs, {{1, 6, kMoveNetFields}}))
    return poseMatch(FamilyMatch::Level::Certain, "person", kCocoLandmarks, decodeMultiMoveNet);
  return {};
}

FamilyMatch matchHandLandmarks(const Evidence& evidence) {
  const Shape points{1, 3 * kHandPoints};
  const auto found = findOutputs(evidence.outputs, {points, {1, 1}, {1, 1}, points});
  return found.empty() ? FamilyMatch{}
                       : poseMatch(FamilyMatch::Level::Certain, "hand", kHandPoints,
                                   std::bind_front(decodeHand, found));
}

FamilyMatch matchFaceMesh(const Evidence& evidence) {
  const auto lengthIs = [&](std::size_t length) {
    return static_cast<std::size_t>(std::ranges::find(evidence.outputs, length, vectorLength) -
                                    evidence.outputs.begin());
  };
  for (const int points : {468, 478}) {  // The second has the irises too.
    const std::size_t mesh = lengthIs(std::size_t{3} * points);
    if (std::max(mesh, lengthIs(1)) < evidence.outputs.size())
      return poseMatch(FamilyMatch::Level::Certain, "face", points,
                       std::bind_front(decodeFaceMesh, mesh, lengthIs(1)));
  }
  return {};
}

FamilyMatch matchUpperBodyLandmarks(const Evidence& evidence) {
  for (const Shape& score : {Shape{1}, Shape{1, 1}}) {
    const auto found = findOutputs(evidence.outputs, {score, {1, kUpperBodyPoints, 4}});
    if (!found.empty())
      return poseMatch(FamilyMatch::Level::Certain, "person", kUpperBodyPoints,
                       std::bind_front(decodeUpperBody, found[0]));
  }
  return {};
}

FamilyMatch matchBodyLandmarks(const Evidence& evidence) {
  const auto found = findOutputs(evidence.outputs, {{1, 5 * kBodyRows},
                                                    {1, 1},
                                                    {1, kAny, kAny, 1},
                                                    {1, kAny, kAny, kBodyRows},
                                                    {1, 3 * kBodyRows}});
  if (found.empty()) return {};
  const auto mask = Planes::of(evidence.outputs[found[2]], Layout::Nhwc);
  const auto heat = Planes::of(evidence.outputs[found[3]], Layout::Nhwc);
  if (!mask || !heat) return {};
  return poseMatch(FamilyMatch::Level::Certain, "person", kBodyLandmarks,
                   std::bind_front(decodeBody, BodyForm{found, *mask, *heat}));
}

}  // namespace vidette

#include "decoders/families/blaze.hpp"

#include <array>

#include "core/rect.hpp"
#include "decoders/common/activations.hpp"
#include "decoders/common/detections.hpp"
#include "decoders/common/shapes.hpp"
#include "decoders/common/skeletons.hpp"

namespace vidette {
namespace {

struct Layer {
  int stride = 0;
  int anchorsInCell = 0;
};

/// A pose detector's own box is the face, so the person's comes from the keypoints.
enum class Extent : std::uint8_t { OwnBox, AroundPoints, BodyCircle };

struct Architecture {
  std::string_view label;
  std::array<Layer, 3> layers;
  int keypoints;
  std::string_view names;
  Extent extent = Extent::OwnBox;
};

constexpr std::string_view kBlazeFacePoints = "right_eye,left_eye,nose,mouth,right_ear,left_ear";
constexpr std::string_view kBlazeBodyPoints =
    "hip_center,body_scale,shoulder_center,upper_body_scale";

constexpr Architecture kShortRangeFace{"face", {{{8, 2}, {16, 6}}}, 6, kBlazeFacePoints};
constexpr Architecture kBackCameraFace{"face", {{{16, 2}, {32, 6}}}, 6, kBlazeFacePoints};
constexpr Architecture kFullRangeFace{"face", {{{4, 1}}}, 6, kBlazeFacePoints};
constexpr Architecture kPalm{"palm",
                             {{{8, 2}, {16, 6}}},
                             7,
                             "wrist,index_mcp,middle_mcp,ring_mcp,pinky_mcp,thumb_cmc,thumb_mcp"};
constexpr Architecture kFirstPose{
    "person", {{{8, 2}, {16, 6}}}, 4, kBlazeBodyPoints, Extent::AroundPoints};
constexpr Architecture kBlazePose{
    "person", {{{8, 2}, {16, 2}, {32, 6}}}, 4, kBlazeBodyPoints, Extent::BodyCircle};

std::vector<Point> anchorsOf(const Architecture& architecture, Size input) {
  std::vector<Point> anchors;
  for (const auto [stride, count] : architecture.layers) {
    const float half = static_cast<float>(stride) / 2;
    for (int y = 0; stride > 0 && y < input.height; y += stride) {
      for (int x = 0; x < input.width; x += stride)
        anchors.insert(anchors.end(), count,
                       {static_cast<float>(x) + half, static_cast<float>(y) + half});
    }
  }
  return anchors;
}

struct BlazeForm {
  Architecture architecture;
  std::vector<Point> anchors;
  std::size_t rows;
  std::size_t logits;
};

Box extentOf(Extent extent, const Box& own, const std::vector<Point>& points) {
  if (extent == Extent::OwnBox) return own;
  if (extent == Extent::BodyCircle) {
    const float side = 2 * std::hypot(points[1].x - points[0].x, points[1].y - points[0].y);
    return boxAround(points[0], side, side);
  }
  const Box bounds = boundsOf(points);
  const float side = 1.5F * std::max({own.width, own.height, bounds.width, bounds.height});
  return boxAround(bounds.center(), side, side);
}

struct Vote {
  std::size_t anchor;
  Box box;
  float score;
};

/// These models were trained to be read as the weighted mean of the boxes that overlap.
void blend(const BlazeForm& form, const Decoding& run, std::span<const float> rows,
           const std::vector<Vote>& votes, Object& object) {
  const std::size_t width = rows.size() / form.anchors.size();
  std::vector<float> mean(width);
  float total = 0;
  for (const Vote& vote : votes) {
    if (vote.box != object.box && !(iou(vote.box, object.box) > run.spec.nmsThreshold)) continue;
    const Point anchor = form.anchors[vote.anchor];
    for (std::size_t i = 0; i < width; ++i) {
      const float origin = i == 2 || i == 3 ? 0 : (i % 2 == 0 ? anchor.x : anchor.y);
      mean[i] += vote.score * (rows[vote.anchor * width + i] + origin);
    }
    total += vote.score;
  }
  for (float& value : mean) value /= total;

  std::vector<Point> points;
  std::vector<Keypoint> keypoints;
  for (std::size_t i = 4; i < width; i += 2)
    keypoints.push_back(
        {.position = points.emplace_back(mean[i], mean[i + 1]), .confidence = object.confidence});
  const Box box =
      extentOf(form.architecture.extent, boxAround({mean[0], mean[1]}, mean[2], mean[3]), points);
  if (std::isfinite(box.x + box.y + box.area()) && box.area() > 0) object.box = box;
  setKeypoints(object, std::move(keypoints), {form.architecture.names}, run.spec);
}

void decodeAnchors(const BlazeForm& form, const Decoding& run) {
  const std::span<const float> rows = run.values(form.rows);
  const std::span<const float> logits = run.values(form.logits);
  Detections found(run, Overlaps::Suppress);
  const float floor = logitFloor(found.floor());
  const float threshold = std::max(run.spec.confidence, found.floor());
  std::vector<Vote> strong;
  std::vector<Vote> weak;
  for (std::size_t i = 0; i < logits.size(); ++i) {
    if (!(logits[i] >= floor)) continue;
    const float* row = &rows[i * (rows.size() / logits.size())];
    const Vote vote{
        i, boxAround({row[0] + form.anchors[i].x, row[1] + form.anchors[i].y}, row[2], row[3]),
        sigmoid(logits[i])};
    (vote.score >= threshold ? strong : weak).push_back(vote);
    found.add(vote.box, 0, vote.score);
  }
  found.finish([&](Object& object, std::size_t /*source*/) {
    blend(form, run, rows, object.confidence >= threshold ? strong : weak, object);
  });
}

FamilyMatch matchAny(const Evidence& evidence, std::initializer_list<Architecture> architectures) {
  for (const Architecture& architecture : architectures) {
    std::vector<Point> anchors = anchorsOf(architecture, evidence.input);
    const std::int64_t count = std::ssize(anchors);
    const auto found =
        findOutputs(evidence.outputs, {{1, count, 4 + 2 * architecture.keypoints}, {1, count, 1}});
    if (found.empty() || count == 0) continue;
    return poseMatch(FamilyMatch::Level::Certain, architecture.label, architecture.keypoints,
                     std::bind_front(decodeAnchors, BlazeForm{architecture, std::move(anchors),
                                                              found[0], found[1]}));
  }
  return {};
}

}  // namespace

FamilyMatch matchBlazeFace(const Evidence& evidence) {
  return matchAny(evidence, {kShortRangeFace, kFullRangeFace, kBackCameraFace});
}

FamilyMatch matchPalm(const Evidence& evidence) {
  return matchAny(evidence, {kPalm});
}

FamilyMatch matchBlazePoseDetector(const Evidence& evidence) {
  return matchAny(evidence, {kFirstPose, kBlazePose});
}

}  // namespace vidette

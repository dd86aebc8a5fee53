#include "decoders/common/skeletons.hpp"

#include <array>

#include "core/rect.hpp"
#include "decoders/common/activations.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

constexpr auto kCocoLinks = std::to_array<Link>({{0, 1},
                                                 {0, 2},
                                                 {1, 3},
                                                 {2, 4},
                                                 {3, 5},
                                                 {4, 6},
                                                 {5, 6},
                                                 {5, 7},
                                                 {7, 9},
                                                 {6, 8},
                                                 {8, 10},
                                                 {5, 11},
                                                 {6, 12},
                                                 {11, 12},
                                                 {11, 13},
                                                 {13, 15},
                                                 {12, 14},
                                                 {14, 16}});

constexpr auto kBlazePoseLinks = std::to_array<Link>(
    {{0, 1},   {1, 2},   {2, 3},   {3, 7},   {0, 4},   {4, 5},   {5, 6},   {6, 8},   {9, 10},
     {11, 12}, {11, 13}, {13, 15}, {15, 17}, {15, 19}, {15, 21}, {17, 19}, {12, 14}, {14, 16},
     {16, 18}, {16, 20}, {16, 22}, {18, 20}, {11, 23}, {12, 24}, {23, 24}, {23, 25}, {25, 27},
     {27, 29}, {29, 31}, {27, 31}, {24, 26}, {26, 28}, {28, 30}, {30, 32}, {28, 32}});

constexpr auto kHandLinks =
    std::to_array<Link>({{0, 1},   {1, 2},   {2, 3},   {3, 4},   {0, 5},   {5, 6},   {6, 7},
                         {7, 8},   {5, 9},   {9, 10},  {10, 11}, {11, 12}, {9, 13},  {13, 14},
                         {14, 15}, {15, 16}, {13, 17}, {0, 17},  {17, 18}, {18, 19}, {19, 20}});

}  // namespace

const Skeleton kCocoBody{
    "nose,left_eye,right_eye,left_ear,right_ear,left_shoulder,right_shoulder,left_elbow,"
    "right_elbow,left_wrist,right_wrist,left_hip,right_hip,left_knee,right_knee,left_ankle,"
    "right_ankle",
    kCocoLinks};

const Skeleton kBlazePoseBody{
    "nose,left_eye_inner,left_eye,left_eye_outer,right_eye_inner,right_eye,right_eye_outer,"
    "left_ear,right_ear,mouth_left,mouth_right,left_shoulder,right_shoulder,left_elbow,"
    "right_elbow,left_wrist,right_wrist,left_pinky,right_pinky,left_index,right_index,left_thumb,"
    "right_thumb,left_hip,right_hip,left_knee,right_knee,left_ankle,right_ankle,left_heel,"
    "right_heel,left_foot_index,right_foot_index",
    kBlazePoseLinks};

const Skeleton kHand{
    "wrist,thumb_cmc,thumb_mcp,thumb_ip,thumb_tip,index_mcp,index_pip,index_dip,index_tip,"
    "middle_mcp,middle_pip,middle_dip,middle_tip,ring_mcp,ring_pip,ring_dip,ring_tip,pinky_mcp,"
    "pinky_pip,pinky_dip,pinky_tip",
    kHandLinks};

const Skeleton kFiveFacePoints{"right_eye,left_eye,nose,mouth_right,mouth_left"};

Skeleton usualSkeleton(std::size_t count) {
  constexpr std::size_t kCocoPoints = 17;
  return count == kCocoPoints ? kCocoBody : Skeleton{};
}

void setKeypoints(Object& object, std::vector<Keypoint> points, const Skeleton& skeleton,
                  const DecoderSpec& spec) {
  const auto own = spec.keypointsOfClass.find(object.classId);
  const Labels& given = own != spec.keypointsOfClass.end() ? own->second : spec.keypoints;
  const std::vector<std::string_view> usual = split(skeleton.names, ',');
  const int count = static_cast<int>(points.size());
  for (int i = 0; i < count; ++i) {
    Keypoint& point = points[i];
    const bool finite = std::isfinite(point.position.x + point.position.y);
    point = {
        .name = given.has(i) ? given.names[i] : std::string(i < std::ssize(usual) ? usual[i] : ""),
        .position = finite ? point.position : object.box.center(),
        .confidence = finite ? unit(point.confidence) : 0,
        .color = given.colorOf(i)};
  }
  for (const Link& link : spec.links.empty() ? skeleton.links : std::span(spec.links)) {
    if (std::max(link.from, link.to) < count) object.links.push_back(link);
  }
  object.keypoints = std::move(points);
}

Object* addPose(const Decoding& run, float score, std::vector<Keypoint> points,
                const Skeleton& skeleton) {
  const DecoderSpec& spec = run.spec;
  if (score > kLargestProbability) run.doubt = "a score of " + formatFixed(score, 1);
  if (!(score >= spec.confidence) || !spec.wants(0)) return nullptr;
  Object pose{.stage = spec.stage,
              .label = spec.labels.nameOf(0),
              .classId = 0,
              .confidence = unit(score),
              .color = spec.labels.colorOf(0)};
  setKeypoints(pose, std::move(points), skeleton, spec);
  const float enough = meanConfidence(pose.keypoints) / 2;
  std::vector<Point> sure;
  for (const Keypoint& point : pose.keypoints) {
    if (point.confidence >= enough) sure.push_back(point.position);
  }
  const Box bounds = boundsOf(sure);
  pose.box =
      boxAround(bounds.center(), std::max(bounds.width, 1.0F), std::max(bounds.height, 1.0F));
  if (!std::isfinite(pose.box.area() + pose.box.x + pose.box.y)) return nullptr;
  return &run.scene.objects.emplace_back(std::move(pose));
}

float meanConfidence(std::span<const Keypoint> points) {
  float sum = 0;
  for (const Keypoint& point : points) sum += unit(point.confidence);
  return sum / static_cast<float>(points.size());
}

FamilyMatch poseMatch(FamilyMatch::Level level, std::string_view label, int keypoints,
                      std::function<void(const Decoding&)> decode) {
  return {.level = level,
          .classCount = 1,
          .decode = std::move(decode),
          .labels = Labels::listed(label),
          .keypointCount = keypoints};
}

}  // namespace vidette

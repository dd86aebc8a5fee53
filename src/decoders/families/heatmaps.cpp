#include "decoders/families/heatmaps.hpp"

#include <array>

#include "decoders/common/activations.hpp"
#include "decoders/common/shapes.hpp"
#include "decoders/common/skeletons.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

constexpr int kMaxKeypoints = 256;

constexpr auto kShortBodyLinks = std::to_array<Link>({{1, 2},
                                                      {1, 3},
                                                      {3, 5},
                                                      {2, 4},
                                                      {4, 6},
                                                      {1, 7},
                                                      {2, 8},
                                                      {7, 8},
                                                      {7, 9},
                                                      {9, 11},
                                                      {8, 10},
                                                      {10, 12}});
/// COCO's without the eyes and the ears.
constexpr Skeleton kShortBody{
    "nose,left_shoulder,right_shoulder,left_elbow,right_elbow,left_wrist,right_wrist,left_hip,"
    "right_hip,left_knee,right_knee,left_ankle,right_ankle",
    kShortBodyLinks};

/// `offset` is where in a cell, from 0 to 1, its own point lies.
void decodePeaks(const Planes& layout, float offset, const Skeleton& skeleton,
                 const Decoding& run) {
  const Planes heat = layout.with(run.values(0));
  const Point stride = heat.strideOn(run.input);
  std::vector<Keypoint> points;
  for (int k = 0; k < heat.channels; ++k) {
    std::size_t peak = 0;
    for (std::size_t cell = 1; cell < heat.cells(); ++cell)
      peak = heat.at(cell, k) > heat.at(peak, k) ? cell : peak;
    const int x = static_cast<int>(peak % heat.size.width);
    const int y = static_cast<int>(peak / heat.size.width);
    const auto nudge = [&](int dx, int dy) {
      const float rise = heat.at(x + dx, y + dy, k) - heat.at(x - dx, y - dy, k);
      return rise > 0 ? 0.25F : (rise < 0 ? -0.25F : 0);
    };
    points.push_back({.position = {(static_cast<float>(x) + offset + nudge(1, 0)) * stride.x,
                                   (static_cast<float>(y) + offset + nudge(0, 1)) * stride.y},
                      .confidence = heat.at(peak, k)});
  }
  const float score = meanConfidence(points);
  addPose(run, score, std::move(points), skeleton);
}

constexpr auto kUsualTree = std::to_array<Link>({{0, 1},
                                                 {1, 3},
                                                 {0, 2},
                                                 {2, 4},
                                                 {0, 5},
                                                 {5, 7},
                                                 {7, 9},
                                                 {5, 11},
                                                 {11, 13},
                                                 {13, 15},
                                                 {0, 6},
                                                 {6, 8},
                                                 {8, 10},
                                                 {6, 12},
                                                 {12, 14},
                                                 {14, 16}});

struct PoseNetForm {
  std::vector<Planes> maps;  ///< Heat, offsets, and displacements in one output or two.
  int edges;
};

class PoseNet {
 public:
  PoseNet(const PoseNetForm& form, const Decoding& run)
      : run_(run),
        edges_(form.edges),
        heat_(form.maps[0].with(run.values(0))),
        offsets_(form.maps[1].with(run.values(1))),
        forward_(form.maps[2].with(run.values(2))),
        backward_(form.maps.size() > 3 ? form.maps[3].with(run.values(3)) : forward_),
        firstBackward_(form.maps.size() > 3 ? 0 : 2 * edges_),
        tree_(run.spec.poseTree.empty() ? std::span<const Link>(kUsualTree) : run.spec.poseTree),
        stride_{
            static_cast<float>(run.input.width - 1) / static_cast<float>(heat_.size.width - 1),
            static_cast<float>(run.input.height - 1) / static_cast<float>(heat_.size.height - 1)} {
    const auto outside = [&](const Link& edge) {
      return std::max(edge.from, edge.to) >= heat_.channels;
    };
    if (std::ssize(tree_) != edges_ || std::ranges::any_of(tree_, outside)) {
      fail("the model has ", heat_.channels, " keypoints and ", edges_, " edges, but its tree has ",
           tree_.size(), " edges or other keypoints. Give the tree as 'posenet' in the settings.");
    }
  }

  void decode() {
    constexpr std::size_t kMaxPoses = 100;
    const std::size_t most =
        run_.spec.maxResults > 0 ? std::min(run_.spec.maxResults, kMaxPoses) : kMaxPoses;
    for (const Root& root : roots()) {
      if (run_.scene.objects.size() == most) break;
      const auto explains = [&](const Object& pose) {
        return isNear(pose.keypoints[root.keypoint], root.point);
      };
      if (std::ranges::any_of(run_.scene.objects, explains)) continue;
      std::vector<Keypoint> points = grow(root);
      if (std::ranges::any_of(run_.scene.objects,
                              [&](const Object& pose) { return isSame(pose.keypoints, points); }))
        continue;
      const float score = meanConfidence(points);
      addPose(run_, score, std::move(points), usualSkeleton(heat_.channels));
    }
  }

 private:
  struct Root {
    int keypoint;
    Keypoint point;
  };

  static bool isNear(const Keypoint& a, const Keypoint& b) {
    constexpr float kRadius = 20;
    return std::hypot(a.position.x - b.position.x, a.position.y - b.position.y) <= kRadius;
  }

  static bool isSame(const std::vector<Keypoint>& a, const std::vector<Keypoint>& b) {
    std::size_t shared = 0;
    for (std::size_t i = 0; i < a.size(); ++i) shared += isNear(a[i], b[i]) ? 1 : 0;
    return shared > 0 && shared >= a.size() / 2;
  }

  std::pair<int, int> cellOf(Point point) const {
    const auto nearest = [](float position, int count) {
      return static_cast<int>(std::lround(unit(position / static_cast<float>(count - 1)) *
                                          static_cast<float>(count - 1)));
    };
    return {nearest(point.x / stride_.x, heat_.size.width),
            nearest(point.y / stride_.y, heat_.size.height)};
  }

  Keypoint pointAt(int x, int y, int k) const {
    return {.position = {static_cast<float>(x) * stride_.x + offsets_.at(x, y, k + heat_.channels),
                         static_cast<float>(y) * stride_.y + offsets_.at(x, y, k)},
            .confidence = unit(sigmoid(heat_.at(x, y, k)))};
  }

  std::vector<Root> roots() const {
    constexpr std::size_t kMaxRoots = 2000;
    const float floor = logitFloor(run_.spec.confidence);
    std::vector<Root> found;
    for (int y = 0; y < heat_.size.height; ++y) {
      for (int x = 0; x < heat_.size.width; ++x) {
        for (int k = 0; k < heat_.channels; ++k) {
          if (heat_.at(x, y, k) >= floor && heat_.isPeak(x, y, k))
            found.push_back({k, pointAt(x, y, k)});
        }
      }
    }
    std::ranges::stable_sort(found, std::greater{},
                             [](const Root& root) { return root.point.confidence; });
    found.resize(std::min(found.size(), kMaxRoots));
    return found;
  }

  Keypoint follow(const Keypoint& from, const Planes& displacements, int channel,
                  int target) const {
    const auto [x, y] = cellOf(from.position);
    Keypoint point{.position = {from.position.x + displacements.at(x, y, channel + edges_),
                                from.position.y + displacements.at(x, y, channel)}};
    for (int refinement = 0; refinement < 2; ++refinement) {
      const auto [column, row] = cellOf(point.position);
      point = pointAt(column, row, target);
    }
    return point;
  }

  std::vector<Keypoint> grow(const Root& root) const {
    std::vector<Keypoint> points(heat_.channels);
    std::vector<bool> known(points.size());
    points[root.keypoint] = root.point;
    known[root.keypoint] = true;
    const auto step = [&](int from, int to, const Planes& displacements, int channel) {
      if (!known[from] || known[to]) return;
      points[to] = follow(points[from], displacements, channel, to);
      known[to] = true;
    };
    for (int edge = edges_ - 1; edge >= 0; --edge)
      step(tree_[edge].to, tree_[edge].from, backward_, firstBackward_ + edge);
    for (int edge = 0; edge < edges_; ++edge)
      step(tree_[edge].from, tree_[edge].to, forward_, edge);
    return points;
  }

  const Decoding& run_;
  int edges_;
  Planes heat_;
  Planes offsets_;
  Planes forward_;
  Planes backward_;
  int firstBackward_;
  std::span<const Link> tree_;
  Point stride_;
};

}  // namespace

FamilyMatch matchHrNet(const Evidence& evidence) {
  if (!matches(evidence.outputs, {{1, kAny, kAny, kAny}})) return {};
  const std::optional<Planes> heat = Planes::like(evidence.outputs[0], evidence.input);
  if (!heat || heat->channels > kMaxKeypoints) return {};
  const bool usual = heat->channels == 17 && heat->strideOn(evidence.input) == Point{4, 4};
  if (!usual && !evidence.hints.named) return {};
  return poseMatch(FamilyMatch::likelyIf(usual), "person", heat->channels,
                   std::bind_front(decodePeaks, *heat, 0, usualSkeleton(heat->channels)));
}

FamilyMatch matchMoveNetHeat(const Evidence& evidence) {
  constexpr int kPoints = 13;
  const auto [width, height] = evidence.input;
  if (!matches(evidence.outputs, {{1, height / 4, width / 4, kPoints}})) return {};
  const std::optional<Planes> heat = Planes::of(evidence.outputs[0], Layout::Nhwc);
  const auto [least, greatest] = evidence.range(0);
  if (!heat || (!evidence.hints.named && (least < 0 || greatest > 1))) return {};
  return poseMatch(FamilyMatch::Level::Likely, "person", kPoints,
                   std::bind_front(decodePeaks, *heat, 0.5F, kShortBody));
}

FamilyMatch matchPoseNet(const Evidence& evidence) {
  const std::size_t count = evidence.outputs.size();
  if (count < 3 || count > 5) return {};
  for (const Layout layout : {Layout::Nhwc, Layout::Nchw}) {
    std::vector<Planes> maps;
    for (const Tensor& output : evidence.outputs.first(std::min<std::size_t>(count, 4))) {
      const std::optional<Planes> planes = Planes::of(output, layout);
      if (planes && (maps.empty() || planes->size == maps[0].size)) maps.push_back(*planes);
    }
    if (maps.size() != std::min<std::size_t>(count, 4)) continue;
    const int keypoints = maps[0].channels;
    const int edges = keypoints - 1;
    const bool fits = edges > 0 && keypoints <= kMaxKeypoints &&
                      maps[1].channels == 2 * keypoints &&
                      maps[2].channels == (count == 3 ? 4 : 2) * edges &&
                      maps.back().channels == maps[2].channels &&
                      std::min(maps[0].size.width, maps[0].size.height) > 1;
    if (!fits) continue;
    return poseMatch(
        FamilyMatch::Level::Likely, "person", keypoints,
        [form = PoseNetForm{maps, edges}](const Decoding& run) { PoseNet(form, run).decode(); });
  }
  return {};
}

}  // namespace vidette

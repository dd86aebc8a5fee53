#include "decoders/families/faces.hpp"

#include <array>
#include <numbers>
#include <numeric>

#include "decoders/common/activations.hpp"
#include "decoders/common/shapes.hpp"
#include "decoders/common/skeletons.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

void decodeQfr(bool logits, const Decoding& run) {
  const DecoderSpec& spec = run.spec;
  const auto unitVector = [&](std::size_t output) {
    const std::span<const float> values = run.values(output);
    std::vector<float> vector(values.begin(), values.end());
    normalize(vector);
    return vector;
  };
  run.scene.embedding = unitVector(0);
  const Gallery::Match match = spec.faces.nearest(run.scene.embedding);
  constexpr std::uint32_t kRed = 0xFF0000FF;
  Classification who{spec.stage, "UNKNOWN", -1, match.similarity, kRed};
  const bool known = match.index >= 0 && match.similarity >= spec.confidence;
  if (known)
    who = {spec.stage, spec.faces.identities[match.index].name, match.index, match.similarity,
           spec.labels.colorOf(match.index)};

  std::size_t output = 2;
  for (const char* name : {"eyes_open", "glasses", "mask", "sunglasses"}) {
    const std::span<const float> pair = run.values(output++);
    who.extra[name] = (logits ? sigmoid(pair[1] - pair[0]) : pair[1]) >= 0.5F;
  }
  const std::vector<float> liveness = unitVector(1);
  if (known && !std::get<bool>(who.extra["mask"]) &&
      liveness.size() == spec.faces.identities[match.index].liveness.size()) {
    const float cosine =
        std::inner_product(liveness.begin(), liveness.end(),
                           spec.faces.identities[match.index].liveness.begin(), 0.0F);
    who.extra["liveness_distance"] = double{std::sqrt(2 * std::max(1 - cosine, 0.0F))};
  }
  run.scene.classifications.push_back(std::move(who));
}

FamilyMatch matchIdentity(const Evidence& evidence, bool logits) {
  if (!matches(evidence.outputs, {{1, 512}, {1, 32}, {1, 2}, {1, 2}, {1, 2}, {1, 2}})) return {};
  return {FamilyMatch::likelyIf(logits ==
                                (evidence.range(2).first < 0 || evidence.range(2).second > 1)),
          0, std::bind_front(decodeQfr, logits), Labels{}};
}

constexpr std::int64_t kFaceFields = 265;
/// The vertices of the mesh that are reported.
constexpr auto kVertices = std::to_array<std::size_t>(
    {662,  659,  750,  583,  561,  966,  708,  557,  880,  2275, 2284, 2314, 2181, 2227,
     2325, 2322, 2175, 1867, 1869, 1848, 1846, 219,  226,  201,  195,  197,  150,  281,
     1935, 2003, 331,  290,  366,  2532, 2489, 3189, 2517, 0,    932,  911,  1229, 926,
     2073, 398,  443,  2119, 393,  2080, 2130, 498,  540,  2161, 0});

void turn(float& a, float& b, float angle) {
  const float first = a * std::cos(angle) - b * std::sin(angle);
  b = a * std::sin(angle) + b * std::cos(angle);
  a = first;
}

void decodeMorphableFace(const Decoding& run) {
  constexpr std::size_t kShapes = FaceBasis::kShapes;
  constexpr std::size_t kExpressions = FaceBasis::kExpressions;
  constexpr float kQuarterTurn = std::numbers::pi_v<float> / 2;
  const FaceBasis& basis = run.spec.faceBasis;
  if (basis.mean.empty())
    fail("the settings do not give the databases mean-face, shape-basis and blend-shape");
  const std::span<const float> values = run.values(run.outputs.size() - 1);
  const float* pose = &values[kShapes + kExpressions];
  const float pitch = pose[0] * kQuarterTurn;
  const float yaw = pose[1] * kQuarterTurn;
  const float roll = pose[2] * kQuarterTurn;
  const float zoom = (150 * pose[5] + 450) / 500;

  std::vector<Keypoint> points;
  for (const std::size_t vertex : kVertices) {
    std::array<float, 3> p{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::size_t row = 3 * vertex + axis;
      p[axis] = basis.mean[row];
      for (std::size_t i = 0; i < kShapes; ++i)
        p[axis] += basis.shape[row * kShapes + i] * 3 * values[i];
      for (std::size_t i = 0; i < kExpressions; ++i)
        p[axis] += basis.expression[row * kExpressions + i] * (values[kShapes + i] + 1) / 2;
    }
    turn(p[0], p[1], -roll);
    turn(p[1], p[2], -pitch - 2 * kQuarterTurn);  // The mesh's y points up.
    turn(p[2], p[0], -yaw);
    points.push_back(
        {.position = {(p[0] + 60 * pose[3]) * zoom + static_cast<float>(run.input.width) / 2,
                      (p[1] + 60 * pose[4]) * zoom + static_cast<float>(run.input.height) / 2},
         .confidence = pose[6]});
  }
  if (Object* face = addPose(run, pose[6], std::move(points), {}))
    face->extra = {{"roll", double{roll}}, {"yaw", double{yaw}}, {"pitch", double{pitch}}};
}

}  // namespace

FamilyMatch matchQfr(const Evidence& evidence) {
  return matchIdentity(evidence, false);
}

FamilyMatch matchQfrLogits(const Evidence& evidence) {
  return matchIdentity(evidence, true);
}

FamilyMatch matchMorphableFace(const Evidence& evidence) {
  if (!matches(evidence.outputs, {{1, kFaceFields}}) &&
      !matches(evidence.outputs, {{1, 512}, {1, kFaceFields}}))
    return {};
  return poseMatch(FamilyMatch::Level::Possible, "face", kVertices.size(), decodeMorphableFace);
}

}  // namespace vidette

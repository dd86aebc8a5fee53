#include <cmath>

#include "decoders/common/detections.hpp"
#include "support/basics.hpp"

// Each family's layout is tested through real ONNX files, in tests/e2e/cli.

namespace vidette::test {
namespace {

Scene selected(const DecoderSpec& spec) {
  Scene scene;
  std::string doubt;
  const Decoding run{{}, {100, 100}, spec, scene, {}, doubt};
  Detections detections(run, Overlaps::Suppress);
  detections.add({0, 0, 10, 10}, 0, 0.6F);
  detections.add({3, 0, 10, 10}, 0, 0.8F);  // Covers the first, and is covered by the next.
  detections.add({6, 0, 10, 10}, 0, 0.9F);
  detections.add({6, 0, 10, 10}, 1, 0.5F);
  detections.add({50, 0, 10, 10}, 1, 0.15F);
  detections.add({70, 0, 10, 10}, 1, 0.05F);
  detections.add({NAN, 0, 10, 10}, 0, 0.9F);
  detections.add({90, 0, INFINITY, 10}, 0, 0.9F);
  detections.add({90, 0, 10, 10}, 0, NAN);
  detections.finish();
  return scene;
}

std::vector<float> scoresOf(const std::vector<Object>& objects) {
  std::vector<float> scores(objects.size());
  std::ranges::transform(objects, scores.begin(), &Object::confidence);
  return scores;
}

TEST(Detections, SuppressesGreedilyWithinEachClass) {
  const Scene scene = selected({});
  EXPECT_THAT(scoresOf(scene.objects), ElementsAre(0.9F, 0.6F, 0.5F));
  EXPECT_THAT(scoresOf(scene.candidates), ElementsAre(0.15F));
}

TEST(Detections, AppliesTheUsersChoices) {
  EXPECT_THAT(scoresOf(selected({.wanted = {false, true}, .confidence = 0.01F}).objects),
              ElementsAre(0.5F, 0.15F, 0.05F));
  EXPECT_THAT(scoresOf(selected({.nmsThreshold = 0.9F, .maxResults = 2}).objects),
              ElementsAre(0.9F, 0.8F));
}

}  // namespace
}  // namespace vidette::test

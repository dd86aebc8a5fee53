#include <cmath>
#include <random>

#include "decoders/detections.hpp"
#include "decoders/families.hpp"
#include "support/basics.hpp"

// Each family's layout is tested through real ONNX files, in tests/cli/test_models.py.

namespace vidette::test {
namespace {

Scene selected(const DecoderSpec& spec) {
  Detections detections(spec, Overlaps::Suppress);
  detections.add({0, 0, 10, 10}, 0, 0.6F);
  detections.add({3, 0, 10, 10}, 0, 0.8F);  // Covers the first, and is covered by the next.
  detections.add({6, 0, 10, 10}, 0, 0.9F);
  detections.add({6, 0, 10, 10}, 1, 0.5F);
  detections.add({50, 0, 10, 10}, 1, 0.15F);
  detections.add({70, 0, 10, 10}, 1, 0.05F);
  detections.add({NAN, 0, 10, 10}, 0, 0.9F);
  detections.add({90, 0, INFINITY, 10}, 0, 0.9F);
  detections.add({90, 0, 10, 10}, 0, NAN);
  Scene scene;
  detections.moveInto(scene);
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

struct Garbage {
  std::vector<std::vector<float>> values;
  std::vector<Tensor> tensors;

  Garbage(const std::vector<TensorInfo>& infos, std::mt19937& random) {
    constexpr std::array<float, 9> kValues{0, 0.3F, 0.9F, 1, -2, 17, 1e30F, INFINITY, NAN};
    for (const TensorInfo& info : infos) {
      std::vector<float>& own = values.emplace_back(info.elementCount());
      for (float& value : own) value = kValues[random() % kValues.size()];
      tensors.push_back({info, own.data()});
    }
  }
};

std::vector<TensorInfo> anyOutputs(std::mt19937& random) {
  constexpr std::array kExtents{0, 1, 2, 4, 5, 6, 7, 84, 85, 252};  // 84 and 252 fit a 64x64 input.
  const auto extent = [&] { return kExtents[random() % kExtents.size()]; };
  const std::int64_t rows = extent();
  const auto named = [](const char* name, const Shape& shape) {
    return TensorInfo{name, DataType::Float32, shape};
  };
  const std::int64_t fields = 3 * (5 + static_cast<std::int64_t>(random() % 3));
  switch (random() % 6) {
    case 4:
      return {named("output0", {1, extent(), 84}), named("output1", {1, rows, 16, 16})};
    case 5:
      return {named("a", {1, fields, 8, 8}), named("b", {1, 4, 4, fields}),
              named("c", {1, 3, 2, 2, fields / 3})};
    case 0:
      return {named("output", {1, rows, extent()})};
    case 1:
      return {named("output", {1 + static_cast<int>(random() % 2), extent()})};
    case 2:
      return {named("logits", {1, rows, extent()}), named("pred_boxes", {1, rows, 4})};
    default:
      return {named("labels", {1, rows}), named("boxes", {1, rows, 4}), named("scores", {1, rows})};
  }
}

TEST(Decoders, GarbageGivesSaneResultsOrAnError) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (const Family& family : families()) {
    int decoded = 0;
    for (int round = 0; round < 900; ++round) {
      const std::vector<TensorInfo> infos = anyOutputs(random);
      const Fit fit = family.fit({Garbage(infos, random).tensors, {64, 64}});
      if (fit.level == Fit::Level::No) continue;
      Scene scene;
      const auto decoder = fit.makeDecoder({});
      decoder->decode(Garbage(infos, random).tensors, {64, 64}, scene);
      errorOf(
          [&] { decoder->decode(Garbage(anyOutputs(random), random).tensors, {64, 64}, scene); });
      ++decoded;
      for (const Object& object : scene.objects) {
        ASSERT_TRUE(object.confidence <= 1 && object.classId >= 0 &&
                    std::isfinite(object.box.area()));
      }
    }
    // That one row accepts only boxes that look like fractions.
    EXPECT_TRUE(decoded > 0 || family.outputs == "[1,Q,4+C]") << family.name;
  }
}

}  // namespace
}  // namespace vidette::test

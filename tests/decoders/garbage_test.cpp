// No decoder may crash, read out of bounds or give nonsense for any shape that it accepts.

#include <cmath>
#include <random>

#include "core/mapping.hpp"
#include "core/objects.hpp"
#include "decoders/families/families.hpp"
#include "draw/overlay.hpp"
#include "support/basics.hpp"

namespace vidette::test {
namespace {

constexpr Size kInput{64, 64};

struct Form {
  std::vector<Shape> shapes;
  std::vector<std::string> names{};
};

std::vector<Form> forms() {
  std::vector<Form> all(1);
  for (const auto& [name, fields] :
       {std::pair("cls_", 1), {"obj_", 1}, {"bbox_", 4}, {"kps_", 10}}) {
    for (const int stride : {8, 16, 32}) {
      all[0].names.push_back(name + std::to_string(stride));
      all[0].shapes.push_back({1, std::int64_t{64} / stride * (64 / stride), fields});
    }
  }
  all.push_back({{{1, 9, 4}, {1, 9}, {1, 9}}, {"boxes", "scores", "labels"}});
  // 84 is the count of cells of the usual three grids, and 224 and 184 of MediaPipe's anchors.
  for (const std::string_view text : split(
           "1,7,84|1,84,7|1,252,7|1,56,84|1,9,6|1,9,7|1,9,57|9,7|1,9,84 1,3,16,16|1,9,9 1,16,16,3|"
           "1,4,84 1,3,84|1,9,4 1,9,3|1,9,4 1,9 1,9 1|1,9,4 1,9 1,9,3 1,9 1,16,16,3|"
           "1,21,8,8 1,4,4,21 1,3,2,2,7|1,2,2,35|1,60,7|1,224,16 1,224,1|1,224,18 1,224,1|"
           "1,224,12 1,224,1|1,184,12 1,184,1|1,8,8,1 1,8,8,10 1,8,8,4|"
           "1,8,8,3 1,8,8,12 1,8,8,34 1,8,8,17|1,1,64,64|1,32,32,2|1,17,16,16|1,128,128,1|"
           "1,8,8,1 1,8,8,5|1,5,5,17 1,5,5,34 1,5,5,64|1,1,17,3|1,6,56|1,63 1,1 1,1 1,63|1 1,25,4|"
           "1,195 1,1 1,16,16,1 1,4,4,39 1,117|1,265|1,512 1,32 1,2 1,2 1,2 1,2|1,2|1,521|1,9,37|"
           "9,1,97|1,9,3 1,9,4|1,1|68,18|1,1,1,1404 1,1,1,1|1,16,16,13|"
           // The heads that are data. Priors for four strides have 235 anchors.
           "168,4 168,2 168,10|168,4 168,2 168,8|235,4 235,2 235,10|1,235,2 1,235,4|"
           "235,14 235,2 235,1|1,21,8,8 1,21,4,4 1,21,2,2|20,17|1,7,4,4|"
           "128,1 32,1 8,1 128,4 32,4 8,4 128,10 32,10 8,10|128,1 32,1 8,1 128,4 32,4 8,4|"
           "1,80,8,8 1,80,4,4 1,80,2,2|1,116,84|1,64,84 1,3,84|1,64,84 1,3,84 1,1,84|"
           "1,84,3 1,84,32|1,84,35|1,85,35|1,85,3 1,85,32|1,8,8,1 1,8,8,1 1,8,8,10 1,8,8,4|"
           "1,84,4 1,84,1 1,84,1|1,252,16|1,1,9,7|9,5 9",
           '|')) {
    Form& form = all.emplace_back();
    for (const std::string_view shape : split(text, ' ')) {
      form.shapes.emplace_back();
      for (const std::string_view extent : split(shape, ','))
        form.shapes.back().push_back(std::stoi(std::string(extent)));
    }
  }
  return all;
}

class Garbage {
 public:
  /// Some extents are changed, one way for all the tensors or for one alone.
  Garbage(Form form, bool mutate, std::mt19937& random) {
    for (int change = 0; mutate && change < 1 + random() % 2; ++change) {
      constexpr std::array kExtents{0, 1, 2, 3, 4, 5, 6, 17};
      Shape& shape = form.shapes[random() % form.shapes.size()];
      std::int64_t& extent = shape[random() % shape.size()];
      const std::int64_t old = std::exchange(extent, kExtents[random() % kExtents.size()]);
      const std::int64_t chosen = extent;
      if (old == 1 || random() % 2 == 0) continue;
      for (Shape& other : form.shapes) std::ranges::replace(other, old, chosen);
    }
    form.names.resize(form.shapes.size());
    for (std::size_t i = 0; i < form.shapes.size(); ++i)
      tensors.push_back({{form.names[i], DataType::Float32, form.shapes[i]}});
    refill(random);
  }

  void refill(std::mt19937& random) {
    constexpr std::array<float, 14> kValues{0,  0.3F, 0.9F,  1,      0.5F,     -2,        17,
                                            40, 3e9F, 1e30F, -3e38F, INFINITY, -INFINITY, NAN};
    // The tame ones alone let results get further.
    const std::size_t kinds = std::array<std::size_t, 4>{5, 8, 14, 14}[random() % 4];
    values_.clear();
    for (Tensor& tensor : tensors) {
      std::vector<float>& own = values_.emplace_back(tensor.info.elementCount());
      for (float& value : own) value = kValues[random() % kinds];
      tensor.data = own.data();
    }
  }

  std::vector<Tensor> tensors;

 private:
  std::vector<std::vector<float>> values_;
};

void expectSane(Scene scene, Overlay& overlay) {
  const auto isFraction = [](float value) { return value >= 0 && value <= 1; };
  forEachObject(scene.objects, [&](const Object& object) {
    EXPECT_TRUE(isFraction(object.confidence) && object.classId >= 0 &&
                std::isfinite(object.box.area() + object.angle));
    for (const Keypoint& point : object.keypoints)
      EXPECT_TRUE(isFraction(point.confidence) && std::isfinite(point.position.x) &&
                  std::isfinite(point.position.y));
    for (const Link& link : object.links)
      EXPECT_LT(std::max(link.from, link.to), object.keypoints.size());
  });
  for (const Classification& found : scene.classifications)
    EXPECT_TRUE(isFraction(found.confidence));
  EXPECT_TRUE(isFraction(scene.textConfidence));

  // What follows a decoder must bear its results too.
  mapScene(scene, Mapping::rotation(0.3, {9, 9}), {32, 24});
  scene.objects.resize(std::min<std::size_t>(scene.objects.size(), 3));
  scene.tensors.clear();
  EXPECT_FALSE(toJson(scene, {.bulk = scene.depth.cells.empty()}).empty());
  RgbPicture picture(scene.size);
  overlay.draw(scene, picture.view(), {.labels = false});
}

DecoderSpec demandingSpec() {
  constexpr std::size_t kRows = 3 * FaceBasis::kLeastVertices;
  DecoderSpec spec{.labels = Labels::listed("a,b,c,|"), .pattern = TextPattern("[ab]{2}c?")};
  spec.faces.identities.push_back(
      {"known", {std::vector<float>(512, 0.044F)}, std::vector<float>(32, 0.17F)});
  spec.faceBasis = {std::vector<float>(kRows), std::vector<float>(kRows * FaceBasis::kShapes),
                    std::vector<float>(kRows * FaceBasis::kExpressions)};
  spec.prompts = {{0.6F, 0.8F}, {}, {1, 0}};
  return spec;
}

TEST(Decoders, GarbageGivesSaneResultsOrAnError) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const DecoderSpec spec = demandingSpec();
  Overlay overlay;
  std::vector<decltype(Family::match)> tried;
  std::vector<Garbage> samples;
  for (const Form& form : forms()) {
    for (int round = 0; round < 16; ++round) samples.emplace_back(form, round > 5, random);
  }
  for (const Family& family : families()) {
    if (family.name == "custom" || (family.match && std::ranges::count(tried, family.match) > 0))
      continue;
    tried.push_back(family.match);
    SCOPED_TRACE(std::string(family.name) + " " + std::string(family.outputs));
    int decoded = 0;
    for (std::size_t turn = 0; Garbage& sample : samples) {
      const Evidence evidence{
          sample.tensors, kInput, {.states = turn++ % 3, .named = random() % 4 > 0}};
      const FamilyMatch match = family.explain(evidence);
      if (match.level == FamilyMatch::Level::No) continue;
      const auto decoder =
          DecoderMaker(std::bind_front(&Family::explain, &family), match, evidence)(spec);
      sample.refill(random);
      for (const Garbage* outputs : {&sample, &samples[random() % samples.size()]}) {
        Scene scene;
        errorOf([&] {
          decoder->decode(outputs->tensors, {kInput}, scene);
          ++decoded;
        });
        expectSane(std::move(scene), overlay);
      }
    }
    EXPECT_GT(decoded, 0);
  }
}

}  // namespace
}  // namespace vidette::test

#include "core/labels.hpp"
#include "core/mapping.hpp"
#include "core/tensor.hpp"
#include "core/timeline.hpp"
#include "support/basics.hpp"

namespace vidette::test {
namespace {

TEST(Mapping, MakesEveryOrientationUpright) {
  // A 30x10 box at 10,20 in a 100x60 picture, worked out by hand.
  for (const auto& [orientation, expected] :
       std::vector<std::pair<Orientation, Box>>{{Orientation::Upright, {10, 20, 30, 10}},
                                                {Orientation::Rotate90, {30, 10, 10, 30}},
                                                {Orientation::Rotate180, {60, 30, 30, 10}},
                                                {Orientation::Rotate270, {20, 60, 10, 30}},
                                                {Orientation::FlipHorizontal, {60, 20, 30, 10}},
                                                {Orientation::FlipVertical, {10, 30, 30, 10}},
                                                {Orientation::Transpose, {20, 10, 10, 30}},
                                                {Orientation::Transverse, {30, 60, 10, 30}}}) {
    const Scene scene = upright(
        {.size = {100, 60}, .orientation = orientation, .objects = {{.box = {10, 20, 30, 10}}}});
    EXPECT_THAT(scene.objects.at(0).box, near(expected));
    EXPECT_EQ(scene.size, (expected.width == 30 ? Size{100, 60} : Size{60, 100}));
    EXPECT_EQ(upright(scene), scene);
  }
}

TEST(Mapping, MovesKeypointsChildrenAndTurnedBoxesWithTheirObject) {
  Scene scene{.objects = {{.box = {10, 10, 20, 20},
                           .keypoints = {{.position = {15, 12}}},
                           .objects = {{.box = {12, 12, 8, 4}, .angle = 0.5F}}}}};
  mapScene(scene, Mapping{.xx = -2, .x0 = 100, .yy = 2}, {100, 100});
  const Object& object = scene.objects.at(0);
  EXPECT_THAT(object.box, near({40, 20, 40, 40}));
  EXPECT_EQ(object.keypoints.at(0).position, (Point{70, 24}));
  EXPECT_THAT(object.objects.at(0).box, near({60, 24, 16, 8}));
  EXPECT_NEAR(std::tan(object.objects.at(0).angle), std::tan(-0.5), 1e-5);
}

TEST(Mapping, ClipsEdgeBoxesAndRemovesOnlyThoseOutside) {
  Scene scene{.objects = {{.box = {-0.5F, 90, 10, 10.5F}},
                          {.box = {100, 0, 5, 5}},
                          {.box = {NAN, 0, 5, 5}}}};
  mapScene(scene, {}, {100, 100});
  ASSERT_EQ(scene.objects.size(), 1);
  EXPECT_THAT(scene.objects[0].box, near({0, 90, 9.5F, 10}));
}

TEST(Record, HasTheDocumentedForm) {
  const Scene scene{.source = "a\"\n\xFF.mp4",
                    .sequence = 60,
                    .ptsNs = 2'000'000'000,
                    .size = {576, 768},
                    .orientation = Orientation::Transpose,
                    .inferred = true,
                    .objects = {{.id = 0,
                                 .stage = "yolox",
                                 .label = "人",
                                 .classId = 0,
                                 .confidence = 0.87F,
                                 .box = {20, 10.5F, 75, 31.2F},
                                 .trackingId = 4,
                                 .predicted = true}},
                    .candidates = {{.label = "hidden", .box = {0, 0, 1, 1}}}};
  EXPECT_EQ(
      toJson(scene),
      R"({"schema":1,"source":"a\"\n�.mp4","generation":0,"sequence":60,"pts_ns":2000000000,)"
      R"("width":768,"height":576,"inferred":true,"background":false,"objects":[{"id":0,)"
      R"("stage":"yolox","label":"人","class_id":0,"confidence":0.87,"x":10.5,"y":20.0,)"
      R"("width":31.2,"height":75.0,"tracking_id":4,"predicted":true}],"classifications":[],"tensors":[]})");
}

std::vector<std::int64_t> timesFor(const std::vector<std::optional<std::int64_t>>& milliseconds,
                                   int& jumps) {
  Timeline timeline;
  std::vector<std::int64_t> times;
  for (const auto& pts : milliseconds) {
    const Timeline::Tick tick =
        timeline.advance(pts ? std::optional(*pts * 1'000'000) : std::nullopt);
    times.push_back(tick.timeNs / 1'000'000);
    jumps += tick.jumped ? 1 : 0;
  }
  return times;
}

TEST(Timeline, StrayTimestampsCostNoOffset) {
  int jumps = 0;
  EXPECT_THAT(timesFor({0, 40, 40, 120, 80, 200, std::nullopt, 280, 1000}, jumps),
              ElementsAre(0, 40, 50, 120, 130, 200, 240, 280, 1000));
  EXPECT_EQ(jumps, 0);
}

TEST(Timeline, AnHourEitherWayIsOneDiscontinuity) {
  int jumps = 0;
  EXPECT_THAT(timesFor({0, 40, 3'600'000, 3'600'040}, jumps),
              ElementsAre(0, 40, 3'600'000, 3'600'040));
  EXPECT_EQ(jumps, 1);
  EXPECT_THAT(timesFor({3'600'000, 3'600'040, 0, 40, 100}, jumps),
              ElementsAre(3'600'000, 3'600'040, 3'600'080, 3'600'120, 3'600'180));
  EXPECT_EQ(jumps, 2);
}

TEST(Tensor, GivesRealValuesOfQuantisedAndHalfTypes) {
  std::vector<float> scratch;
  std::array<std::int8_t, 3> bytes{-128, 0, 127};
  EXPECT_THAT(realValues({{"", DataType::Int8, {3}, {0.5F, -128}}, bytes.data()}, scratch),
              ElementsAre(0, 64, 127.5));
  std::array<std::uint16_t, 2> halves{0x3C00, 0xC100};
  EXPECT_THAT(realValues({{"", DataType::Float16, {2}}, halves.data()}, scratch),
              ElementsAre(1, -2.5));
  fillWith({{"", DataType::Int8, {3}, {0.5F, 0}}, bytes.data()}, std::array{1000.0F, -3.0F});
  EXPECT_THAT(bytes, ElementsAre(127, -6, 127));
}

TEST(Labels, CocoNamesHaveTheirPublishedIds) {
  EXPECT_EQ(Labels::coco().names.size(), 80);
  const Labels byId = Labels::cocoById();
  EXPECT_THAT((std::array{byId.nameOf(1), byId.nameOf(13), byId.nameOf(67), byId.nameOf(90)}),
              ElementsAre("person", "stop sign", "dining table", "toothbrush"));
}

}  // namespace
}  // namespace vidette::test

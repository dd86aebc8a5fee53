#include "draw/overlay.hpp"

#include "support/basics.hpp"

namespace vidette::test {
namespace {

constexpr std::uint32_t kRed = 0xFF0000FF;

RgbPicture drawn(const Scene& scene, OverlayStyle style = {}) {
  RgbPicture picture(scene.size);
  ImageView view = picture.view();
  view.orientation = scene.orientation;
  Overlay().draw(scene, view, style);
  return picture;
}

TEST(Overlay, ABoxCoversExactlyItsOwnEdgePixels) {
  RgbPicture expected({64, 48});
  expected.paint({10, 20, 30, 15}, {255, 0, 0});
  expected.paint({12, 22, 26, 11}, {0, 0, 0});
  EXPECT_EQ(drawn({.size = {64, 48}, .objects = {{.box = {10.2F, 19.8F, 30, 15}, .color = kRed}}},
                  {.labels = false})
                .bytes,
            expected.bytes);
}

TEST(Overlay, DrawsOnYuvInThePicturesColourSpace) {
  std::vector<std::uint8_t> luma(std::size_t{16} * 16);
  std::vector<std::uint8_t> chroma(std::size_t{16} * 8);
  const ImageView nv12{
      .size = {16, 16},
      .color = {ColorModel::Yuv, false, 0.2126F, 0.0722F},
      .components = {
          {{luma.data(), 16}, {chroma.data(), 16, {2, 1, 1}}, {&chroma[1], 16, {2, 1, 1}}}}};
  Overlay().draw({.size = {16, 16}, .objects = {{.box = {0, 0, 16, 16}, .color = kRed}}}, nv12,
                 {.labels = false});
  EXPECT_THAT((std::array{luma[0], chroma[0], chroma[1]}),
              ElementsAre(63, 102, 240));  // BT.709's red.
  EXPECT_EQ(luma[8 * 16 + 8], 0);
}

TEST(Overlay, LabelsReadUprightOnAPictureStoredOnItsSide) {
  const Scene stored{.size = {100, 160},
                     .orientation = Orientation::Rotate90,
                     .objects = {{.label = "Fj", .confidence = 0.5F, .box = {40, 70, 30, 60}}}};
  RgbPicture sideways = drawn(stored);
  RgbPicture straight = drawn(upright(stored));
  for (int y = 0; y < 100; ++y) {
    for (int x = 0; x < 160; ++x) {
      ASSERT_EQ(*straight.view().components[1].at(x, y),
                *sideways.view().components[1].at(y, 159 - x));
    }
  }
}

TEST(Overlay, ClipsWhateverItIsGiven) {
  const RgbPicture picture =
      drawn({.size = {7, 5},
             .objects = {{.label = std::string(100000, 'W'), .box = {-1e9F, -3, 2e9F, 1e20F}},
                         {.label = "\xFF\n", .box = {NAN, 2, 3, 4}, .angle = 1},
                         {.box = {5, 3, 9, 9}, .keypoints = {{.position = {1e12F, -4}}}}},
             .classifications = {{.label = "park"}}});
  EXPECT_GT(std::ranges::max(picture.bytes), 0);
}

TEST(Overlay, ATracksColourIsSteadyAndItsOwn) {
  EXPECT_EQ(colorOf({.classId = 1, .trackingId = 7}), colorOf({.classId = 2, .trackingId = 7}));
  EXPECT_NE(colorOf({.trackingId = 7}), colorOf({.trackingId = 8}));
}

TEST(Typesetter, ShapesOtherScripts) {
  Typesetter typesetter;
  const auto render = [&](const char* text) { return typesetter.render(text, 20); };
  // A missing glyph would be a box of hex digits, which differs between these look-alikes.
  EXPECT_EQ(render("Α")->values, render("A")->values);
  EXPECT_EQ(render("о")->values, render("o")->values);
  // Arabic letters join, and so take less room than they do apart.
  EXPECT_LT(render("ببب")->size.width, 3 * render("ب")->size.width - 10);
  EXPECT_EQ(render("A"), render("A"));
}

}  // namespace
}  // namespace vidette::test

#include <hwy/targets.h>
#include <rapidcheck.h>

#include <cmath>
#include <random>

#include "preprocess/preprocessor.hpp"
#include "preprocess/reference.hpp"
#include "support/basics.hpp"

namespace vidette::test {
namespace {

int between(int least, int most) {
  return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

template <typename T>
T oneOf(const std::vector<T>& values) {
  return values[between(0, static_cast<int>(values.size()) - 1)];
}

struct Format {
  ColorModel model;
  std::array<Sampling, 3> sampling;
};

/// Noise in planes of exactly their size, so that the sanitizer sees a read past any of them.
struct NoisePicture {
  std::array<std::vector<std::uint8_t>, 3> planes;
  ImageView view;

  NoisePicture() {
    const bool cosited = between(0, 1) == 1;
    const Format format = oneOf<Format>({
        {ColorModel::Yuv, {{{1}, {1, 1, 1, cosited}, {1, 1, 1, cosited}}}},  // I420
        {ColorModel::Yuv,
         {{{1}, {2, 1, 1, cosited, cosited}, {2, 1, 1, cosited, cosited}}}},  // NV12
        {ColorModel::Yuv, {{{2}, {4, 1, 0}, {4, 1, 0}}}},                     // YUY2
        {ColorModel::Rgb, {{{3}, {3}, {3}}}},
        {ColorModel::Rgb, {{{4}, {4}, {4}}}},
        {ColorModel::Gray, {{{1}, {1}, {1}}}},
    });
    view.size = {between(1, oneOf<int>({5, 40, 700})), between(1, oneOf<int>({5, 90}))};
    view.color = between(0, 1) == 1 ? ColorSpace{format.model, true}
                                    : ColorSpace{format.model, false, 0.2126F, 0.0722F};
    view.orientation = static_cast<Orientation>(between(0, 7));
    view.pixelAspect = oneOf<double>({1, 1, 4.0 / 3, 0.5});
    std::mt19937 random(between(0, 1000));
    for (std::size_t i = 0; i < view.componentCount(); ++i) {
      const Sampling& sampling = format.sampling[i];
      const int rowBytes = ((view.size.width - 1) >> sampling.shiftX) * sampling.step + 1;
      const int stride = rowBytes + between(0, 9);
      planes[i].resize(((view.size.height - 1) >> sampling.shiftY) * stride + rowBytes);
      for (std::uint8_t& byte : planes[i]) byte = static_cast<std::uint8_t>(random());
      view.components[i] = {planes[i].data(), stride, sampling};
    }
  }
};

PreprocessSpec anySpec() {
  PreprocessSpec spec{.size = {between(1, 70), between(1, 70)},
                      .resize = static_cast<Resize>(between(0, 6)),
                      .layout = static_cast<Layout>(between(0, 1)),
                      .order = static_cast<ChannelOrder>(between(0, 2)),
                      .normalization = oneOf<Normalization>({kBytes, kZeroToOne, kImageNet}),
                      .padding = static_cast<float>(between(0, 255)),
                      .type = oneOf<DataType>(
                          {DataType::Float32, DataType::Float16, DataType::Uint8, DataType::Int8})};
  spec.filter = oneOf<Filter>(
      {Filter::Bilinear, Filter::Bilinear, Filter::SmoothBilinear, Filter::SmoothBicubic});
  if (spec.order == ChannelOrder::Gray) spec.filter = Filter::Bilinear;
  spec.cropFraction = oneOf<float>({1, 0.875F});
  if (sizeOf(spec.type) == 1) {
    const float step = 1.2F * (spec.normalization(1, 0) - spec.normalization(0, 0));
    spec.quantization = {step, std::round(-spec.normalization(-20, 0) / step) -
                                   (spec.type == DataType::Int8 ? 128.0F : 0)};
  }
  return spec;
}

std::vector<float> preprocess(const PreprocessSpec& spec, const ImageView& image,
                              const Placement& placement) {
  const TensorInfo info{"", spec.type,
                        pictureShape(spec.layout, 1, placement.input, spec.channels()),
                        spec.quantization};
  std::vector<std::byte> bytes(info.byteCount(), std::byte{0x7E});
  Preprocessor preprocessor(spec);
  preprocessor.writePadding(placement, bytes.data());
  preprocessor.writeContent(image, placement, bytes.data());
  std::vector<float> scratch;
  const auto values = realValues({info, bytes.data()}, scratch);
  return {values.begin(), values.end()};
}

void agreesWithReference() {
  const NoisePicture picture;
  const Size size = picture.view.size;
  PreprocessSpec spec = anySpec();
  const Rect crop{between(0, size.width - 1), between(0, size.height - 1), between(1, size.width),
                  between(1, size.height)};
  Placement placement = place(spec, picture.view, between(0, 1) == 1 ? crop : Rect::of(size));
  if (between(0, 4) == 0) {
    const Box box =
        boxAround(crop.box().center(), crop.box().width + 0.137F, crop.box().height + 0.271F);
    placement =
        placeTurned(spec, picture.view, box, 0.01F + 0.7F * static_cast<float>(between(-4, 4)));
    spec.filter = Filter::Bilinear;
  }
  const std::vector<float> found = preprocess(spec, picture.view, placement);
  const std::vector<float> expected = referencePreprocess(spec, picture.view, placement);

  const float levels = sizeOf(spec.type) == 1           ? 0.7F
                       : spec.type == DataType::Float16 ? 0.2F
                                                        : 0.08F;
  const float rounding = picture.view.color.model == ColorModel::Rgb ? 1.3F : 0;
  const float tolerance =
      (levels + rounding) * (spec.normalization(1, 1) - spec.normalization(0, 1));
  int wrong = 0;
  for (std::size_t i = 0; i < expected.size(); ++i)
    wrong += std::abs(found[i] - expected[i]) <= tolerance ? 0 : 1;
  // Rounding may put a pixel or two of a turned crop on the other side of the picture's edge.
  RC_ASSERT(wrong <= (placement.turned ? 6 : 0));
}

TEST(Kernel, AgreesWithTheReferenceOnEveryInstructionSet) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_TRUE(rc::check(hwy::TargetName(target), agreesWithReference));
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Kernel, InterpolatesBetweenPixelCentres) {
  RgbPicture picture({2, 1});
  picture.paint({1, 0, 1, 1}, {200, 100, 40});
  const PreprocessSpec spec{.size = {4, 1}, .order = ChannelOrder::Bgr};
  EXPECT_THAT(preprocess(spec, picture.view(), place(spec, picture.view(), {0, 0, 2, 1})),
              ElementsAre(0, 10, 30, 40, 0, 25, 75, 100, 0, 50, 150, 200));
}

TEST(Kernel, AOnePixelCropFillsTheTensorWithThatPixel) {
  RgbPicture picture({9, 9});
  picture.paint({4, 5, 1, 1}, {7, 7, 7});
  const PreprocessSpec spec{.size = {32, 32}, .resize = Resize::Letterbox};
  const Placement placement = place(spec, picture.view(), {4, 5, 1, 1});
  EXPECT_THAT(preprocess(spec, picture.view(), placement), testing::Each(7));
  EXPECT_THAT(placement.toTensor.inverse()(Box{0, 0, 32, 32}), near({4, 5, 1, 1}));
}

Rect contentFor(const PreprocessSpec& spec, const ImageView& image) {
  return place(spec, image, Rect::of(image.size)).content;
}

TEST(Placement, FollowsEachFamilysRounding) {
  const ImageView odd{.size = {1000, 483}};
  EXPECT_EQ(contentFor({.size = {640, 640}, .resize = Resize::Letterbox}, odd),
            (Rect{0, 165, 640, 309}));
  EXPECT_EQ(contentFor({.size = {416, 416}, .resize = Resize::LetterboxTopLeft}, odd),
            (Rect{0, 0, 416, 200}));
  EXPECT_EQ(contentFor({.edges = {800, 1333}}, {.size = {640, 480}}), (Rect{0, 0, 1066, 800}));
}

TEST(Placement, ACentreCropKeepsTheMiddle) {
  const Placement placement = place({.size = {100, 100}, .resize = Resize::CenterCrop},
                                    {.size = {400, 200}}, {0, 0, 400, 200});
  EXPECT_THAT(placement.toTensor.inverse()(Box{0, 0, 100, 100}), near({100, 0, 200, 200}));
}

TEST(Placement, ShowsTheModelSquareUprightPixels) {
  const PreprocessSpec spec{.size = {640, 640}, .resize = Resize::Letterbox};
  EXPECT_EQ(contentFor(spec, {.size = {1440, 1080}, .pixelAspect = 4.0 / 3}),
            (Rect{0, 140, 640, 360}));
  EXPECT_EQ(contentFor(spec, {.size = {1920, 1080}, .orientation = Orientation::Rotate90}),
            (Rect{140, 0, 360, 640}));
}

TEST(Placement, RefusesARegionOutsideThePicture) {
  EXPECT_THAT(errorOf([] { place({.size = {8, 8}}, {.size = {10, 10}}, {10, 0, 5, 5}); }),
              HasSubstr("outside"));
}

}  // namespace
}  // namespace vidette::test

#include "preprocess/rgb_copy.hpp"

#include "core/jpeg.hpp"
#include "core/mapping.hpp"
#include "preprocess/preprocessor.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

void readRgbAt(Size size, const ImageView& image, const Rect& stored, void* target) {
  PreprocessSpec spec{.size = size, .layout = Layout::Nhwc, .type = DataType::Uint8};
  spec.resize = Resize::Stretch;
  if (size != uprightSize(stored.size(), image.orientation)) spec.filter = Filter::SmoothBilinear;
  Preprocessor(spec).writeContent(image, place(spec, image, stored), target);
}

Image blankImage(Size size) {
  return {size, std::vector<std::uint8_t>(std::size_t{3} * size.width * size.height)};
}

}  // namespace

void readRgb(const ImageView& image, const Rect& stored, void* target) {
  readRgbAt(uprightSize(stored.size(), image.orientation), image, stored, target);
}

Image cropOf(const ImageView& image, const Rect& upright) {
  Image crop = blankImage(upright.size());
  readRgb(image,
          rounded(Mapping::toUpright(image.orientation, image.size).inverse()(upright.box())),
          crop.rgb.data());
  return crop;
}

ImageView viewOf(const Picture& picture) {
  using Format = Picture::Format;
  const auto [width, height] = picture.size;
  if (picture.pixels == nullptr || std::min(width, height) < 1 ||
      std::max(width, height) > kMaxPictureSide)
    fail<UsageError>("a picture needs pixels, and sides from 1 to ", kMaxPictureSide);
  const int pixelBytes = picture.format == Format::Rgb || picture.format == Format::Bgr ? 3 : 4;
  const std::size_t rowBytes = std::size_t{1} * width * pixelBytes;
  if (picture.stride != 0 && picture.stride < rowBytes)
    fail<UsageError>("the picture's stride is ", picture.stride, ", but a row has ", rowBytes,
                     " bytes");
  ImageView image =
      ImageView::packed(const_cast<std::uint8_t*>(picture.pixels), picture.size, pixelBytes);
  for (Component& component : image.components)
    component.stride = static_cast<std::ptrdiff_t>(std::max(picture.stride, rowBytes));
  if (picture.format == Format::Bgr || picture.format == Format::Bgrx)
    std::swap(image.components[0], image.components[2]);
  return image;
}

Image shrunkTo(const Picture& picture, Size most) {
  const ImageView image = viewOf(picture);
  const auto [width, height] = image.size;
  most = {std::min(most.width, width), std::min(most.height, height)};
  Image shrunk = blankImage({std::clamp(width * most.height / height, 1, most.width),
                             std::clamp(height * most.width / width, 1, most.height)});
  readRgbAt(shrunk.size, image, Rect::of(image.size), shrunk.rgb.data());
  return shrunk;
}

std::string toJpeg(const Picture& picture, int longestSide) {
  const int side = longestSide > 0 ? longestSide : kMaxPictureSide;
  const Image shrunk = shrunkTo(picture, {side, side});
  return encodeJpeg(shrunk.rgb, shrunk.size);
}

}  // namespace vidette

#include "gst/support/picture_file.hpp"

#include "core/jpeg.hpp"
#include "core/mapping.hpp"
#include "gst/support/handles.hpp"
#include "preprocess/preprocessor.hpp"
#include "util/fail.hpp"
#include "util/partial_file.hpp"

namespace vidette {
namespace {

void readRgbAt(Size size, const ImageView& image, const Rect& stored, void* target) {
  PreprocessSpec spec{.size = size, .layout = Layout::Nhwc, .type = DataType::Uint8};
  spec.resize = Resize::Stretch;
  if (size != uprightSize(stored.size(), image.orientation)) spec.filter = Filter::SmoothBilinear;
  Preprocessor(spec).writeContent(image, place(spec, image, stored), target);
}

std::string encodePng(std::span<const std::uint8_t> rgb, Size size) {
  const BufferRef buffer(gst_buffer_new_allocate(
      nullptr, GST_ROUND_UP_4(std::size_t{3} * size.width) * size.height, nullptr));
  const std::size_t row = std::size_t{3} * size.width;
  for (int y = 0; y < size.height; ++y)
    gst_buffer_fill(buffer.get(), y * GST_ROUND_UP_4(row), &rgb[y * row], row);
  const CapsRef raw(gst_caps_from_string(
      concat("video/x-raw,format=RGB,framerate=0/1,pixel-aspect-ratio=1/1,width=", size.width,
             ",height=", size.height)
          .c_str()));
  const SampleRef picture(gst_sample_new(buffer.get(), raw.get(), nullptr, nullptr));
  const CapsRef format(gst_caps_new_empty_simple("image/png"));
  const SampleRef encoded(
      gst_video_convert_sample(picture.get(), format.get(), GST_CLOCK_TIME_NONE, nullptr));
  if (!encoded) fail("cannot encode a PNG. 'vidette doctor' says what is missing.");
  return bytesIn(gst_sample_get_buffer(encoded.get()));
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

void writePicture(std::span<const std::uint8_t> rgb, Size size, const std::string& path) {
  writeWholeFile(path, path.ends_with(".jpg") ? encodeJpeg(rgb, size) : encodePng(rgb, size));
}

std::string toJpeg(const Picture& picture, int longestSide) {
  const ImageView image = viewOf(picture);
  const int longest = std::max(image.size.width, image.size.height);
  const int wanted = longestSide > 0 ? std::min(longestSide, longest) : longest;
  Image shrunk = blankImage({std::max(image.size.width * wanted / longest, 1),
                             std::max(image.size.height * wanted / longest, 1)});
  readRgbAt(shrunk.size, image, Rect::of(image.size), shrunk.rgb.data());
  return encodeJpeg(shrunk.rgb, shrunk.size);
}

}  // namespace vidette

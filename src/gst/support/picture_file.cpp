#include "gst/support/picture_file.hpp"

#include "core/fail.hpp"
#include "core/partial_file.hpp"
#include "gst/support/handles.hpp"
#include "preprocess/preprocessor.hpp"

namespace vidette {

void readRgb(const ImageView& image, const Rect& stored, void* target) {
  PreprocessSpec spec{.size = uprightSize(stored.size(), image.orientation),
                      .layout = Layout::Nhwc,
                      .type = DataType::Uint8};
  spec.resize = Resize::Stretch;
  Preprocessor(spec).writeContent(image, place(spec, image, stored), target);
}

void writePicture(std::span<const std::uint8_t> rgb, Size size, const std::string& path) {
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
  const CapsRef format(
      gst_caps_new_empty_simple(path.ends_with(".jpg") ? "image/jpeg" : "image/png"));
  const SampleRef encoded(
      gst_video_convert_sample(picture.get(), format.get(), GST_CLOCK_TIME_NONE, nullptr));
  if (!encoded) fail("cannot encode ", path, ". 'vidette doctor' says what is missing.");
  GstBuffer* result = gst_sample_get_buffer(encoded.get());
  std::string bytes(gst_buffer_get_size(result), '\0');
  gst_buffer_extract(result, 0, bytes.data(), bytes.size());
  writeWholeFile(path, bytes);
}

}  // namespace vidette

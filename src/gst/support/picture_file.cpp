#include "gst/support/picture_file.hpp"

#include "core/jpeg.hpp"
#include "gst/support/handles.hpp"
#include "util/fail.hpp"
#include "util/partial_file.hpp"

namespace vidette {
namespace {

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

}  // namespace

void writePicture(std::span<const std::uint8_t> rgb, Size size, const std::string& path) {
  writeWholeFile(path, path.ends_with(".jpg") ? encodeJpeg(rgb, size) : encodePng(rgb, size));
}

}  // namespace vidette

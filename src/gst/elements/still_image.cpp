#include "gst/elements/still_image.hpp"

#include <gst/gst.h>

#include <string_view>

#include "core/fail.hpp"
#include "core/rect.hpp"
#include "core/text_file.hpp"

namespace vidette {

const StillFormat* stillFormatOf(const std::filesystem::path& path) {
  using namespace std::string_view_literals;
  // The parser is what reads EXIF orientation.
  static const StillFormat kJpeg{"image/jpeg", {"jpegparse", "avdec_mjpeg"}};
  static const StillFormat kPng{"image/png", {"pngdec"}};
  static const StillFormat kBmp{"image/bmp", {"avdec_bmp"}};
  static const StillFormat kTiff{"image/tiff", {"avdec_tiff"}};

  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return nullptr;
  const std::string start = readStart(path, 10);
  if (start.starts_with("\xFF\xD8\xFF")) return &kJpeg;
  if (start.starts_with("\x89PNG")) return &kPng;
  if (start.starts_with("BM") && start.ends_with("\0\0\0\0"sv)) return &kBmp;
  if (start.starts_with("II*\0"sv) || start.starts_with("MM\0*"sv)) return &kTiff;
  return nullptr;
}

void refuseHugePng(const std::filesystem::path& path) {
  constexpr std::size_t kHeaderBytes = 24;
  const std::string start = readStart(path, kHeaderBytes);
  if (start.size() < kHeaderBytes || !start.starts_with("\x89PNG")) return;
  const guint32 width = GST_READ_UINT32_BE(&start[16]);
  const guint32 height = GST_READ_UINT32_BE(&start[20]);
  if (std::max(width, height) > guint32{kMaxPictureSide})
    fail("the picture is ", width, "x", height, "; expected sides of at most ", kMaxPictureSide);
}

}  // namespace vidette

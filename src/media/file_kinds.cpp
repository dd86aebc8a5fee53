#include "media/file_kinds.hpp"

#include <algorithm>

#include "media/parts.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

bool endsInOneOf(const std::filesystem::path& path, std::string_view extensions) {
  const std::string own = lowercase(path.extension().string());
  return !own.empty() && std::ranges::count(split(extensions, ' '), own.substr(1)) > 0;
}

}  // namespace

bool hasVideoExtension(const std::filesystem::path& path) {
  return endsInOneOf(path,
                     "264 265 3g2 3gp apng asf av1 avc avi dav divx dv f4v flv gif h263 h264 h265 "
                     "hevc ivf m1v m2t m2ts m2v m4v mjpeg mjpg mkv mod mov mp4 mpeg mpg mts mxf "
                     "nut obu ogv ps qt rm rmvb ts vob webm wmv wtv y4m");
}

bool hasImageExtension(const std::filesystem::path& path) {
  return endsInOneOf(path,
                     "avif bmp heic heif hif j2k jfif jp2 jpe jpeg jpg jxl mpo pam pbm pgm png "
                     "pnm ppm qoi tif tiff webp");
}

bool hasSoundExtension(const std::filesystem::path& path) {
  return endsInOneOf(path, "aac ac3 aif aiff amr au caf flac m4a mka mp2 mp3 oga ogg opus wav wma");
}

bool isStillImage(const std::filesystem::path& path) {
  Media* media = mediaPart();
  return media != nullptr ? media->isStill(path) : hasImageExtension(path);
}

bool isPipe(const std::filesystem::path& path) {
  std::error_code absent;
  return path == "-" || std::filesystem::is_other(path, absent);
}

}  // namespace vidette

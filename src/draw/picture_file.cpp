#include "draw/picture_file.hpp"

#include "core/jpeg.hpp"
#include "draw/sketch.hpp"
#include "util/partial_file.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

bool isJpegName(const std::string& path) {
  return lowercase(path).ends_with(".jpg") || lowercase(path).ends_with(".jpeg");
}

}  // namespace

bool isPictureName(const std::string& path) {
  return isJpegName(path) || lowercase(path).ends_with(".png");
}

void writePicture(const Image& picture, const std::string& path) {
  writeWholeFile(path,
                 isJpegName(path) ? encodeJpeg(picture.rgb, picture.size) : Sketch(picture).png());
}

}  // namespace vidette

#include <turbojpeg.h>

#include "media/ffmpeg/orientation.hpp"
#include "media/ffmpeg/still_image.hpp"

namespace vidette::libav {
namespace {

/// The content of the first segment before the pixels that has this marker and starts so.
std::optional<std::string_view> segmentIn(std::string_view bytes, char marker,
                                          std::string_view start) {
  constexpr char kStartOfScan = '\xDA';
  bytes.remove_prefix(2);
  while (bytes.size() >= 4 && bytes[0] == '\xFF' && bytes[1] != kStartOfScan) {
    if (bytes[1] == '\xFF') {  // Filling.
      bytes.remove_prefix(1);
      continue;
    }
    const std::size_t length =
        static_cast<std::uint8_t>(bytes[2]) << 8 | static_cast<std::uint8_t>(bytes[3]);
    const std::string_view content = bytes.substr(4, length - 2);
    if (bytes[1] == marker && content.starts_with(start)) return content.substr(start.size());
    bytes.remove_prefix(std::min(length + 2, bytes.size()));
  }
  return std::nullopt;
}

/// Inks are stored inverted, so each is the share of its light that is left.
void inksToLight(AVFrame& frame) {
  for (int y = 0; y < frame.height; ++y) {
    auto* pixel = rowOf<std::uint8_t>(frame, y);
    for (int x = 0; x < frame.width; ++x, pixel += 4) {
      for (int ink = 0; ink < 3; ++ink) pixel[ink] = (pixel[ink] * pixel[3] + 127) / 255;
    }
  }
}

}  // namespace

bool isJpegStream(std::string_view bytes) {
  return !segmentIn(bytes, '\xE2', "MPF") &&
         bytes.find("\xFF\xD9\xFF\xD8\xFF") != std::string_view::npos;
}

Decoded decodeJpeg(std::string_view bytes, const Notify& notify) {
  const Owned<void, tjDestroy> decoder(tjInitDecompress());
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  int width = 0;
  int height = 0;
  int sampling = 0;
  int colors = -1;
  // It also fails for a sampling that it has no name for, and still decodes that.
  tjDecompressHeader3(decoder.get(), data, bytes.size(), &width, &height, &sampling, &colors);
  if (width <= 0 || height <= 0) return {};

  const bool inks = colors == TJCS_CMYK || colors == TJCS_YCCK;
  const bool gray = colors == TJCS_GRAY;
  Frame frame = makeFrame(inks   ? AV_PIX_FMT_RGB0
                          : gray ? AV_PIX_FMT_GRAY8
                                 : AV_PIX_FMT_RGB24,
                          width, height);
  if (tjDecompress2(decoder.get(), data, bytes.size(), frame->data[0], width, frame->linesize[0],
                    height,
                    inks   ? TJPF_CMYK
                    : gray ? TJPF_GRAY
                           : TJPF_RGB,
                    TJFLAG_LIMITSCANS) != 0) {
    if (tjGetErrorCode(decoder.get()) != TJERR_WARNING) return {};
    const std::string warning = tjGetErrorStr2(decoder.get());
    if (warning.starts_with("Corrupt") || warning.starts_with("Premature"))
      notify("it is cut short or damaged, so part of the picture may be wrong (" + warning + ")");
  }
  if (inks) inksToLight(*frame);
  if (isJpegStream(bytes))
    notify("only the first of its pictures is read. If it is a video, name it .mjpeg.");
  const auto exif = segmentIn(bytes, '\xE1', {"Exif\0\0", 6});
  return {std::move(frame), orientationInExif(exif.value_or(""))};
}

}  // namespace vidette::libav

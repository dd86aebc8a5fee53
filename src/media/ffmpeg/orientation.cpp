#include "media/ffmpeg/orientation.hpp"

#include <charconv>
#include <cstring>

namespace vidette::libav {
namespace {

/// The matrix takes (x, y) to (ax + cy, bx + dy). Other angles go to the nearest quarter turn.
Orientation orientationOfMatrix(const std::uint8_t* bytes) {
  using enum Orientation;
  std::array<std::int32_t, 5> matrix{};
  std::memcpy(matrix.data(), bytes, sizeof matrix);
  const auto [a, b, unused, c, d] = matrix;
  if (std::abs(std::int64_t{a}) >= std::abs(std::int64_t{b}))
    return a >= 0 ? (d >= 0 ? Upright : FlipVertical) : (d >= 0 ? FlipHorizontal : Rotate180);
  return b >= 0 ? (c >= 0 ? Transpose : Rotate90) : (c >= 0 ? Rotate270 : Transverse);
}

/// ImageMagick keeps a PNG's EXIF as lines of hexadecimal digits.
std::string bytesOfHexProfile(std::string_view text) {
  std::string bytes;
  text.remove_prefix(std::min(text.find("457869660000"), text.size()));  // "Exif" and two zeros.
  for (std::uint8_t byte = 0; text.size() >= 2; text.remove_prefix(text[0] == '\n' ? 1 : 2)) {
    if (std::from_chars(text.data(), text.data() + 2, byte, 16).ec == std::errc())
      bytes += static_cast<char>(byte);
  }
  return bytes.erase(0, 6);
}

}  // namespace

Orientation orientationOfTag(unsigned value) {
  using enum Orientation;
  constexpr std::array kByTag{Upright,   Upright,  FlipHorizontal, Rotate180, FlipVertical,
                              Transpose, Rotate90, Transverse,     Rotate270};
  return value < kByTag.size() ? kByTag[value] : Upright;
}

Orientation orientationInExif(std::string_view exif) {
  const auto numberAt = [&](std::size_t at, std::size_t size) {
    unsigned value = 0;
    for (std::size_t i = 0; i < size && at + size <= exif.size(); ++i)
      value =
          value << 8 | static_cast<std::uint8_t>(exif[at + (exif[0] == 'I' ? size - 1 - i : i)]);
    return value;
  };
  constexpr unsigned kOrientationTag = 0x112;
  constexpr unsigned kLongType = 4;
  constexpr std::size_t kEntryBytes = 12;
  const std::size_t directory = numberAt(4, 4);
  for (std::size_t i = 0; i < numberAt(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + i * kEntryBytes;
    if (numberAt(entry, 2) == kOrientationTag)
      return orientationOfTag(numberAt(entry + 8, numberAt(entry + 2, 2) == kLongType ? 4 : 2));
  }
  return Orientation::Upright;
}

Orientation orientationIn(const AVPacketSideData* entries, int count) {
  const AVPacketSideData* matrix =
      av_packet_side_data_get(entries, count, AV_PKT_DATA_DISPLAYMATRIX);
  return matrix != nullptr ? orientationOfMatrix(matrix->data) : Orientation::Upright;
}

std::optional<Orientation> orientationIn(const AVFrame& frame) {
  if (const AVFrameSideData* matrix = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX))
    return orientationOfMatrix(matrix->data);
  if (const AVDictionaryEntry* text =
          av_dict_get(frame.metadata, "Raw profile type exif", nullptr, 0))
    return orientationInExif(bytesOfHexProfile(text->value));
  return std::nullopt;
}

}  // namespace vidette::libav

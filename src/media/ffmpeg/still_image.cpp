#include "media/ffmpeg/still_image.hpp"

extern "C" {
#include <libavutil/avstring.h>
#include <libavutil/imgutils.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/pixdesc.h>
}

#include <filesystem>
#include <fstream>
#include <map>

#include "core/rect.hpp"
#include "media/ffmpeg/decoder.hpp"
#include "media/ffmpeg/orientation.hpp"
#include "media/ffmpeg/video_track.hpp"

namespace vidette::libav {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kMaxImageMebibytes = 512;
constexpr std::size_t kTellingBytes = 2048;

std::string startOf(const std::string& path, std::size_t count) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes(std::min<std::size_t>(count, std::filesystem::file_size(path)), '\0');
  if (!file.read(bytes.data(), static_cast<std::streamsize>(bytes.size())))
    check(AVERROR(errno), "it cannot be read");
  return bytes;
}

bool startsAsJpeg(std::string_view start) {
  return start.starts_with("\xFF\xD8\xFF");
}

bool startsAsTiff(std::string_view start) {
  return start.starts_with("II*\0"sv) || start.starts_with("MM\0*"sv) ||
         start.starts_with("II+\0"sv) || start.starts_with("MM\0+"sv);
}

/// HEIC and AVIF are boxes as in MP4, with brands that tell pictures from sequences.
bool startsAsHeif(std::string_view start) {
  if (start.size() < 16 || start.substr(4, 4) != "ftyp") return false;
  const std::string_view brands = start.substr(0, static_cast<std::uint8_t>(start[3]));
  const auto has = [&](const char* brand) { return brands.find(brand) != std::string_view::npos; };
  return (has("mif1") || has("heic") || has("avif")) && !has("msf1") && !has("avis");
}

bool startsAsWebp(std::string_view start) {
  return start.starts_with("RIFF") && start.size() > 20 && start.substr(8, 4) == "WEBP";
}

/// Many programs put JPEG's "Exif" before the data, and FFmpeg then passes it over.
Orientation orientationInWebp(std::string_view bytes) {
  for (std::size_t at = 12; at + 8 <= bytes.size();) {
    const std::size_t size = AV_RL32(bytes.data() + at + 4);
    const std::string_view chunk = bytes.substr(at + 8, size);
    if (bytes.substr(at, 4) == "EXIF")
      return orientationInExif(chunk.substr(chunk.starts_with("Exif\0\0"sv) ? 6 : 0));
    at += 8 + size + size % 2;
  }
  return Orientation::Upright;
}

Frame decodePacket(const AVStream& stream, const AVPacket* packet) {
  TrackDecoder decoder(stream, 1);
  decoder.send(packet);
  Frame frame = decoder.receive();
  if (frame) return frame;
  decoder.send(nullptr);
  frame = decoder.receive();
  if (frame) return frame;
  fail("its ", codecNameOf(*stream.codecpar),
       " picture cannot be decoded: it is cut short, damaged, of a rare kind, or has a side of "
       "over ",
       kMaxPictureSide);
}

/// The first packet of each track.
std::map<int, Packet> firstPacketsOf(InputFile& file) {
  std::map<int, Packet> packets;
  while (Packet packet = file.read()) {
    const int track = packet->stream_index;
    packets.try_emplace(track, std::move(packet));
    if (packets.size() == file.streams().size()) break;
  }
  return packets;
}

#if LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(61, 7, 100)
void pasteTile(const AVFrame& tile, AVFrame& canvas, int x, int y) {
  if (tile.format != canvas.format || x < 0 || y < 0 || x + tile.width > canvas.width ||
      y + tile.height > canvas.height)
    fail("its tiles do not fit together");
  const Frame place(av_frame_clone(&canvas));
  crop(*place, x, y, canvas.width - x - tile.width, canvas.height - y - tile.height);
  check(av_frame_copy(place.get(), &tile), "its tiles cannot be joined");
}

/// Phones store a photograph as a grid of small pictures.
Decoded decodeGrid(const AVStreamGroup& group, std::map<int, Packet>& packets) {
  const AVStreamGroupTileGrid& grid = *group.params.tile_grid;
  Frame canvas;
  for (const auto& place : std::span(grid.offsets, grid.nb_tiles)) {
    const AVStream& stream = *group.streams[place.idx];
    const Frame tile = decodePacket(stream, packets[stream.index].get());
    if (!canvas) {
      canvas =
          makeFrame(static_cast<AVPixelFormat>(tile->format), grid.coded_width, grid.coded_height);
      av_frame_copy_props(canvas.get(), tile.get());
    }
    pasteTile(*tile, *canvas, place.horizontal, place.vertical);
  }
  if (!canvas) fail("its grid has no tiles");
  crop(*canvas, grid.horizontal_offset, grid.vertical_offset,
       grid.coded_width - grid.width - grid.horizontal_offset,
       grid.coded_height - grid.height - grid.vertical_offset);
  return {std::move(canvas), orientationIn(grid.coded_side_data, grid.nb_coded_side_data)};
}
#endif

Decoded decodeWithFfmpeg(const std::string& path) {
  InputFile file(path, nullptr);
  std::map<int, Packet> packets = firstPacketsOf(file);
#if LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(61, 7, 100)
  for (const AVStreamGroup* group :
       std::span(file.context().stream_groups, file.context().nb_stream_groups)) {
    if (group->type == AV_STREAM_GROUP_PARAMS_TILE_GRID &&
        (group->disposition & AV_DISPOSITION_DEFAULT) != 0)
      return decodeGrid(*group, packets);
  }
#endif
  const std::vector<AVStream*> tracks = videoTracksOf(file);
  if (tracks.empty()) fail("it has no picture");
  const auto primary = std::ranges::find_if(tracks, [](const AVStream* track) {
    return (track->disposition & AV_DISPOSITION_DEFAULT) != 0;
  });
  const AVStream& stream = primary != tracks.end() ? **primary : *tracks.front();
  Frame frame = decodePacket(stream, packets[stream.index].get());
  const Orientation orientation = orientationIn(*frame).value_or(
      orientationIn(stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data));
  return {std::move(frame), orientation};
}

}  // namespace

bool isStillImage(const std::string& path) {
  std::string start = startOf(path, kTellingBytes);
  if (startsAsJpeg(start)) {
    if (av_match_ext(path.c_str(), "jpg,jpeg,jpe,jfif,mpo") != 0) return true;
    constexpr std::size_t kLargestFrame = 8 << 20;
    return av_match_ext(path.c_str(), "mjpeg,mjpg") == 0 &&
           !isJpegStream(startOf(path, kLargestFrame));
  }
  if (startsAsTiff(start) || startsAsHeif(start)) return true;

  const auto size = static_cast<int>(start.size());
  start.append(AVPROBE_PADDING_SIZE, '\0');
  const AVProbeData probe{"", reinterpret_cast<std::uint8_t*>(start.data()), size, nullptr};
  int leastScore = AVPROBE_SCORE_RETRY;
  const AVInputFormat* demuxer = av_probe_input_format2(&probe, 1, &leastScore);
  const std::string_view kind = demuxer != nullptr ? demuxer->name : "";
  if (kind != "gif" && kind != "apng") return kind.ends_with("_pipe");
  InputFile file(path, nullptr);
  return file.is("png_pipe") || (file.read() && !file.read());
}

Decoded decodeStillImage(const std::string& path, const Notify& notify) {
  const std::size_t size = std::filesystem::file_size(path);
  if (size > kMaxImageMebibytes << 20)
    fail("the image is larger than ", kMaxImageMebibytes, " MiB");
  const std::string start = startOf(path, kTellingBytes);
  if (startsAsTiff(start)) return decodeTiff(path, notify);
  if (start.starts_with("\x89PNG") && start.find("acTL") < start.find("IDAT"))
    notify("only its still picture is read. To read its animation, name it .apng.");
  Decoded decoded = startsAsJpeg(start) ? decodeJpeg(startOf(path, size), notify) : Decoded();
  if (startsAsWebp(start) && start.substr(12, 4) == "VP8X" && (start[20] & 2) != 0)
    fail("it is an animated WebP, which FFmpeg does not decode");
  if (!decoded.frame) decoded = decodeWithFfmpeg(path);
  if (startsAsWebp(start)) decoded.orientation = orientationInWebp(startOf(path, size));
  decoded.frame->flags &= ~AV_FRAME_FLAG_INTERLACED;  // In a PNG, that is only how it is stored.
  // Pictures of any size mean this matrix unless they state one.
  if (decoded.frame->colorspace == AVCOL_SPC_UNSPECIFIED)
    decoded.frame->colorspace = AVCOL_SPC_BT470BG;
  return decoded;
}

}  // namespace vidette::libav

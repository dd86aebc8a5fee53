#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "media/media_packet.hpp"

namespace vidette {

enum class Container : std::uint8_t { Matroska, Mp4, FragmentedMp4 };

/// How long before it is shown the first frame of a stream is taken to be decoded.
inline constexpr std::int64_t kDecodeLeadNs = 132'000'000;

/// Whether players take the codec in MP4.
inline bool fitsMp4(std::string_view codec) {
  return codec == "h264" || codec == "h265" || codec == "av1" || codec == "aac";
}

struct MuxerSetup {
  Container container = Container::Matroska;
  StreamFormat format{};
  std::int64_t originNs = 0;  ///< Becomes time 0.
  std::map<std::string, std::string> tags{};
  /// Except for fragments, it goes back over what it has written when it finishes. It may throw.
  std::function<void(std::int64_t offset, std::string_view bytes)> write{};
};

/// It has written its header once it exists.
class Muxer {
 public:
  virtual ~Muxer() = default;

  virtual void write(const MediaPacket& packet) = 0;
  /// Writes out what it holds, which leaves a file that plays.
  virtual void flush() = 0;
  virtual void finish() = 0;
};

/// Reads Matroska. Its packets' times count from the file's start.
class Demuxer {
 public:
  virtual ~Demuxer() = default;

  virtual std::string tag(const char* name) const = 0;
  /// Nothing for a file that was not finished.
  virtual std::optional<std::int64_t> durationNs() const = 0;
  /// Goes to a keyframe at or before the time, if the file has an index.
  virtual void skipTo(std::int64_t timeNs) = 0;
  virtual std::optional<MediaPacket> next() = 0;
};

/// Makes H.264 of any video, or AAC of sound. The format of what it gives has that one track.
class Converter {
 public:
  virtual ~Converter() = default;

  virtual std::vector<MediaPacket> convert(const MediaPacket& packet) = 0;
  virtual std::vector<MediaPacket> finish() = 0;
};

}  // namespace vidette

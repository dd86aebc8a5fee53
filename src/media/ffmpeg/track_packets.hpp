#pragma once

#include "media/ffmpeg/damage.hpp"
#include "media/ffmpeg/input_file.hpp"

namespace vidette::libav {

/// One track's packets. It tells `damage` of what the container shows to be missing.
class TrackPackets {
 public:
  TrackPackets(InputFile& file, AVStream& stream, std::int64_t frameNs, Damage& damage);

  /// Null at the end.
  Packet read();
  /// On our time line, which may not start where the file's does.
  std::optional<std::int64_t> timeOf(std::int64_t stated) const;
  std::optional<std::int64_t> endNs() const;
  /// To a keyframe at or before the time, as far as the demuxer can tell. False if it cannot.
  bool seek(std::int64_t timeNs);

 private:
  void inspect(const AVPacket& packet);
  void countZeros(const AVPacket& packet);
  std::int64_t missingNs() const;
  std::int64_t nsInBytesAfter(std::int64_t position) const;

  InputFile& file_;
  AVStream& stream_;
  std::int64_t frameNs_;
  Damage& damage_;

  unsigned faults_ = 0;
  std::int64_t packets_ = 0;
  std::int64_t bytes_ = 0;
  std::int64_t lastDts_ = -1;
  std::int64_t position_ = -1;
  std::int64_t bytesSincePosition_ = 0;  ///< In the packets of all tracks.
  std::int64_t latestEndNs_ = 0;         ///< Of all tracks, in the file's own time.
};

}  // namespace vidette::libav

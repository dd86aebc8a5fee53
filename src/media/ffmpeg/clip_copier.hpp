#pragma once

#include <deque>

#include "media/ffmpeg/input_file.hpp"

namespace vidette::libav {

/// Copies a part of a file's video and sound without decoding them.
class ClipCopier {
 public:
  /// `videoTrack` counts from 1, and 0 is the first too.
  ClipCopier(InputFile& file, unsigned videoTrack);

  bool fitsMp4() const;
  /// From the last keyframe at or before `fromNs`.
  void write(std::int64_t fromNs, std::int64_t toNs, const std::string& path);

 private:
  /// The next packet of its tracks that has a time.
  Packet read();
  std::int64_t timeOf(const AVPacket& packet, std::int64_t stated) const;
  /// The packets from that keyframe until just past the time.
  std::deque<Packet> leadUpTo(std::int64_t timeNs);

  InputFile& file_;
  std::vector<AVStream*> tracks_;  ///< The video, and then any sound.
};

}  // namespace vidette::libav

#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "vidette/geometry.hpp"

namespace vidette {

struct TrackFormat {
  std::string codec{};   ///< As in CameraStatus. Empty for a track that is not there.
  std::string header{};  ///< What a container stores for the decoder.
  Size size{};
  int rate = 0;
  int channels = 0;

  bool operator==(const TrackFormat&) const = default;
};

struct StreamFormat {
  TrackFormat video{};
  TrackFormat sound{};

  bool operator==(const StreamFormat&) const = default;
};

/// An encoded frame, or a piece of sound. Copies share its bytes.
struct MediaPacket {
  /// A new object means a break in the stream, and comes only with a keyframe.
  std::shared_ptr<const StreamFormat> format{};
  std::shared_ptr<const std::string> bytes{};
  bool sound = false;
  bool key = false;            ///< Never set for sound.
  std::int64_t utcNs = 0;      ///< When it is shown, in whole milliseconds.
  std::int64_t arrivedNs = 0;  ///< By steadyNowNs(), if it is live.

  const TrackFormat& track() const { return sound ? format->sound : format->video; }
};

}  // namespace vidette

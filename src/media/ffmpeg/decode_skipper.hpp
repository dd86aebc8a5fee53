#pragma once

#include <optional>
#include <set>

#include "media/ffmpeg/handles.hpp"

namespace vidette::libav {

/// Keeps from a decoder the H.264 and H.265 frames that are not needed, if no other refers to them.
/// The decoder's own switch for this would also drop frames that a higher layer of H.265 needs.
class DecodeSkipper {
 public:
  /// Every `interval`th frame is needed. `frameTicks` is a frame's length in the packets' unit.
  DecodeSkipper(const AVCodecParameters& parameters, unsigned interval, double frameTicks);

  bool skips(const AVPacket& packet);
  /// How many skipped frames come before this decoded one, and after the last.
  unsigned takeSkippedBefore(std::int64_t pts);

 private:
  bool isDisposable(const AVPacket& packet);

  unsigned interval_;
  bool h265_;
  bool startCodes_;        ///< Else each NAL unit has four bytes of length before it.
  double frameTicks_ = 0;  ///< 0 for a stream that cannot be skipped in.
  int topLayer_ = 0;
  std::optional<std::int64_t> firstPts_;
  std::multiset<std::int64_t> skipped_;
};

}  // namespace vidette::libav

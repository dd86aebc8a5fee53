#pragma once

#include <optional>

#include "media/ffmpeg/handles.hpp"
#include "media/media.hpp"

namespace vidette::libav {

/// A picture as its decoder gave it. The frame's time and duration are in nanoseconds.
struct Decoded {
  Frame frame{};
  Orientation orientation = Orientation::Upright;
  unsigned undecodedBefore = 0;
  bool afterStill = false;
};

/// Where a video's frames come from.
class FrameSource {
 public:
  virtual ~FrameSource() = default;

  /// Without a frame at the end.
  virtual Decoded next() = 0;
  /// To this time or before it.
  virtual void seek(std::int64_t timeNs) = 0;
  virtual std::optional<std::int64_t> endNs() const = 0;
  virtual AVRational frameRate() const = 0;
};

/// Throws for a size past the limit.
void checkSize(std::int64_t width, std::int64_t height);
/// Its pixels are not set.
Frame makeFrame(AVPixelFormat format, std::int64_t width, std::int64_t height);
/// Leaves out this much of each side, without a copy.
void crop(AVFrame& frame, std::size_t left, std::size_t top, std::size_t right, std::size_t bottom);

template <typename Sample>
Sample* rowOf(const AVFrame& frame, int row) {
  return reinterpret_cast<Sample*>(frame.data[0] + std::ptrdiff_t{row} * frame.linesize[0]);
}

/// The rate that the request gives, or else the usual one, with a note.
AVRational rateWithoutTimes(const MediaRequest& request);

}  // namespace vidette::libav

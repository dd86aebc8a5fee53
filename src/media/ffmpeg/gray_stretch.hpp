#pragma once

#include "media/ffmpeg/frames.hpp"

namespace vidette::libav {

/// Turns 16-bit grey into 8 bits. Values that use under a quarter of the range, as a thermal
/// camera's do, are stretched from black to white. The first frame that is not flat decides.
class GrayStretch {
 public:
  Frame apply(const AVFrame& frame, const Notify& notify);

 private:
  struct Range {
    float low = 0;
    float high = UINT16_MAX;
  };

  static Range rangeIn(const AVFrame& frame);

  std::optional<bool> stretches_;
  Range range_;
};

}  // namespace vidette::libav

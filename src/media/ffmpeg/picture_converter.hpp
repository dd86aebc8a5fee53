#pragma once

extern "C" {
#include <libswscale/swscale.h>
}

#include "media/ffmpeg/gray_stretch.hpp"
#include "media/ffmpeg/tone_map.hpp"

namespace vidette::libav {

/// Makes pictures of whatever a decoder gives. The usual layouts pass without a copy.
class PictureConverter {
 public:
  DecodedPicture convert(Decoded decoded, const Notify& notify);

 private:
  Frame inUsualLayout(Frame frame, const Notify& notify);
  Frame converted(const AVFrame& frame, AVPixelFormat format);

  Owned<SwsContext, sws_freeContext> scaler_;
  std::optional<ToneMap> toneMap_;
  GrayStretch stretch_;
};

}  // namespace vidette::libav

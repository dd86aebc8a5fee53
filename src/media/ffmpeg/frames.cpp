#include "media/ffmpeg/frames.hpp"

#include "core/rect.hpp"

namespace vidette::libav {

void checkSize(std::int64_t width, std::int64_t height) {
  if (std::min(width, height) < 1 || std::max(width, height) > kMaxPictureSide)
    fail("the picture is ", width, "x", height, "; each side must be from 1 to ", kMaxPictureSide);
}

Frame makeFrame(AVPixelFormat format, std::int64_t width, std::int64_t height) {
  checkSize(width, height);
  Frame frame(av_frame_alloc());
  frame->format = format;
  frame->width = static_cast<int>(width);
  frame->height = static_cast<int>(height);
  if (av_frame_get_buffer(frame.get(), 0) < 0)
    fail("a picture of ", width, "x", height, " is too large to hold");
  return frame;
}

void crop(AVFrame& frame, std::size_t left, std::size_t top, std::size_t right,
          std::size_t bottom) {
  frame.crop_left = left;
  frame.crop_top = top;
  frame.crop_right = right;
  frame.crop_bottom = bottom;
  check(av_frame_apply_cropping(&frame, AV_FRAME_CROP_UNALIGNED), "its crop does not fit");
}

AVRational rateWithoutTimes(const MediaRequest& request) {
  constexpr int kUsualRate = 25;
  if (request.framesPerSecond > 0) return av_d2q(request.framesPerSecond, 1'001'000);
  request.notify(concat("its frames have no timestamps, so ", kUsualRate,
                        " fps is assumed. Set fps to the true rate."));
  return {kUsualRate, 1};
}

}  // namespace vidette::libav

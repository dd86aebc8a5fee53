#pragma once

#include <gst/video/video.h>

#include "core/image_view.hpp"
#include "gst/support/gpu_access.hpp"

namespace vidette {

#define VIDETTE_COLOR_FORMATS                                                                      \
  "I420, NV12, YV12, NV21, Y42B, Y444, NV16, NV24, YUY2, UYVY, YVYU, RGB, BGR, RGBx, BGRx, xRGB, " \
  "xBGR, RGBA, BGRA, ARGB, ABGR, GBR"

/// The raw video that the kernels read and the overlay draws on without a conversion.
inline constexpr const char* kPixelCaps = "video/x-raw, format={" VIDETTE_COLOR_FORMATS ", GRAY8}";
inline constexpr const char* kColorPixelCaps = "video/x-raw, format={" VIDETTE_COLOR_FORMATS "}";
/// Video whose pixels are not touched.
inline constexpr const char* kAnyVideoCaps = "video/x-raw(ANY)";
inline constexpr const char* kSoundCaps = "audio/x-raw, layout=interleaved";
inline constexpr const char* kTextCaps = "text/x-raw, format=utf8";
inline constexpr const char* kAnyRawCaps = "video/x-raw(ANY); audio/x-raw";

/// A buffer's pixels, mapped. Reading holds a reference to the buffer; writing needs the only one.
/// With `gpu`, they are textures and stay so.
class VideoFrame {
 public:
  VideoFrame(GstBuffer* buffer, const GstVideoInfo& info, Orientation orientation,
             GstMapFlags access, GpuAccess* gpu = nullptr);
  VideoFrame(const VideoFrame&) = delete;
  VideoFrame& operator=(const VideoFrame&) = delete;

  const ImageView& view() const { return view_; }

 private:
  GstVideoFrame frame_{};
  Owned<GstVideoFrame, gst_video_frame_unmap> mapping_;
  std::unique_ptr<DevicePicture> device_;
  ImageView view_;
};

}  // namespace vidette

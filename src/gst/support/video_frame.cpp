#include "gst/support/video_frame.hpp"

#include "util/fail.hpp"

namespace vidette {
namespace {

ColorSpace colorSpaceOf(const GstVideoInfo& info) {
  const bool yuv = GST_VIDEO_INFO_IS_YUV(&info);
  const GstVideoColorRange range = info.colorimetry.range;
  ColorSpace space{.model = GST_VIDEO_INFO_IS_GRAY(&info) ? ColorModel::Gray : ColorModel::Rgb,
                   .fullRange = yuv ? range == GST_VIDEO_COLOR_RANGE_0_255
                                    : range != GST_VIDEO_COLOR_RANGE_16_235};
  if (!yuv) return space;

  space.model = ColorModel::Yuv;
  double kr = 0;
  double kb = 0;
  if (!gst_video_color_matrix_get_Kr_Kb(info.colorimetry.matrix, &kr, &kb)) {
    constexpr int kStandardDefinition = 576;  // Players guess by this height too.
    gst_video_color_matrix_get_Kr_Kb(info.height > kStandardDefinition
                                         ? GST_VIDEO_COLOR_MATRIX_BT709
                                         : GST_VIDEO_COLOR_MATRIX_BT601,
                                     &kr, &kb);
  }
  space.kr = static_cast<float>(kr);
  space.kb = static_cast<float>(kb);
  return space;
}

Component componentOf(const GstVideoFrame& frame, int index) {
  const GstVideoFormatInfo* format = frame.info.finfo;
  const GstVideoChromaSite site = frame.info.chroma_site;
  return {.data = GST_VIDEO_FRAME_COMP_DATA(&frame, index),
          .stride = GST_VIDEO_FRAME_COMP_STRIDE(&frame, index),
          .sampling = {.step = GST_VIDEO_FRAME_COMP_PSTRIDE(&frame, index),
                       .shiftX = static_cast<int>(format->w_sub[index]),
                       .shiftY = static_cast<int>(format->h_sub[index]),
                       .cositedX = (site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0,
                       .cositedY = (site & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0}};
}

}  // namespace

VideoFrame::VideoFrame(GstBuffer* buffer, const GstVideoInfo& info, Orientation orientation,
                       GstMapFlags access, GpuAccess* gpu) {
  if (gpu != nullptr) access = static_cast<GstMapFlags>(access | GlWorker::kGlAccess);
  if (!gst_video_frame_map(&frame_, &info, buffer, access)) {
    fail("cannot map a buffer of ", gst_buffer_get_size(buffer), " bytes as ", info.width, "x",
         info.height, " ", GST_VIDEO_INFO_NAME(&info));
  }
  mapping_.reset(&frame_);
  view_.size = {info.width, info.height};
  view_.color = colorSpaceOf(info);
  view_.orientation = orientation;
  if (info.par_n > 0 && info.par_d > 0)
    view_.pixelAspect = static_cast<double>(info.par_n) / info.par_d;
  for (std::size_t i = 0; i < view_.componentCount(); ++i) {
    view_.components[i] = componentOf(frame_, static_cast<int>(i));
  }
  if (GST_VIDEO_INFO_HAS_ALPHA(&info)) view_.alpha = componentOf(frame_, GST_VIDEO_COMP_A);
  if (gpu == nullptr) return;
  device_ = gpu->open(frame_, view_);
  view_.device = device_.get();
  view_.components = {};
  view_.alpha = {};
}

}  // namespace vidette

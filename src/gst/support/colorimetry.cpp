#include "gst/support/colorimetry.hpp"

namespace vidette {
namespace {

bool isFullRangeWithoutMatrix(const GstCaps* caps) {
  const char* text = gst_structure_get_string(gst_caps_get_structure(caps, 0), "colorimetry");
  GstVideoColorimetry stated{};
  return text != nullptr && gst_video_colorimetry_from_string(&stated, text) &&
         stated.range == GST_VIDEO_COLOR_RANGE_0_255 &&
         stated.matrix == GST_VIDEO_COLOR_MATRIX_UNKNOWN;
}

}  // namespace

bool readVideoCaps(GstVideoInfo& info, const GstCaps* caps) {
  if (!gst_video_info_from_caps(&info, caps)) return false;
  if (isFullRangeWithoutMatrix(caps)) info.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  return true;
}

CapsRef withMatrix(const GstCaps* caps) {
  GstVideoInfo info;
  if (!readVideoCaps(info, caps)) return nullptr;
  // FFmpeg's decoders give grey no matrix, or RGB's, and converters then take it for red.
  if (GST_VIDEO_INFO_IS_GRAY(&info) && info.colorimetry.matrix <= GST_VIDEO_COLOR_MATRIX_RGB) {
    info.colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_BT601;
  } else if (!GST_VIDEO_INFO_IS_YUV(&info) || !isFullRangeWithoutMatrix(caps)) {
    return nullptr;
  }
  CapsRef mended(gst_caps_copy(caps));
  const Owned<char, g_free> text(gst_video_colorimetry_to_string(&info.colorimetry));
  gst_caps_set_simple(mended.get(), "colorimetry", G_TYPE_STRING, text.get(), nullptr);
  return mended;
}

}  // namespace vidette

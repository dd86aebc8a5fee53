#pragma once

#include <gst/video/video.h>

#include "gst/support/handles.hpp"

namespace vidette {

/// As gst_video_info_from_caps(), which forgets the range of YUV whose matrix is not stated. Many
/// cameras send just that. The matrix is then the usual one at the picture's size.
bool readVideoCaps(GstVideoInfo& info, const GstCaps* caps);

/// The caps with a matrix, if a converter would take their colours wrongly for lack of one. Else
/// null.
CapsRef withMatrix(const GstCaps* caps);

}  // namespace vidette

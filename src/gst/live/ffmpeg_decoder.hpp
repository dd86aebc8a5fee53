#pragma once

#include <vector>

#include "gst/support/handles.hpp"
#include "media/media.hpp"

namespace vidette {

/// Adds the elements, linked and in order, that decode a stream through FFmpeg, to skip its still
/// stretches or to use its hardware. None if its codec has only keyframes, or is not known.
/// `isLive` says whether a burst of frames would be dropped.
std::vector<GstElement*> addFfmpegDecoder(GstElement* pipeline, const GstCaps* caps,
                                          MediaRequest request, std::function<bool()> isLive);

}  // namespace vidette

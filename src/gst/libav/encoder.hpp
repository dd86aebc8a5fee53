#pragma once

#include <gst/gst.h>

#include "media/muxing/libav.hpp"

/// In the part "libav": a floating element for one of FFmpeg's encoders. Those in software take
/// I420, and the others NV12.
extern "C" VIDETTE_API GstElement* vidette_libav_encoder_v1(
    const vidette::EncoderSettings* settings);

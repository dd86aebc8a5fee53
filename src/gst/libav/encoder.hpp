#pragma once

#include <gst/gst.h>

#include "media/muxing/libav.hpp"

/// In the part "libav": a floating element for H.265 or AV1, which takes I420.
extern "C" VIDETTE_API GstElement* vidette_libav_encoder_v1(
    const vidette::EncoderSettings* settings);

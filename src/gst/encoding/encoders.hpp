#pragma once

#include <gst/gst.h>

#include "media/muxing/libav.hpp"

namespace vidette {

/// Whether the software encoder is GStreamer's x264enc. Otherwise it is FFmpeg's.
bool usesX264Element(Codec codec);

/// The first hardware encoder that works here at this size. Null if none does.
const char* hardwareEncoderFor(const EncoderSettings& settings, Size size);

/// Adds the encoder of that name, or the software one for null.
GstElement* addEncoder(GstElement* bin, const char* factory, const EncoderSettings& settings);

}  // namespace vidette

#pragma once

#include <gst/gst.h>

#include <string_view>
#include <vector>

#include "media/muxing/libav.hpp"

namespace vidette {

/// Whether the software encoder is GStreamer's x264enc. Otherwise it is FFmpeg's.
bool usesX264Element(Codec codec);

/// Those that are worth a trial: GStreamer's by their elements' names, and FFmpeg's by its own.
std::vector<const char*> hardwareEncodersHere(Codec codec);
bool isFfmpegEncoder(std::string_view name);
/// What must follow an encoder of that name, or the software one for null.
std::string encodedCapsOf(const char* factory);

/// The first hardware encoder that works here at this size. Null if none does.
const char* hardwareEncoderFor(const EncoderSettings& settings, Size size);

/// Adds the encoder of that name, or the software one for null.
GstElement* addEncoder(GstElement* bin, const char* factory, const EncoderSettings& settings,
                       Size size);

}  // namespace vidette

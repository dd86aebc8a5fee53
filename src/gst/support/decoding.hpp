#pragma once

#include <gst/gst.h>

#include <string>

// What decoding a file and decoding a camera have in common.

namespace vidette {

bool canDecode(GstCaps* caps);
/// Such as "video/x-h264".
std::string nameOf(GstCaps* caps);

/// Adds the converter that follows a decoder.
GstElement* addVideoConverter(GstElement* bin);

/// For the software decoders that a decodebin will choose. 0 leaves it to them.
void limitDecoderThreads(GstElement* decodebin, unsigned threads);

}  // namespace vidette

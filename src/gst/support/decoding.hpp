#pragma once

#include <gst/gst.h>

#include <optional>
#include <string>

#include "gst/support/handles.hpp"

// What decoding a file and decoding a camera have in common.

namespace vidette {

bool canDecode(GstCaps* caps);
bool hasHardwareDecoder(GstCaps* caps);
/// Such as "video/x-h264".
std::string nameOf(GstCaps* caps);

bool isPictureKind(const std::string& name);
/// Those that a new pad has, or else can have.
CapsRef capsOfStream(GstPad* pad);
std::optional<std::int64_t> runningTimeIn(const GstSegment& segment, GstBuffer* buffer);
/// In the pad's segment. It is negative for a buffer before the segment's start.
std::optional<std::int64_t> runningTimeOn(GstPad* pad, GstBuffer* buffer);
/// Of the first structure. Features of ANY count as system memory.
bool isInSystemMemory(const GstCaps* caps);

/// Adds a decodebin, which links itself to `next`.
GstElement* addDecoder(GstElement* bin, GstElement* next);
/// Makes a decoder give up each keyframe without waiting for the frames after it.
void decodeKeyframesAtOnce(GstElement* decoder);

/// Adds the converter that follows a decoder.
GstElement* addVideoConverter(GstElement* bin);

/// For the software decoders that a decodebin will choose. 0 leaves it to them.
void limitDecoderThreads(GstElement* decodebin, unsigned threads);

/// Limits the threads of a decodebin or decodebin3, and makes its video fit what follows
/// `converter`, which must outlast its streaming. Frames are in system memory unless that prefers
/// another kind, as glupload does. A decoder that cannot give such frames is passed over.
void tuneDecoder(GstElement* decodebin, GstElement* converter, unsigned threads);

}  // namespace vidette

#pragma once

#include <functional>
#include <memory>

#include "gst/support/media_samples.hpp"

namespace vidette {

/// What a source pushes. Each call is made on its streaming thread, and may throw.
using OpenTrack = std::function<std::unique_ptr<TrackReader<TrackSample>>(GstElement* source)>;

/// Adds an element that pushes one track of a file, and seeks in it by time. It opens the track
/// when it starts to stream, so that a slow disk or a silent pipe blocks no state change.
GstElement* addTrackSource(GstElement* bin, std::string name, bool seekable, OpenTrack open);

/// Whether the source is to stop waiting, for a flush or a state change.
bool isInterrupted(GstElement* source);

/// Makes a seek of either source move both.
void seekTogether(GstElement* one, GstElement* other);

}  // namespace vidette

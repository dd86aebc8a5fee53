#pragma once

#include "gst/support/handles.hpp"

// Keeps what an input says about itself out of an output that hides something. Muxers and encoders
// would copy it: a thumbnail, a title, a location, chapters, captions, a time code.

namespace vidette {

/// Any other event as it is. Of tags, only the orientation. Null if nothing is left of it.
EventRef withoutMetadata(EventRef event);

/// Takes from a writable buffer the metas that encoders and muxers write.
void removeMetadata(GstBuffer* buffer);

}  // namespace vidette

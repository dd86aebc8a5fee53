#pragma once

#include <gst/gst.h>

namespace vidette {

/// Links two elements so that the second gets upright pixels and no orientation tag. Not every
/// container or viewer honours such a tag.
void linkUpright(GstElement* pipeline, GstElement* from, GstElement* to);

}  // namespace vidette

#pragma once

#include "gst/meta/foreign_entries.hpp"
#include "gst/meta/marker.hpp"

namespace vidette {

/// Adds a relation meta with the standard entries for a scene, and with the entries of `read` that
/// were kept, related as before. `read` may be null.
void publishMirror(GstBuffer* buffer, const SceneRecord& record, GstAnalyticsRelationMeta* read,
                   const ForeignEntries& foreign);

}  // namespace vidette

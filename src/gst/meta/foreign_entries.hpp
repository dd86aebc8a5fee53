#pragma once

#include <gst/analytics/analytics.h>

#include <map>
#include <vector>

#include "gst/meta/scene_meta.hpp"

namespace vidette {

/// What is left of a relation meta once a scene holds all that it can.
struct ForeignEntries {
  std::vector<guint> kept;        ///< Entries that a scene has no place for, such as masks.
  std::map<guint, int> objectOf;  ///< From the entry of each box to its object's id.
};

/// Adds other elements' boxes, classes and tracks to the scene. Mirrored entries are not read.
ForeignEntries takeInForeignEntries(GstAnalyticsRelationMeta* meta, SceneRecord& record);

}  // namespace vidette

#pragma once

#include <gst/analytics/analytics.h>

#include <cstdint>
#include <span>
#include <vector>

// A marker is an entry of Vidette's own that is related to every entry mirrored from a scene.
// Entry ids shift when a buffer is copied or merged, but relations hold.

namespace vidette {

struct Marker {
  std::uint64_t mirror = 0;
  std::vector<int> objectIds;  ///< Of the mirrored boxes, in their order.
};

GstAnalyticsMtdType markerType();
/// Returns the entry's id.
guint addMarker(GstAnalyticsRelationMeta* meta, const Marker& marker);
Marker readMarker(GstAnalyticsMtd entry);

/// The live entries of one type, or of any.
std::vector<GstAnalyticsMtd> entriesOf(GstAnalyticsRelationMeta* meta,
                                       GstAnalyticsMtdType type = GST_ANALYTICS_MTD_TYPE_ANY);

}  // namespace vidette

#include "gst/meta/marker.hpp"

#include <algorithm>
#include <cstring>

namespace vidette {
namespace {

const GstAnalyticsMtdImpl& markerKind() {
  static const GstAnalyticsMtdImpl kKind = [] {
    GstAnalyticsMtdImpl kind{};
    kind.name = "vidette-mirror";
    return kind;
  }();
  return kKind;
}

}  // namespace

GstAnalyticsMtdType markerType() {
  return reinterpret_cast<GstAnalyticsMtdType>(&markerKind());
}

guint addMarker(GstAnalyticsRelationMeta* meta, const Marker& marker) {
  const auto ids = std::as_bytes(std::span(marker.objectIds));
  GstAnalyticsMtd entry{};
  auto* data = static_cast<std::byte*>(gst_analytics_relation_meta_add_mtd(
      meta, &markerKind(), sizeof marker.mirror + ids.size(), &entry));
  std::memcpy(data, &marker.mirror, sizeof marker.mirror);
  std::ranges::copy(ids, data + sizeof marker.mirror);
  return entry.id;
}

Marker readMarker(GstAnalyticsMtd entry) {
  const auto* data =
      static_cast<std::byte*>(gst_analytics_relation_meta_get_mtd_data(entry.meta, entry.id));
  Marker marker;
  std::memcpy(&marker.mirror, data, sizeof marker.mirror);
  marker.objectIds.resize((gst_analytics_mtd_get_size(&entry) - sizeof marker.mirror) /
                          sizeof(int));
  const auto ids = std::as_writable_bytes(std::span(marker.objectIds));
  std::copy_n(data + sizeof marker.mirror, ids.size(), ids.begin());
  return marker;
}

std::vector<GstAnalyticsMtd> entriesOf(GstAnalyticsRelationMeta* meta, GstAnalyticsMtdType type) {
  std::vector<GstAnalyticsMtd> entries;
  GstAnalyticsMtd entry{};
  for (guint id = 0; id < gst_analytics_relation_get_length(meta); ++id) {
    if (gst_analytics_relation_meta_get_mtd(meta, id, type, &entry)) entries.push_back(entry);
  }
  return entries;
}

}  // namespace vidette

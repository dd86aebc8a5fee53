#include "gst/meta/mirror.hpp"

#include <cstring>

#include "core/objects.hpp"
#include "core/rect.hpp"
#include "gst/support/handles.hpp"

namespace vidette {
namespace {

constexpr unsigned kRelated = GST_ANALYTICS_REL_TYPE_RELATE_TO;
constexpr unsigned kContains = GST_ANALYTICS_REL_TYPE_CONTAIN;

GstAnalyticsRelationMeta* addRelationMeta(GstBuffer* buffer, const Scene& scene, std::size_t kept) {
  // The relation matrix is copied whenever it grows, so it starts at its full size.
  constexpr std::size_t kSpare = 8;
  constexpr std::size_t kBytesPerEntry = 72;
  std::size_t entries = kSpare + kept;
  forEachObject(scene.objects, [&](const Object& object) {
    entries += 1 + (object.trackingId ? 1 : 0) + (object.classifications.empty() ? 0 : 1);
  });
  GstAnalyticsRelationMetaInitParams sizes{entries, entries * kBytesPerEntry};
  // The library's own function would give back the meta that this one is to replace.
  GstMeta* meta = gst_buffer_add_meta(buffer, GST_ANALYTICS_RELATION_META_INFO, &sizes);
  // It describes this frame only, so it must not stay on a pooled buffer.
  GST_META_FLAGS(meta) = static_cast<GstMetaFlags>(GST_META_FLAGS(meta) & ~GST_META_FLAG_POOLED);
  return reinterpret_cast<GstAnalyticsRelationMeta*>(meta);
}

class Writer {
 public:
  Writer(GstAnalyticsRelationMeta* meta, const SceneRecord& record) : meta_(meta) {
    const Scene& scene = record.scene;
    Marker marker{.mirror = record.mirror, .objectIds = {}};
    for (const Object& object : scene.objects) addObject(object, scene, marker);
    if (!scene.classifications.empty()) addClasses(scene.classifications);
    const auto mirrored = static_cast<guint>(gst_analytics_relation_get_length(meta_));
    if (mirrored == 0) return;
    const guint markerId = addMarker(meta_, marker);
    for (guint id = 0; id < mirrored; ++id) relate(markerId, id, kRelated);
  }

  void keep(GstBuffer* buffer, GstAnalyticsRelationMeta* read, const ForeignEntries& foreign) {
    std::map<guint, guint> newIdOf;
    for (const guint id : foreign.kept) newIdOf[id] = copyEntry(buffer, {id, read});
    const std::map<guint, guint> kept = newIdOf;
    for (const auto& [entry, objectId] : foreign.objectOf) {
      if (boxOf_.contains(objectId)) newIdOf[entry] = boxOf_[objectId];
    }
    for (const auto& [oldId, newId] : kept) {
      for (const auto& [otherOld, otherNew] : newIdOf) {
        relate(newId, otherNew, gst_analytics_relation_meta_get_relation(read, oldId, otherOld));
        relate(otherNew, newId, gst_analytics_relation_meta_get_relation(read, otherOld, oldId));
      }
    }
  }

 private:
  void relate(guint from, guint to, unsigned types) {
    gst_analytics_relation_meta_set_relation(meta_, static_cast<GstAnalyticsRelTypes>(types), from,
                                             to);
  }

  guint addBox(const Object& object) {
    const GQuark label = g_quark_from_string(object.label.c_str());
    const Rect rect = rounded(object.box);
    GstAnalyticsMtd entry{};
#if GST_CHECK_VERSION(1, 26, 0)
    gst_analytics_relation_meta_add_oriented_od_mtd(meta_, label, rect.x, rect.y, rect.width,
                                                    rect.height, object.angle, object.confidence,
                                                    &entry);
#else
    gst_analytics_relation_meta_add_od_mtd(meta_, label, rect.x, rect.y, rect.width, rect.height,
                                           object.confidence, &entry);
#endif
    return entry.id;
  }

  guint addClasses(const std::vector<Classification>& classifications) {
    std::vector<float> levels;
    std::vector<GQuark> labels;
    for (const Classification& classification : classifications) {
      levels.push_back(classification.confidence);
      labels.push_back(g_quark_from_string(classification.label.c_str()));
    }
    GstAnalyticsMtd entry{};
    gst_analytics_relation_meta_add_cls_mtd(meta_, levels.size(), levels.data(), labels.data(),
                                            &entry);
    return entry.id;
  }

  guint addObject(const Object& object, const Scene& scene, Marker& marker) {
    const guint box = boxOf_[object.id] = addBox(object);
    marker.objectIds.push_back(object.id);
    if (object.trackingId) {
      GstAnalyticsMtd track{};
      gst_analytics_relation_meta_add_tracking_mtd(meta_, *object.trackingId, object.trackedSinceNs,
                                                   &track);
      gst_analytics_tracking_mtd_update_last_seen(&track, scene.ptsNs.value_or(0));
      relate(box, track.id, kRelated);
    }
    // GStreamer looks for one of these relations, and DL Streamer for the other.
    if (!object.classifications.empty())
      relate(box, addClasses(object.classifications), kRelated | kContains);
    for (const Object& child : object.objects) {
      const guint childBox = addObject(child, scene, marker);
      relate(box, childBox, kContains);
      relate(childBox, box, GST_ANALYTICS_REL_TYPE_IS_PART_OF);
    }
    return box;
  }

  /// Copies an entry as GStreamer does: its bytes, and then its hook to take its references anew.
  guint copyEntry(GstBuffer* buffer, GstAnalyticsMtd entry) {
    const GstAnalyticsMtdType type = gst_analytics_mtd_get_mtd_type(&entry);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the library names a type.
    const auto* kind = reinterpret_cast<const GstAnalyticsMtdImpl*>(type);
    const gsize size = gst_analytics_mtd_get_size(&entry);
    GstAnalyticsMtd copy{};
    std::memcpy(gst_analytics_relation_meta_add_mtd(meta_, kind, size, &copy),
                gst_analytics_relation_meta_get_mtd_data(entry.meta, entry.id), size);
    if (kind->mtd_meta_transform != nullptr) {
      const BufferRef other(gst_buffer_new());  // Hooks take no reference within one buffer.
      GstMetaTransformCopy whole{FALSE, 0, static_cast<gsize>(-1)};
      kind->mtd_meta_transform(buffer, &copy, other.get(), _gst_meta_transform_copy, &whole);
    }
    return copy.id;
  }

  GstAnalyticsRelationMeta* meta_;
  std::map<int, guint> boxOf_;
};

}  // namespace

void publishMirror(GstBuffer* buffer, const SceneRecord& record, GstAnalyticsRelationMeta* read,
                   const ForeignEntries& foreign) {
  Writer writer(addRelationMeta(buffer, record.scene, foreign.kept.size()), record);
  if (read != nullptr) writer.keep(buffer, read, foreign);
}

}  // namespace vidette

#include "gst/meta/foreign_entries.hpp"

#include <algorithm>

#include "core/objects.hpp"
#include "core/rect.hpp"
#include "gst/meta/marker.hpp"
#include "gst/support/handles.hpp"

namespace vidette {
namespace {

Object objectFrom(GstAnalyticsMtd entry) {
  Object object{.label = orEmpty(g_quark_to_string(gst_analytics_od_mtd_get_obj_type(&entry)))};
  Rect rect;
#if GST_CHECK_VERSION(1, 26, 0)
  gst_analytics_od_mtd_get_oriented_location(&entry, &rect.x, &rect.y, &rect.width, &rect.height,
                                             &object.angle, &object.confidence);
#else
  gst_analytics_od_mtd_get_location(&entry, &rect.x, &rect.y, &rect.width, &rect.height,
                                    &object.confidence);
#endif
  object.box = rect.box();
  // Upstream writes -1 where it has no confidence.
  object.confidence = object.confidence >= 0 ? std::min(object.confidence, 1.0F) : 1;
  return object;
}

void addClasses(GstAnalyticsMtd entry, std::vector<Classification>& list) {
  const auto first = static_cast<std::ptrdiff_t>(list.size());
  for (gsize i = 0; i < gst_analytics_cls_mtd_get_length(&entry); ++i) {
    const float level = gst_analytics_cls_mtd_get_level(&entry, i);
    list.push_back({.label = orEmpty(g_quark_to_string(gst_analytics_cls_mtd_get_quark(&entry, i))),
                    .confidence = level > 0 ? std::min(level, 1.0F) : 0});
  }
  std::ranges::stable_sort(list.begin() + first, list.end(), std::greater{},
                           &Classification::confidence);
}

void setTrack(GstAnalyticsMtd entry, Object& object) {
  guint64 id = 0;
  GstClockTime firstSeen = 0;
  gst_analytics_tracking_mtd_get_info(&entry, &id, &firstSeen, nullptr, nullptr);
  object.trackingId = id;
  object.trackedSinceNs =
      GST_CLOCK_TIME_IS_VALID(firstSeen) ? static_cast<std::int64_t>(firstSeen) : 0;
}

class Reader {
 public:
  Reader(GstAnalyticsRelationMeta* meta, SceneRecord& record)
      : meta_(meta), record_(record), ours_(gst_analytics_relation_get_length(meta)) {}

  ForeignEntries read() && {
    for (const GstAnalyticsMtd& marker : entriesOf(meta_, markerType())) markOurs(marker);
    readBoxes();
    forEachObject(record_.scene.objects, [&](Object& object) { objects_[object.id] = &object; });
    for (const GstAnalyticsMtd& entry : entriesOf(meta_)) {
      if (!ours_[entry.id] && !found_.objectOf.contains(entry.id)) readAttribute(entry);
    }
    return std::move(found_);
  }

 private:
  bool related(guint from, guint to, unsigned types = GST_ANALYTICS_REL_TYPE_ANY) const {
    return (gst_analytics_relation_meta_get_relation(meta_, from, to) & types) != 0;
  }

  void markOurs(GstAnalyticsMtd entry) {
    ours_[entry.id] = true;
    if (record_.mirror == 0)
      return;  // The scene was lost on the way, so the mirror is all there is.
    for (guint id = 0; id < ours_.size(); ++id) ours_[id] = ours_[id] || related(entry.id, id);

    const Marker marker = readMarker(entry);
    std::vector<GstAnalyticsMtd> boxes = entriesOf(meta_, gst_analytics_od_mtd_get_mtd_type());
    std::erase_if(boxes, [&](GstAnalyticsMtd box) { return !related(entry.id, box.id); });
    if (marker.mirror != record_.mirror || boxes.size() != marker.objectIds.size()) return;
    for (std::size_t i = 0; i < boxes.size(); ++i)
      found_.objectOf[boxes[i].id] = marker.objectIds[i];
  }

  void readBoxes() {
    Scene& scene = record_.scene;
    // Above the ids of mirrored objects that a crop has since removed, too.
    int nextId = nextObjectId(scene);
    for (const auto& [entry, id] : found_.objectOf) nextId = std::max(nextId, id + 1);
    for (const GstAnalyticsMtd& entry : entriesOf(meta_, gst_analytics_od_mtd_get_mtd_type())) {
      if (ours_[entry.id]) continue;
      Object object = objectFrom(entry);
      object.id = nextId++;
      std::vector<Object>& siblings = siblingsOf(entry.id);
      found_.objectOf[entry.id] = siblings.emplace_back(std::move(object)).id;
      scene.inferred = scene.inferred || !record_.offeredToModel;
    }
  }

  /// The children of the box that contains this one, else the top level.
  std::vector<Object>& siblingsOf(guint box) {
    std::vector<Object>* siblings = &record_.scene.objects;
    for (const auto& [parent, parentId] : found_.objectOf) {
      if (!related(parent, box, GST_ANALYTICS_REL_TYPE_CONTAIN) &&
          !related(box, parent, GST_ANALYTICS_REL_TYPE_IS_PART_OF)) {
        continue;
      }
      forEachObject(record_.scene.objects, [&, id = parentId](Object& object) {
        if (object.id == id) siblings = &object.objects;
      });
    }
    return *siblings;
  }

  void readAttribute(GstAnalyticsMtd entry) {
    const auto box = std::ranges::find_if(found_.objectOf, [&](const auto& known) {
      return related(known.first, entry.id) || related(entry.id, known.first);
    });
    const bool hasBox = box != found_.objectOf.end();
    Object* owner = hasBox ? objects_[box->second] : nullptr;
    if (hasBox && owner == nullptr) return;  // Its object was cropped away.

    const GstAnalyticsMtdType type = gst_analytics_mtd_get_mtd_type(&entry);
    if (type == gst_analytics_cls_mtd_get_mtd_type()) {
      addClasses(entry, hasBox ? owner->classifications : record_.scene.classifications);
    } else if (type == gst_analytics_tracking_mtd_get_mtd_type() && hasBox) {
      setTrack(entry, *owner);
    } else {
      found_.kept.push_back(entry.id);
    }
  }

  GstAnalyticsRelationMeta* meta_;
  SceneRecord& record_;
  std::vector<bool> ours_;
  std::map<int, Object*> objects_;
  ForeignEntries found_;
};

}  // namespace

ForeignEntries takeInForeignEntries(GstAnalyticsRelationMeta* meta, SceneRecord& record) {
  return Reader(meta, record).read();
}

}  // namespace vidette

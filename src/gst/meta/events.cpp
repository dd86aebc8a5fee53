#include "gst/meta/events.hpp"

#include "gst/meta/scene_meta.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

constexpr const char* kFramelessName = "vidette-frameless-scene";

}  // namespace

void postEvent(GstElement* element, const Event& event, const Scene& scene) {
  GstStructure* fields = gst_structure_new("vidette-event", "start-ns", G_TYPE_INT64, event.startNs,
                                           "end-ns", G_TYPE_INT64, event.endNs, nullptr);
  for (const auto& [key, text] : {std::pair("source", scene.source),
                                  {"id", event.id},
                                  {"type", event.type},
                                  {"name", event.name},
                                  {"direction", event.direction},
                                  {"label", event.label},
                                  {"reason", event.reason},
                                  {"direction-name", event.directionName},
                                  {"from", event.from}}) {
    if (!text.empty())
      gst_structure_set(fields, key, G_TYPE_STRING, validUtf8(text).c_str(), nullptr);
  }
  if (event.trackingId)
    gst_structure_set(fields, "tracking-id", G_TYPE_UINT64, *event.trackingId, nullptr);
  if (event.speedKmh)
    gst_structure_set(fields, "speed-kmh", G_TYPE_DOUBLE, double{*event.speedKmh}, nullptr);
  if (event.count) gst_structure_set(fields, "count", G_TYPE_UINT64, *event.count, nullptr);
  gst_element_post_message(element, gst_message_new_element(GST_OBJECT(element), fields));
}

EventRef wrapFramelessScene(Scene scene) {
  const BufferRef holder(gst_buffer_new());
  setSceneRecord(holder.get(), {std::move(scene)});
  return EventRef(gst_event_new_custom(
      GST_EVENT_CUSTOM_DOWNSTREAM,
      gst_structure_new(kFramelessName, "holder", GST_TYPE_BUFFER, holder.get(), nullptr)));
}

std::optional<Scene> framelessSceneIn(GstEvent* event) {
  if (!gst_event_has_name(event, kFramelessName)) return std::nullopt;
  const GValue* holder = gst_structure_get_value(gst_event_get_structure(event), "holder");
  return sceneRecordOf(gst_value_get_buffer(holder))->scene;
}

}  // namespace vidette

#include "gst/encoding/upright_pixels.hpp"

#include "gst/base/stream_state.hpp"
#include "gst/meta/scene_meta.hpp"
#include "gst/support/graph.hpp"

namespace vidette {
namespace {

GstPadProbeReturn dropOrientation(GstPadProbeInfo* info) {
  GstEvent* event = gst_pad_probe_info_get_event(info);
  if (GST_EVENT_TYPE(event) == GST_EVENT_TAG) {
    GstTagList* tags = nullptr;
    gst_event_parse_tag(event, &tags);
    tags = gst_tag_list_copy(tags);
    gst_tag_list_remove_tag(tags, GST_TAG_IMAGE_ORIENTATION);
    info->data = gst_event_new_tag(tags);
    gst_event_unref(event);
  }
  return GST_PAD_PROBE_OK;
}

}  // namespace

void linkUpright(GstElement* pipeline, GstElement* from, GstElement* to) {
  link({from, to});
  addProbe(to, padOf(to, "sink").get(), GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, dropOrientation);
  // videoflip's own automatic mode misses every turn that keeps the size, because the tag comes
  // after the caps. So it is put in at the first frame, when the turn is known.
  addProbe(from, padOf(from, "src").get(), GST_PAD_PROBE_TYPE_BUFFER, [=](GstPadProbeInfo* info) {
    const Orientation orientation =
        sceneRecordOf(gst_pad_probe_info_get_buffer(info))->scene.orientation;
    if (orientation != Orientation::Upright) {
      GstElement* converter = addElement(pipeline, "videoconvert");
      GstElement* flip = addElement(pipeline, "videoflip");
      g_object_set(flip, "video-direction", methodFor(orientation), nullptr);
      gst_element_unlink(from, to);
      link({from, converter, flip, to});
      for (GstElement* added : {flip, converter}) gst_element_sync_state_with_parent(added);
    }
    return GST_PAD_PROBE_REMOVE;
  });
}

}  // namespace vidette

#include "gst/meta/metadata_filter.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace vidette {

EventRef withoutMetadata(EventRef event) {
  if (GST_EVENT_TYPE(event.get()) == GST_EVENT_TOC) return nullptr;
  if (GST_EVENT_TYPE(event.get()) != GST_EVENT_TAG) return event;
  GstTagList* given = nullptr;
  gst_event_parse_tag(event.get(), &given);
  GstTagList* kept = gst_tag_list_new_empty();
  gst_tag_list_set_scope(kept, gst_tag_list_get_scope(given));
  if (const GValue* orientation = gst_tag_list_get_value_index(given, GST_TAG_IMAGE_ORIENTATION, 0))
    gst_tag_list_add_value(kept, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, orientation);
  return EventRef(gst_event_new_tag(kept));
}

void removeMetadata(GstBuffer* buffer) {
  // Others' metas stay too, since an application may need its own, and no encoder knows them.
  static constexpr auto kWritten = std::to_array<std::string_view>(
      {"GstVideoCaptionMetaAPI", "GstVideoTimeCodeMetaAPI", "GstAncillaryMetaAPI",
       "GstVideoSEIUserDataUnregisteredMetaAPI"});
  gst_buffer_foreach_meta(
      buffer,
      [](GstBuffer* /*buffer*/, GstMeta** meta, void* /*data*/) -> gboolean {
        if (std::ranges::count(kWritten, g_type_name((*meta)->info->api)) > 0) *meta = nullptr;
        return TRUE;
      },
      nullptr);
}

}  // namespace vidette

#pragma once

#include <gst/gst.h>

#include <memory>

namespace vidette {

/// A meta that holds a value. Copies of a buffer share it, so it is never changed in place.
template <typename Value>
struct ValueMeta {
  GstMeta meta;
  std::shared_ptr<const Value> value;

  /// Call it once. `tags` ends in null and lasts for ever.
  static const GstMetaInfo* registerAs(const char* api, const char* name, const char** tags,
                                       GstMetaTransformFunction transform) {
    return gst_meta_register(
        gst_meta_api_type_register(api, tags), name, sizeof(ValueMeta),
        [](GstMeta* own, void* /*parameters*/, GstBuffer* /*buffer*/) -> gboolean {
          std::construct_at(&of(own).value);
          return TRUE;
        },
        [](GstMeta* own, GstBuffer* /*buffer*/) { std::destroy_at(&of(own).value); }, transform);
  }

  /// A transform for a value that holds for any copy of the whole buffer.
  static gboolean carryOnCopy(GstBuffer* target, GstMeta* own, GstBuffer* /*source*/, GQuark type,
                              void* data) {
    if (!GST_META_TRANSFORM_IS_COPY(type) || static_cast<GstMetaTransformCopy*>(data)->region)
      return FALSE;
    set(target, own->info, of(own).value);
    return TRUE;
  }

  static ValueMeta& of(GstMeta* own) { return *reinterpret_cast<ValueMeta*>(own); }

  static std::shared_ptr<const Value> get(GstBuffer* buffer, const GstMetaInfo* info) {
    GstMeta* own = gst_buffer_get_meta(buffer, info->api);
    return own != nullptr ? of(own).value : nullptr;
  }

  /// Replaces the meta of a writable buffer, and puts it after the other metas.
  static void set(GstBuffer* buffer, const GstMetaInfo* info, std::shared_ptr<const Value> held) {
    if (GstMeta* old = gst_buffer_get_meta(buffer, info->api)) gst_buffer_remove_meta(buffer, old);
    of(gst_buffer_add_meta(buffer, info, nullptr)).value = std::move(held);
  }
};

}  // namespace vidette

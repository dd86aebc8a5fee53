#include "gst/meta/scene_meta.hpp"

#include <gst/video/video.h>

#include <array>
#include <optional>

#include "core/objects.hpp"
#include "gst/meta/annotations.hpp"
#include "gst/meta/transforms.hpp"

namespace vidette {
namespace {

struct SceneMeta {
  GstMeta meta;
  std::shared_ptr<const SceneRecord> record;
};

const GstMetaInfo* metaInfo();

SceneMeta* metaOf(GstBuffer* buffer) {
  return reinterpret_cast<SceneMeta*>(gst_buffer_get_meta(buffer, metaInfo()->api));
}

void attach(GstBuffer* buffer, std::shared_ptr<const SceneRecord> record) {
  if (SceneMeta* old = metaOf(buffer)) gst_buffer_remove_meta(buffer, &old->meta);
  reinterpret_cast<SceneMeta*>(gst_buffer_add_meta(buffer, metaInfo(), nullptr))->record =
      std::move(record);
}

/// A compositor brings several pictures, and so several scenes, to one buffer.
SceneRecord merged(SceneRecord first, Scene second) {
  forEachObject(second.objects, [](Object& object) { object.id = -1; });
  std::ranges::move(second.objects, std::back_inserter(first.scene.objects));
  std::ranges::move(second.candidates, std::back_inserter(first.scene.candidates));
  return first;
}

bool carry(GstBuffer* target, const SceneMeta& meta, GstBuffer* source, GQuark type, void* data) {
  if (GST_META_TRANSFORM_IS_COPY(type)) {
    if (static_cast<GstMetaTransformCopy*>(data)->region) return false;
    attach(target, meta.record);
    restoreMirror(source, target);
    return true;
  }
  SceneRecord record = *meta.record;
  if (!applyTransform(record.scene, type, data)) return false;
  const SceneMeta* present = target != source ? metaOf(target) : nullptr;
  setSceneRecord(target, present != nullptr ? merged(*present->record, std::move(record.scene))
                                            : std::move(record));
  return true;
}

const GstMetaInfo* registerMeta() {
  static std::array<const char*, 4> tags{GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                                         GST_META_TAG_VIDEO_ORIENTATION_STR, nullptr};
  return gst_meta_register(
      gst_meta_api_type_register("VdtSceneMetaAPI", tags.data()), "VdtSceneMeta", sizeof(SceneMeta),
      [](GstMeta* meta, void* /*parameters*/, GstBuffer* /*buffer*/) -> gboolean {
        std::construct_at(&reinterpret_cast<SceneMeta*>(meta)->record);
        return TRUE;
      },
      [](GstMeta* meta, GstBuffer* /*buffer*/) {
        std::destroy_at(&reinterpret_cast<SceneMeta*>(meta)->record);
      },
      [](GstBuffer* target, GstMeta* meta, GstBuffer* source, GQuark type, void* data) -> gboolean {
        try {
          return carry(target, *reinterpret_cast<SceneMeta*>(meta), source, type, data);
        } catch (const std::bad_alloc&) {
          return FALSE;
        }
      });
}

const GstMetaInfo* metaInfo() {
  static const GstMetaInfo* const kInfo = registerMeta();
  return kInfo;
}

}  // namespace

std::shared_ptr<const SceneRecord> sceneRecordOf(GstBuffer* buffer) {
  const SceneMeta* meta = metaOf(buffer);
  return meta != nullptr ? meta->record : nullptr;
}

void setSceneRecord(GstBuffer* buffer, SceneRecord record) {
  attach(buffer, std::make_shared<const SceneRecord>(std::move(record)));
}

}  // namespace vidette

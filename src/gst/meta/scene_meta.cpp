#include "gst/meta/scene_meta.hpp"

#include <gst/video/video.h>

#include <array>

#include "core/objects.hpp"
#include "gst/meta/annotations.hpp"
#include "gst/meta/transforms.hpp"
#include "gst/meta/value_meta.hpp"

namespace vidette {
namespace {

using SceneMeta = ValueMeta<SceneRecord>;

/// A compositor brings several pictures, and so several scenes, to one buffer.
SceneRecord merged(SceneRecord first, Scene second) {
  forEachObject(second.objects, [](Object& object) { object.id = -1; });
  std::ranges::move(second.objects, std::back_inserter(first.scene.objects));
  std::ranges::move(second.candidates, std::back_inserter(first.scene.candidates));
  return first;
}

bool carry(GstBuffer* target, GstMeta* meta, GstBuffer* source, GQuark type, void* data) {
  if (GST_META_TRANSFORM_IS_COPY(type)) {
    if (!SceneMeta::carryOnCopy(target, meta, source, type, data)) return false;
    restoreMirror(source, target);
    return true;
  }
  SceneRecord record = *SceneMeta::of(meta).value;
  if (!applyTransform(record.scene, type, data)) return false;
  const auto present = target != source ? sceneRecordOf(target) : nullptr;
  setSceneRecord(target, present ? merged(*present, std::move(record.scene)) : std::move(record));
  return true;
}

const GstMetaInfo* sceneMetaInfo() {
  static std::array<const char*, 4> tags{GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                                         GST_META_TAG_VIDEO_ORIENTATION_STR, nullptr};
  static const GstMetaInfo* const kInfo = SceneMeta::registerAs(
      "VdtSceneMetaAPI", "VdtSceneMeta", tags.data(),
      [](GstBuffer* target, GstMeta* meta, GstBuffer* source, GQuark type, void* data) -> gboolean {
        try {
          return carry(target, meta, source, type, data);
        } catch (const std::bad_alloc&) {
          return FALSE;
        }
      });
  return kInfo;
}

}  // namespace

std::shared_ptr<const SceneRecord> sceneRecordOf(GstBuffer* buffer) {
  return SceneMeta::get(buffer, sceneMetaInfo());
}

void setSceneRecord(GstBuffer* buffer, SceneRecord record) {
  SceneMeta::set(buffer, sceneMetaInfo(), std::make_shared<const SceneRecord>(std::move(record)));
}

}  // namespace vidette

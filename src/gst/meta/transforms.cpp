#include "gst/meta/transforms.hpp"

#include <gst/video/video.h>

#include "core/mapping.hpp"

namespace vidette {
namespace {

Size sizeOf(const GstVideoInfo* info) {
  return {info->width, info->height};
}

#if GST_CHECK_VERSION(1, 28, 0)
bool applyMatrix(Scene& scene, const GstVideoMetaTransformMatrix& transform) {
  const auto& m = transform.matrix;
  if (m[2][0] != 0 || m[2][1] != 0 || m[2][2] != 1) return false;
  // The matrix maps pixel indices, so a mirrored axis starts one pixel short of the far edge.
  const auto offset = [](const auto& row) {
    return row[2] - std::min(row[0], 0.0F) - std::min(row[1], 0.0F);
  };
  const Mapping inner{m[0][0], m[0][1], offset(m[0]), m[1][0], m[1][1], offset(m[1])};
  const GstVideoRectangle& from = transform.in_rectangle;
  const GstVideoRectangle& to = transform.out_rectangle;
  const Mapping mapping = Mapping::scaling(scene.size, sizeOf(transform.in_info))
                              .then(Mapping::translation(-from.x, -from.y))
                              .then(inner)
                              .then(Mapping::translation(to.x, to.y));
  if (mapping == Mapping::toUpright(scene.orientation, scene.size)) {
    scene.orientation = Orientation::Upright;
  }
  scene.size = sizeOf(transform.out_info);
  mapObjects(scene, mapping, intersection({to.x, to.y, to.w, to.h}, Rect::of(scene.size)).box());
  return true;
}
#endif

}  // namespace

bool applyTransform(Scene& scene, GQuark type, void* data) {
#if GST_CHECK_VERSION(1, 28, 0)
  if (GST_VIDEO_META_TRANSFORM_IS_MATRIX(type)) {
    return applyMatrix(scene, *static_cast<GstVideoMetaTransformMatrix*>(data));
  }
#endif
  if (!GST_VIDEO_META_TRANSFORM_IS_SCALE(type)) return false;
  const Size size = sizeOf(static_cast<GstVideoMetaTransform*>(data)->out_info);
  mapScene(scene, Mapping::scaling(scene.size, size), size);
  return true;
}

}  // namespace vidette

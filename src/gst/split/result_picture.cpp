#include "gst/split/result_picture.hpp"

#include "core/grids.hpp"
#include "gst/meta/annotations.hpp"
#include "gst/support/pads.hpp"
#include "gst/support/video_frame.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

void scaleInto(GstSample* frame, GstVideoInfo& info, GstBuffer* target) {
  GstVideoInfo given;
  gst_video_info_from_caps(&given, gst_sample_get_caps(frame));
  given.fps_n = info.fps_n;
  given.fps_d = info.fps_d;
  const Owned<GstVideoConverter, gst_video_converter_free> converter(
      gst_video_converter_new(&given, &info, nullptr));
  GstVideoFrame from;
  GstVideoFrame to;
  if (!converter || !gst_video_frame_map(&from, &given, gst_sample_get_buffer(frame), GST_MAP_READ))
    return;
  if (gst_video_frame_map(&to, &info, target, GST_MAP_WRITE)) {
    gst_video_converter_frame(converter.get(), &from, &to);
    gst_video_frame_unmap(&to);
  }
  gst_video_frame_unmap(&from);
}

}  // namespace

CapsRef ResultPicture::capsFor(const Scene& scene, std::pair<int, int> rate, GstCaps* allowed) {
  constexpr Size kPanel{360, 120};  // For sound, which has no picture.
  Size size = scene.durationNs ? kPanel : scene.size;
  if (!scene.enlargement.tiles.empty()) {
    const Point cell = scene.enlargement.tiles[0].right;
    const auto factor = static_cast<int>(std::lround(1 / std::hypot(cell.x, cell.y)));
    size = {size.width * factor, size.height * factor};
  }
  CapsRef caps(gst_caps_intersect_full(parseCaps(kResultPictureCaps).get(), allowed,
                                       GST_CAPS_INTERSECT_FIRST));
  caps.reset(gst_caps_make_writable(gst_caps_truncate(caps.release())));
  GstStructure* video = gst_caps_get_structure(caps.get(), 0);
  for (const auto& [field, side] : {std::pair("width", size.width), {"height", size.height}}) {
    if (!gst_structure_has_field(video, field))
      gst_structure_set(video, field, G_TYPE_INT, side, nullptr);
    gst_structure_fixate_field_nearest_int(video, field, side);
  }
  for (const auto& [field, value] :
       {std::pair("framerate", rate), {"pixel-aspect-ratio", {1, 1}}}) {
    if (!gst_structure_has_field(video, field))
      gst_structure_set(video, field, GST_TYPE_FRACTION, value.first, value.second, nullptr);
    gst_structure_fixate_field_nearest_fraction(video, field, value.first, value.second);
  }
  return CapsRef(gst_caps_fixate(caps.release()));
}

BufferRef ResultPicture::draw(SceneRecord record, GstSample* frame, const GstCaps* caps) {
  constexpr int kMaxSide = 16384;
  GstVideoInfo info;
  if (!gst_video_info_from_caps(&info, caps) || std::max(info.width, info.height) > kMaxSide)
    fail("cannot draw a picture of ", textOf(caps));
  BufferRef buffer(gst_buffer_new_allocate(nullptr, info.size, nullptr));
  gst_buffer_memset(buffer.get(), 0, 0, info.size);
  if (frame != nullptr) scaleInto(frame, info, buffer.get());
  Scene& scene = record.scene;
  const Size size{info.width, info.height};
  mapScene(scene, scene.size == Size{} ? Mapping{} : Mapping::scaling(scene.size, size), size);
  overlay_.draw(scene, VideoFrame(buffer.get(), info, scene.orientation, GST_MAP_READWRITE).view(),
                {});
  scene.enlargement = {};
  setSceneRecord(buffer.get(), std::move(record));
  return buffer;
}

}  // namespace vidette

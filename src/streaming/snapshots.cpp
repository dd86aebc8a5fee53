#include "streaming/snapshots.hpp"

#include "core/mapping.hpp"
#include "gst/support/picture_file.hpp"

namespace vidette {
namespace {

ImageView viewOf(Snapshot& snapshot) {
  return ImageView::packed(snapshot.rgb.data(), snapshot.size, 3);
}

}  // namespace

void Snapshot::write(const std::string& path) const {
  writePicture(rgb, size, path);
}

void SnapshotTaker::see(const Scene& scene) {
  if (!hiding_.empty()) secrets_ = memory_.update(secretsIn(scene, hiding_), scene, scene.inferred);
}

Snapshot SnapshotTaker::ofObject(const Object& object, const MapFrame& frame) const {
  constexpr float kGrowth = 1.2F;
  const Box box = boundsOf(cornersOf(object.box, object.angle));
  return cut(boxAround(box.center(), kGrowth * box.width, kGrowth * box.height), frame);
}

Snapshot SnapshotTaker::ofFrame(const Object& marked, const MapFrame& frame) {
  Snapshot snapshot = cut(kEverywhere, frame);
  overlay_.draw({.size = snapshot.size, .objects = {marked}}, viewOf(snapshot),
                {.labels = hiding_.empty()});
  return snapshot;
}

Snapshot SnapshotTaker::cut(const Box& box, const MapFrame& frame) const {
  const std::unique_ptr<VideoFrame> pixels = frame();
  const ImageView& image = pixels->view();
  const Rect upright =
      intersection(covering(box), Rect::of(uprightSize(image.size, image.orientation)));
  if (upright.empty()) return {};
  Snapshot snapshot{upright.size(),
                    std::vector<std::uint8_t>(std::size_t{3} * upright.width * upright.height)};
  readRgb(image,
          rounded(Mapping::toUpright(image.orientation, image.size).inverse()(upright.box())),
          snapshot.rgb.data());
  std::vector<Secret> secrets = secrets_;
  for (Secret& secret : secrets)
    secret.box = Mapping::translation(-upright.x, -upright.y)(secret.box);
  hide(viewOf(snapshot), secrets);
  return snapshot;
}

}  // namespace vidette

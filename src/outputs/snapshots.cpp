#include "outputs/snapshots.hpp"

#include <utility>

#include "core/grids.hpp"
#include "core/jpeg.hpp"
#include "core/mapping.hpp"
#include "preprocess/rgb_copy.hpp"
#include "util/fail.hpp"
#include "util/partial_file.hpp"
#include "util/wall_time.hpp"

namespace vidette {
namespace {

ImageView canvasOf(Image& image) {
  return ImageView::packed(image.rgb.data(), image.size, 3);
}

}  // namespace

void SnapshotTaker::see(const Scene& scene) {
  // Track ids start again with the process, and a camera's past cannot be run again.
  if (!std::exchange(begun_, true) && scene.utcNs) start_ += concat(*scene.utcNs / kSecondNs, "-");
  if (hiding_.empty()) return;
  secrets_ = memory_.update(secretsIn(scene, hiding_), scene, scene.inferred);
  fixed_.addTo(secrets_, scene, hiding_);
  // A face detector has a few weak candidates in nearly every picture.
  found_ =
      found_ ||
      !secretsIn({.objects = scene.objects, .segmentation = scene.segmentation}, hiding_).empty();
}

Image SnapshotTaker::ofObject(const Object& object, const MapFrame& frame) const {
  constexpr float kGrowth = 1.2F;
  const Box box = boundsOf(cornersOf(object.box, object.angle));
  return cut(boxAround(box.center(), kGrowth * box.width, kGrowth * box.height), frame);
}

Image SnapshotTaker::ofFrame(Scene marked, const MapFrame& frame) {
  Image snapshot = cut(kEverywhere, frame);
  marked.size = snapshot.size;
  // What was read of an object, such as a name or a plate, may be what is being hidden.
  for (Object& own : marked.objects) {
    if (!hiding_.empty())
      own = {.label = own.label,
             .confidence = own.confidence,
             .box = own.box,
             .angle = own.angle,
             .trackingId = own.trackingId,
             .speedKmh = own.speedKmh};
  }
  overlay_.draw(marked, canvasOf(snapshot), {});
  return snapshot;
}

Image SnapshotTaker::cut(const Box& box, const MapFrame& frame) const {
  const std::shared_ptr<const ImageView> pixels = frame();
  const ImageView& image = *pixels;
  const Rect upright =
      intersection(covering(box), Rect::of(uprightSize(image.size, image.orientation)));
  if (upright.empty()) return {};
  Image snapshot = cropOf(image, upright);
  std::vector<Secret> secrets = secrets_;
  const Mapping toSnapshot = Mapping::translation(-upright.x, -upright.y);
  for (Secret& secret : secrets) {
    secret.box = toSnapshot(secret.box);
    layGrid(secret.shape, toFrame(secret.shape).then(toSnapshot));
  }
  hide(canvasOf(snapshot), secrets);
  return snapshot;
}

std::string SnapshotTaker::save(const Image& picture, const std::string& name) const {
  std::string path = concat(start_, name, ".jpg");
  writeWholeFile(path, encodeJpeg(picture.rgb, picture.size));
  return path;
}

}  // namespace vidette

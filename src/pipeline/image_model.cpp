#include <utility>

#include "analytics/class_limits.hpp"
#include "core/objects.hpp"
#include "draw/overlay.hpp"
#include "gst/inference/enrol.hpp"
#include "gst/source/first_frame.hpp"
#include "gst/support/initialize.hpp"
#include "job/checks.hpp"
#include "pipeline/stages.hpp"
#include "preprocess/crops.hpp"
#include "preprocess/rgb_copy.hpp"
#include "util/fail.hpp"
#include "util/text_file.hpp"

namespace vidette {
namespace {

Scene resultOf(const LoadedStage& loaded, const Sample& sample) {
  Scene found = runOnce(loaded.executor, sample);
  // Loading has enrolled any gallery.
  identify(found, galleryOf(loaded.executor, nullptr, {}, {}), loaded.executor->model().info);
  return found;
}

/// `latest` is the last chained stage that found objects in objects, if there was one.
void runOnObjects(const LoadedStage& loaded, const ImageView& image, const std::string& latest,
                  std::vector<Object>& objects, bool top = true) {
  const Model& model = loaded.executor->model();
  const std::vector<std::string>& classes = loaded.stage.objectClasses;
  for (Object& object : objects) {
    runOnObjects(loaded, image, latest, object.objects, false);
    const bool isLatest = latest.empty() ? top : !top && object.stage == latest;
    if (!(classes.empty() ? isLatest : isOneOf(object, classes))) continue;
    if (const auto placed = placeObject(model.info.preprocess, image, object)) {
      object.crops.push_back({model.stage(), placed->crop.box, placed->crop.angle});
      absorb(object, resultOf(loaded, {image, placed->placement}));
    }
  }
}

}  // namespace

struct ImageModel::Impl {
  std::vector<LoadedStage> onFrames;
  std::vector<LoadedStage> onObjects;
};

ImageModel::ImageModel(const Stage& stage, const std::function<void(const std::string&)>& note)
    : ImageModel(std::vector{stage}, note) {}

ImageModel::ImageModel(const std::vector<Stage>& stages,
                       const std::function<void(const std::string&)>& note) {
  checkStages(stages);
  if (stages.empty() || stages.front().chained)
    fail<UsageError>("a chained model needs one before it, or a pipeline");
  for (const Stage& stage : stages) {
    if (stage.tiles || stage.motion || stage.interval != 1)
      fail<UsageError>("tiles, motion and intervals need a pipeline");
  }
  initializeGStreamer();
  std::vector<LoadedStage> loaded;
  Stages all =
      Stages::load({.stages = stages}, loaded, note ? note : [](const std::string& /*text*/) {});
  if (!all.onSound.empty())
    fail<UsageError>(all.onSound[0].executor->model().stage(), " takes sound");
  std::ranges::move(all.onObjects, std::back_inserter(all.forTracking));
  impl_ = std::make_unique<Impl>(all.onFrames, all.forTracking);
}

ImageModel::~ImageModel() = default;

Scene ImageModel::run(const Picture& picture) const {
  const ImageView image = viewOf(picture);
  Scene scene{.size = image.size, .inferred = true};
  for (const LoadedStage& loaded : impl_->onFrames) {
    Scene found =
        resultOf(loaded, Sample::of(loaded.executor->model().info, image, Rect::of(image.size)));
    ClassLimits(loaded.stage).apply(found, image.size);
    absorb(scene, std::move(found));
    numberNewObjects(scene);
  }
  std::string latest;
  for (const LoadedStage& loaded : impl_->onObjects) {
    runOnObjects(loaded, image, latest, scene.objects);
    numberNewObjects(scene);
    if (const Model& model = loaded.executor->model(); model.family().findsObjects())
      latest = model.stage();
  }
  return scene;
}

std::string ImageModel::takeDoubt() const {
  std::string doubt;
  for (const auto* kind : {&impl_->onFrames, &impl_->onObjects}) {
    for (const LoadedStage& loaded : *kind) {
      if (doubt.empty())
        loaded.executor->model().tellDoubt([&](const std::string& text) { doubt = text; });
    }
  }
  return doubt;
}

Image readImage(const std::string& path) {
  requireFile(path, "image");
  initializeGStreamer();
  const FirstFrame frame(std::filesystem::absolute(path));
  return cropOf(frame.view(), Rect::of(uprightSize(frame.view().size, frame.view().orientation)));
}

Image annotated(const Picture& picture, const Scene& scene) {
  Image copy = cropOf(viewOf(picture), Rect::of(picture.size));
  Scene shown = upright(scene);
  bringInto({.size = copy.size}, shown);
  shown.size = copy.size;
  Overlay().draw(shown, ImageView::packed(copy.rgb.data(), copy.size, 3), {});
  return copy;
}

}  // namespace vidette

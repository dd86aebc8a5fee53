#include "core/objects.hpp"
#include "gst/inference/enrol.hpp"
#include "gst/support/initialize.hpp"
#include "gst/support/picture_file.hpp"
#include "job/checks.hpp"
#include "job/model_instances.hpp"
#include "job/source_settings.hpp"
#include "util/fail.hpp"

namespace vidette {

struct ImageModel::Impl {
  std::shared_ptr<Executor> executor;
  const Gallery* gallery;
};

ImageModel::ImageModel(const Stage& stage, const std::function<void(const std::string&)>& note) {
  checkStages({stage});
  if (stage.chained || stage.tiles || stage.motion || stage.interval != 1)
    fail<UsageError>("chains, tiles, motion and intervals need a pipeline");
  initializeGStreamer();
  const Notify notify = note ? note : [](const std::string& /*text*/) {};
  const std::shared_ptr<Executor> executor = acquireExecutor("", ModelOptions{stage}, notify);
  if (executor->model().info.sound) fail<UsageError>(executor->model().stage(), " takes sound");
  impl_ = std::make_unique<Impl>(executor, galleryOf(executor, nullptr, {}, notify));
}

ImageModel::~ImageModel() = default;

Scene ImageModel::run(const Picture& picture) const {
  const ImageView image = viewOf(picture);
  const ModelInfo& model = impl_->executor->model().info;
  Scene found = runOnce(impl_->executor, Sample::of(model, image, Rect::of(image.size)));
  identify(found, impl_->gallery, model);
  Scene scene{.size = image.size, .inferred = true};
  absorb(scene, std::move(found));
  numberNewObjects(scene);
  return scene;
}

std::string ImageModel::takeDoubt() const {
  std::string doubt;
  impl_->executor->model().tellDoubt([&](const std::string& text) { doubt = text; });
  return doubt;
}

}  // namespace vidette

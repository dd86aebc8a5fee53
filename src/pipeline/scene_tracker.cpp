#include "vidette/scene_tracker.hpp"

#include "analytics/recount.hpp"
#include "analytics/site.hpp"
#include "analytics/tracker.hpp"
#include "core/objects.hpp"
#include "util/fail.hpp"

namespace vidette {

struct SceneTracker::Impl {
  Tracker tracker;
  SiteWatch watch;
};

SceneTracker::SceneTracker(const Site& site, const std::string& startTime)
    : impl_(std::make_unique<Impl>(
          Tracker(),
          SiteWatch(site, startTime.empty() ? std::nullopt : std::optional(WallTime(startTime))))) {
  if (std::ranges::any_of(site.rules,
                          [](const Rule& own) { return !own.publish.empty() || own.clip; }))
    fail<UsageError>("a rule's destinations and clips need a pipeline");
}

SceneTracker::~SceneTracker() = default;

void SceneTracker::update(Scene& scene) {
  if (scene.size == Size{} && !isEmpty(impl_->watch.site()))
    fail<UsageError>("lines, zones and ground points need the frame's size");
  forgetSite(scene);
  scene.hiddenTracks.clear();
  for (Object& object : scene.objects) object.trackingId.reset();
  impl_->watch.ignore(scene);
  impl_->tracker.update(scene, scene.inferred);
  impl_->watch.update(scene, scene.inferred, true);
  numberNewObjects(scene);
}

std::vector<std::string> SceneTracker::takeNotes() {
  return impl_->watch.takeDoubts();
}

}  // namespace vidette

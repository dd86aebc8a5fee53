#include "pipeline/job_models.hpp"

#include <set>

#include "util/fail.hpp"

namespace vidette {

Stages JobModels::load(const Input& input) {
  if (input.records) return {};
  const std::scoped_lock lock(cache_->mutex);
  return Stages::load(*input.settings, cache_->stages, notify_);
}

void JobModels::keepOnly(const std::vector<Stages>& used) {
  std::set<const Executor*> kept;
  for (const Stages& own : used) {
    for (const auto* kind : {&own.onFrames, &own.forTracking, &own.onObjects, &own.onSound}) {
      for (const LoadedStage& stage : *kind) kept.insert(stage.executor.get());
    }
  }
  const std::scoped_lock lock(cache_->mutex);
  std::erase_if(cache_->stages,
                [&](const LoadedStage& own) { return !kept.contains(own.executor.get()); });
}

void JobModels::watch(Executor::OnHang onHang) {
  if (const std::unique_lock lock(cache_->mutex, std::try_to_lock); lock) watched_ = cache_->stages;
  for (const LoadedStage& stage : watched_) {
    if (stage.executor->watch(onHang) && onHang == Executor::OnHang::Wait)
      notify_(concat("the model ", stage.executor->model().stage(),
                     " has not answered for a long time, and may have hung"));
  }
}

std::vector<Summary::Step> JobModels::steps() const {
  const std::scoped_lock lock(cache_->mutex);
  std::vector<Summary::Step> steps;
  for (const LoadedStage& stage : cache_->stages) {
    const Model& model = stage.executor->model();
    const RunnerClocks& clocks = stage.executor->clocks();
    steps.push_back(stepOf("preprocess", clocks.preprocess));
    steps.push_back(stepOf(
        concat("infer ", model.stage(), " (", model.backend, ", ", model.network->device, ")"),
        clocks.inference));
    steps.push_back(stepOf("postprocess", clocks.decode));
  }
  return steps;
}

void JobModels::release() {
  watched_.clear();
  cache_.reset();
}

Summary::Step stepOf(std::string name, const StepClock& clock) {
  const StepClock::Reading time = clock.read();
  return {std::move(name), time.calls, time.cpuSeconds, time.wallSeconds};
}

}  // namespace vidette

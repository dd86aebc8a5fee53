#include "streaming/stages.hpp"

#include "core/fail.hpp"
#include "core/objects.hpp"
#include "gst/inference/enrol.hpp"
#include "model/instances.hpp"
#include "streaming/stage_options.hpp"

namespace vidette {
namespace {

using Finders = std::vector<std::shared_ptr<Executor>>;

bool canFind(const Model& model, const std::string& name) {
  const std::vector<std::string>& names = model.info.decoding.labels.names;
  return parseNumber(name) || std::ranges::any_of(names, [&](const std::string& label) {
           return lowercase(label) == lowercase(name);
         });
}

/// The latest model that finds what a chained stage runs on.
std::shared_ptr<Executor> finderFor(const LoadedStage& chained, const Finders& finders) {
  const std::string& stage = chained.executor->model().stage();
  if (finders.empty())
    fail<UsageError>(stage, " is to run on objects, but no model before it finds any");
  std::shared_ptr<Executor> finder = finders.back();
  for (const std::string& name : chained.stage.objectClasses) {
    const auto found = std::find_if(finders.rbegin(), finders.rend(),
                                    [&](const auto& own) { return canFind(own->model(), name); });
    if (found == finders.rend())
      fail<UsageError>(stage, " is to run on '", name, "', but no model before it has that class");
    finder = *found;
  }
  return finder;
}

}  // namespace

Stages Stages::load(const Job& job, const Notify& notify) {
  Stages stages;
  for (const Stage& stage : job.stages) {
    LoadedStage loaded{stage, acquireExecutor("", optionsOf(stage), notify)};
    const Model& model = loaded.executor->model();
    if (stage.chained) requireChainable(model.info);
    stages.enlargement = std::max(stages.enlargement, model.info.recognition.fit.enlargement);
    (stage.chained      ? stages.onObjects
     : model.info.sound ? stages.onSound
                        : stages.onFrames)
        .push_back(std::move(loaded));
  }
  const Outputs& outputs = job.outputs;
  if (stages.onFrames.empty() &&
      (!outputs.annotated.empty() || outputs.show || !outputs.mot.empty()))
    fail<UsageError>("there is nothing to draw or track: no model of the job takes pictures");

  Finders finders;
  for (const auto* kind : {&stages.onFrames, &stages.onObjects}) {
    for (const LoadedStage& loaded : *kind) {
      galleryOf(loaded.executor, loaded.stage.chained ? finderFor(loaded, finders) : nullptr,
                loaded.stage.objectClasses, notify);
      if (loaded.executor->model().family().findsObjects()) finders.push_back(loaded.executor);
    }
  }
  return stages;
}

}  // namespace vidette

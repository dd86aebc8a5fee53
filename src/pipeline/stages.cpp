#include "pipeline/stages.hpp"

#include <optional>
#include <utility>

#include "analytics/class_limits.hpp"
#include "analytics/site.hpp"
#include "core/objects.hpp"
#include "gst/inference/enrol.hpp"
#include "job/fingerprint.hpp"
#include "job/model_instances.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

using Finders = std::vector<std::shared_ptr<Executor>>;

bool canFind(const Model& model, const std::vector<std::string>& names, std::size_t place) {
  return parseNumber(names[place]) ||
         std::ranges::any_of(model.info.decoding.labels.names, [&](const std::string& label) {
           return std::ranges::count(namesOfClass(label, -1, names), place) > 0;
         });
}

/// The latest model that finds what a chained stage runs on.
std::shared_ptr<Executor> finderFor(const LoadedStage& chained, const Finders& finders) {
  const std::string& stage = chained.executor->model().stage();
  if (finders.empty())
    fail<UsageError>(stage, " is a chained model, but no model before it detects objects");
  std::shared_ptr<Executor> finder = finders.back();
  const std::vector<std::string>& names = chained.stage.objectClasses;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto found = std::find_if(finders.rbegin(), finders.rend(), [&](const auto& own) {
      return canFind(own->model(), names, i);
    });
    if (found == finders.rend())
      fail<UsageError>(stage, " is set to run on '", names[i],
                       "', but no model before it has that class");
    finder = *found;
  }
  return finder;
}

/// Those that pass the stage's own choice of classes.
std::vector<Classification> classesOf(const LoadedStage& loaded) {
  std::vector<Classification> classes;
  const std::vector<std::string>& names = loaded.executor->model().info.decoding.labels.names;
  for (std::size_t id = 0; id < names.size(); ++id) {
    const Classification one{.label = names[id], .classId = static_cast<int>(id)};
    if (loaded.stage.classes.empty() || isOneOf(one, loaded.stage.classes)) classes.push_back(one);
  }
  return classes;
}

/// Whether it may give labels that are not known ahead.
bool hasOpenClasses(const LoadedStage& loaded) {
  const Model& model = loaded.executor->model();
  return !loaded.stage.gallery.empty() ||
         (model.family().findsObjects() && model.info.decoding.labels.names.empty());
}

/// The first of the names that none of the stages gives.
std::optional<std::string> missingClass(const std::vector<std::string>& names,
                                        const std::vector<LoadedStage>& stages) {
  if (names.empty() || std::ranges::any_of(stages, hasOpenClasses)) return std::nullopt;
  std::vector<bool> given(names.size());
  for (const LoadedStage& loaded : stages) {
    for (const Classification& one : classesOf(loaded)) {
      for (const std::size_t place : namesOfClass(one.label, one.classId, names))
        given[place] = true;
    }
  }
  const auto missing = std::find(given.begin(), given.end(), false);
  return missing == given.end() ? std::nullopt : std::optional(names[missing - given.begin()]);
}

/// A misspelt class would hide nothing, count nothing, or find everyone without it.
void checkClasses(const SourceSettings& settings, const std::vector<LoadedStage>& stages) {
  const auto require = [&](const std::vector<std::string>& names, const std::string& user) {
    const std::optional<std::string> name = missingClass(names, stages);
    if (!name) return;
    std::vector<std::string> labels;
    for (const LoadedStage& loaded : stages) {
      for (const Classification& one : classesOf(loaded)) labels.push_back(one.label);
    }
    fail<UsageError>(user, " names the class '", excerpt(*name),
                     "', which no model outputs, or which 'classes' filters out",
                     labels.empty() ? "" : ". The nearest is '" + nearestTo(*name, labels) + "'");
  };
  require(settings.outputs.blur, "blur");
  require(settings.outputs.pixelate, "pixelate");
  for (const auto& [user, names] : classesNamedBy(settings.site)) require(names, user);
  for (const Stage& stage : settings.stages)
    require(ClassLimits(stage).names(), "class-confidence or min-size");
}

/// Only a box or a map says where to hide, and a frame keeps only the last model's map.
void checkHiding(const Outputs& outputs, const std::vector<LoadedStage>& stages) {
  std::vector<LoadedStage> locating;
  bool mapped = false;
  for (auto loaded = stages.rbegin(); loaded != stages.rend(); ++loaded) {
    const Task task = loaded->executor->model().family().task;
    if (findsObjects(task) || (task == Task::SemanticSegmentation &&
                               (loaded->stage.chained || !std::exchange(mapped, true))))
      locating.push_back(*loaded);
  }
  for (const auto* names : {&outputs.blur, &outputs.pixelate}) {
    if (const std::optional<std::string> name = missingClass(*names, locating))
      fail<UsageError>("cannot hide '", excerpt(*name),
                       "', since no model locates that class. Expected a class of a detector, or "
                       "of the last model for semantic segmentation");
  }
}

LoadedStage loadOnce(const Stage& stage, bool lowLatency, std::vector<LoadedStage>& loaded,
                     const Notify& notify) {
  for (const LoadedStage& known : loaded) {
    // A gallery is enrolled from the objects that the stage runs on.
    const bool sameGallery =
        stage.gallery.empty() ||
        (known.stage.chained == stage.chained && known.stage.objectClasses == stage.objectClasses);
    if (sameGallery && differences({known.stage}, {stage}).empty()) return {stage, known.executor};
  }
  const ModelOptions options{stage, false, lowLatency && !stage.chained && !stage.tiles};
  return loaded.emplace_back(stage, acquireExecutor("", options, notify));
}

}  // namespace

std::string Stages::fingerprint() const {
  std::string text;
  for (const auto* kind : {&onFrames, &forTracking, &onObjects, &onSound}) {
    for (const LoadedStage& loaded : *kind) text += fingerprintOf(loaded.executor->model());
  }
  return text;
}

Stages Stages::load(const SourceSettings& settings, std::vector<LoadedStage>& earlier,
                    const Notify& notify) {
  Stages stages;
  std::vector<LoadedStage> all;
  for (const Stage& stage : settings.stages) {
    LoadedStage loaded = all.emplace_back(
        loadOnce(stage, settings.lowLatency && !settings.hidesClasses(), earlier, notify));
    const Model& model = loaded.executor->model();
    const bool detects = !stage.chained && model.family().findsObjects();
    if (stage.tiles && !detects)
      fail<UsageError>("tiles are only for a model that finds objects, and ", model.stage(),
                       " does not");
    if (stage.motion && model.info.sound)
      fail<UsageError>("motion is only for a model that takes pictures");
    loaded.stage.tiles = stage.tiles || (detects && settings.hidesClasses());
    for (const Classification& one : detects ? classesOf(loaded) : std::vector<Classification>{}) {
      stages.classes.all.push_back(one.label);
      if (!stage.classes.empty()) stages.classes.chosen.push_back(one.label);
    }
    if (stage.chained) requireChainable(model.info);
    stages.enlargement = std::max(stages.enlargement, model.info.recognition.match.enlargement);
    (stage.chained      ? stages.onObjects
     : model.info.sound ? stages.onSound
                        : stages.onFrames)
        .push_back(std::move(loaded));
  }
  checkClasses(settings, all);
  checkHiding(settings.outputs, all);
  const Outputs& outputs = settings.outputs;
  if (stages.onFrames.empty() && (settings.givesPictures() || !outputs.mot.empty() ||
                                  !outputs.tracks.empty() || !isEmpty(settings.site)))
    fail<UsageError>("there is nothing to draw or track: no model of the job takes pictures");

  Finders finders;
  for (const auto* kind : {&stages.onFrames, &stages.onObjects}) {
    for (const LoadedStage& loaded : *kind) {
      galleryOf(loaded.executor, loaded.stage.chained ? finderFor(loaded, finders) : nullptr,
                loaded.stage.objectClasses, notify);
      if (loaded.executor->model().family().findsObjects()) finders.push_back(loaded.executor);
    }
  }
  // A result that is kept for each track needs the tracker before it.
  if (!stages.onObjects.empty() && stages.onObjects.front().stage.refresh == 1 &&
      stages.onObjects.front().executor->model().family().task == Task::Embedding) {
    stages.forTracking = {stages.onObjects.front()};
    stages.onObjects.erase(stages.onObjects.begin());
  }
  return stages;
}

}  // namespace vidette

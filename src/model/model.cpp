#include "model/model.hpp"

#include <algorithm>

#include "backends/registry.hpp"
#include "model/catalog/catalog.hpp"
#include "model/chooser.hpp"
#include "model/compiled.hpp"
#include "model/model_file.hpp"
#include "util/fail.hpp"
#include "util/file_stamps.hpp"
#include "util/log.hpp"
#include "util/processor.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

// On a CPU, one thread each for many frames beats many threads for one: nothing waits at the end
// of a layer. Each worker holds frames and activations, though, so their number has a limit.
void shareCores(Model& model) {
  constexpr int kMaxAutomaticWorkers = 16;
  const int cores = usableCores();
  const auto workers = model.options.workers;
  const auto threads = model.options.threads;
  const int wanted = workers > 0 ? workers : std::min(cores, kMaxAutomaticWorkers);
  model.threads = threads > 0 ? threads : std::max(cores / wanted, 1);
  model.workers = workers > 0 ? workers : std::clamp(cores / model.threads, 1, wanted);
}

}  // namespace

Model Model::load(const ModelOptions& options, const Notify& notify, const LoadOptions& compiling,
                  const std::optional<Graph>& graph) {
  Model model{.options = options};
  shareCores(model);
  LoadOptions load = compiling;
  load.device = parseDevice(options.device);
  if (load.device.kind != "auto" && load.device.kind != "cpu")
    model.workers = workersOnDevice(options);
  load.precision = parsePrecision(options.precision);
  parseInputShape(options.inputShape);
  load.runtimeOptions = parseBackendOptions(options.backendOptions);
  if (!load.runtimeOptions.empty() && options.backend == "auto") {
    fail<UsageError>("backend options belong to one runtime, so name the backend too");
  }
  const std::filesystem::path located = locateModel(options.model, notify);
  const ReadLog log;
  const std::filesystem::path file = model.file = upToDate(modelAt(located), notify);
  model = loadFastest(model, load, graph);
  model.filesRead = log.stamps();
  // A compiled model names its own device, which was not known when the cores were shared out.
  if (load.device.kind == "auto" && formatOf(file) == ModelFormat::Compiled &&
      !model.network->isOnCpu())
    model.workers = workersOnDevice(options);
  if (!model.info.inputs.states.empty()) model.workers = 1;  // Each run needs the one before.

  const std::size_t fixedBatch = model.info.inputs.fixedBatch;
  model.batchSize = fixedBatch > 0 ? fixedBatch : options.batchSize;
  if (options.batchSize > 1 && std::cmp_not_equal(model.batchSize, options.batchSize)) {
    model.info.assumptions.push_back(
        concat("has a fixed batch of ", fixedBatch, "; using that, not ", options.batchSize));
  }
  logInfo(Topic::Model, file.filename().string(), " is of the family ", model.family().name,
          " and runs on ", model.backend, " (", model.network->device, "), with ", model.workers,
          " workers of ", model.threads, " threads and batches of ", model.batchSize);
  if (!model.info.assumptions.empty())
    notify(file.filename().string() + " " + join(model.info.assumptions, ". It "));
  model.tellDoubt(notify);
  return model;
}

void Model::tellDoubt(const Notify& notify) const {
  if (const std::optional<std::string> text = doubt->take())
    notify(file.filename().string() + " " + *text);
}

void requireChainable(const ModelInfo& model) {
  if (!model.inputs.states.empty())
    fail<UsageError>(model.stage(), " keeps state between frames, so it cannot be run on objects");
  if (model.sound || model.preprocess.resize == Resize::Tiles)
    fail<UsageError>(model.stage(), " is for ", nameOf(model.family().task),
                     ", so it cannot be run on objects");
}

}  // namespace vidette

#include "model/model.hpp"

#include <malloc.h>

#include <algorithm>

#include "backends/registry.hpp"
#include "core/fail.hpp"
#include "core/host.hpp"
#include "core/text.hpp"
#include "model/catalog/catalog.hpp"
#include "model/loader.hpp"
#include "model/model_file.hpp"
#include "model/speed_trial.hpp"

namespace vidette {
namespace {

// On a CPU, one thread each for many frames beats many threads for one: nothing waits at the end
// of a layer. Each worker holds frames and activations, though, so their number has a limit.
void shareCores(Model& model) {
  constexpr int kMaxAutomaticWorkers = 16;
  const int cores = usableCores();
  const auto workers = static_cast<int>(model.options.workers);
  const auto threads = static_cast<int>(model.options.threads);
  const int wanted = workers > 0 ? workers : std::min(cores, kMaxAutomaticWorkers);
  model.threads = threads > 0 ? threads : std::max(cores / wanted, 1);
  model.workers = workers > 0 ? workers : std::clamp(cores / model.threads, 1, wanted);
}

void loadOn(const std::string& backend, const LoadOptions& load, Model& model) {
  model.backend = backend;
  model.network = loadNetwork(model.file, backend, load);
  try {
    model.info = ModelInfo::of(*model.network, model.file, model.options);
  } catch (const BackendError& error) {
    fail<BackendError>(backend, ": ", error.what());
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception& error) {
    fail(model.file.string(), ": ", error.what());
  }
}

/// Loads the model on each backend that reads it, and keeps the fastest.
void loadOnBestBackend(const LoadOptions& load, Model& model) {
  std::vector<std::string> backends = candidateBackends(model.file, model.options.backend);
  const TrialMemory memory(model);
  const auto known = std::ranges::find(backends, memory.recall());
  const bool decided = known != backends.end() || backends.size() == 1;
  if (known != backends.end()) std::iter_swap(backends.begin(), known);

  std::vector<std::string> reasons;
  for (const std::string& backend : backends) {
    Model trial{.options = model.options,
                .file = model.file,
                .workers = model.workers,
                .threads = model.threads};
    try {
      loadOn(backend, load, trial);
    } catch (const BackendError& error) {
      reasons.emplace_back(error.what());
      continue;
    } catch (const Error&) {
      if (!model.network) throw;
      continue;  // Runtimes differ in how much of the metadata they give.
    }
    if (!model.network || isClearlyFaster(trial, model)) model = std::move(trial);
    if (decided || !model.info.unfeedable.empty()) return;
    if (backend != backends.back() && isQuick(model)) break;
  }
  if (!model.network) refuseUnloadable(model.file, reasons);
  memory.remember(model.backend);
  malloc_trim(0);  // What the slower backends used.
}

}  // namespace

Model Model::load(const ModelOptions& options, const Notify& notify, const LoadOptions& compiling) {
  Model model{.options = options};
  shareCores(model);
  LoadOptions load = compiling;
  load.device = parseDevice(options.device);
  load.requests = static_cast<int>(model.workers);
  load.threads = model.threads;
  load.runtimeOptions = parseBackendOptions(options.backendOptions);
  if (!load.runtimeOptions.empty() && options.backend == "auto") {
    fail<UsageError>("backend options belong to one runtime, so name the backend too");
  }
  const std::filesystem::path file = model.file = modelAt(locateModel(options.model, notify));
  loadOnBestBackend(load, model);
  // One request copies while the other computes.
  if (model.network->device != "cpu" && options.workers == 0) model.workers = 2;

  const std::size_t fixedBatch = model.info.inputs.fixedBatch;
  model.batchSize = fixedBatch > 0 ? fixedBatch : options.batchSize;
  if (options.batchSize > 1 && model.batchSize != options.batchSize) {
    model.info.assumptions.push_back(
        concat("has a fixed batch of ", fixedBatch, "; using that, not ", options.batchSize));
  }
  for (const std::string& assumption : model.info.assumptions) {
    notify(file.filename().string() + " " + assumption);
  }
  return model;
}

void requireChainable(const ModelInfo& model) {
  if (model.sound || model.preprocess.resize == Resize::Tiles)
    fail<UsageError>(model.stage(), " is for ", model.family().task,
                     ", so it cannot be run on objects");
}

}  // namespace vidette

#include "model/model.hpp"

#include <algorithm>
#include <cmath>

#include "backends/registry.hpp"
#include "core/fail.hpp"
#include "core/host.hpp"
#include "core/text.hpp"
#include "model/catalog/catalog.hpp"
#include "model/model_file.hpp"

namespace vidette {
namespace {

[[noreturn]] void refuseClass(const std::string& name, const Labels& labels) {
  constexpr std::size_t kShown = 80;
  std::vector<std::string> known;
  for (const std::string& label : labels.names) {
    if (!label.empty() && known.size() < kShown) known.push_back(label);
  }
  fail<UsageError>("the model has no class '", name, "'. ",
                   known.empty() ? "Its classes have ids, but no names." : "It has: ", join(known),
                   labels.names.size() > kShown && known.size() == kShown ? ", ..." : "");
}

std::vector<bool> wantedClasses(const std::vector<std::string>& classes, const ModelInfo& info) {
  if (classes.empty()) return {};
  const std::vector<std::string>& names = info.labels.names;
  const std::size_t known = std::max<std::size_t>(info.fit.classCount, names.size());
  std::vector<bool> wanted(known > 0 ? known : kMaxClasses);
  for (const std::string& given : classes) {
    const std::string name = lowercase(trim(given));
    bool found = false;
    for (std::size_t id = 0; id < names.size(); ++id) {
      if (!name.empty() && lowercase(names[id]) == name) wanted[id] = found = true;
    }
    if (found) continue;
    const double id = parseNumber(name).value_or(-1);
    if (id < 0 || id >= static_cast<double>(wanted.size()) || id != std::floor(id)) {
      refuseClass(given, info.labels);
    }
    wanted[static_cast<std::size_t>(id)] = true;
  }
  return wanted;
}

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

void loadNetwork(Model& model, const std::filesystem::path& file) {
  const ModelOptions& options = model.options;
  model.backend = options.backend == "auto" ? backendNames().front() : options.backend;
  Backend& backend = backendNamed(model.backend);
  const LoadOptions load{.device = parseDevice(options.device), .threads = model.threads};
  try {
    model.network = backend.load(file, load);
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    fail(model.backend, " cannot load it, so it is cut short, damaged or not ONNX: ", error.what());
  }
  // One request copies while the other computes.
  if (model.network->device != "cpu" && options.workers == 0) model.workers = 2;
}

}  // namespace

Model Model::load(const ModelOptions& options, const Notify& notify) {
  const std::filesystem::path file = locateModel(options.model, notify);
  refuseNonModel(file);
  Model model;
  model.options = options;
  shareCores(model);
  try {
    loadNetwork(model, file);
    model.info = ModelInfo::of(*model.network, file, options);
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception& error) {
    fail(file.string(), ": ", error.what());
  }

  const std::size_t fixedBatch = model.info.inputs.fixedBatch;
  model.batchSize = fixedBatch > 0 ? fixedBatch : options.batchSize;
  if (options.batchSize > 1 && model.batchSize != options.batchSize) {
    model.info.assumptions.push_back(
        concat("has a fixed batch of ", fixedBatch, "; using that, not ", options.batchSize));
  }
  model.decoding = {.stage = file.stem().string(),
                    .labels = model.info.labels,
                    .wanted = wantedClasses(options.classes, model.info),
                    .confidence = options.confidence,
                    .nmsThreshold = options.nmsThreshold,
                    .maxResults = options.results};
  for (const std::string& assumption : model.info.assumptions) {
    notify(file.filename().string() + " " + assumption);
  }
  return model;
}

}  // namespace vidette

#include "model/chooser.hpp"

#include <malloc.h>

#include <algorithm>

#include "backends/registry.hpp"
#include "model/load_failure.hpp"
#include "model/loader.hpp"
#include "model/model_file.hpp"
#include "model/plausibility.hpp"
#include "model/speed_trial.hpp"
#include "model/trial.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/gpu_drivers.hpp"
#include "util/log.hpp"
#include "util/processor.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

class Chooser {
 public:
  Chooser(const Model& blank, LoadOptions load, std::optional<Graph> graph)
      : blank_(blank),
        load_(std::move(load)),
        choosesDevice_(load_.device.kind == "auto" &&
                       formatOf(blank.file) != ModelFormat::Compiled),
        wanted_(parseInputShape(blank.options.inputShape)),
        flexes_(blank.options.inputShape != "native" && !blank.options.undecoded &&
                load_.inputShapes.empty()),
        given_(graph.has_value()),
        graph_(std::move(graph)) {
    if (!graph_ && flexes_ && formatOf(blank.file) == ModelFormat::Onnx) {
      graph_ = GraphCopies(blank.file).recall();
    } else if (!graph_) {
      graph_ = {blank.file};
    }
  }

  Model choose() {
    const std::vector<std::string> backends =
        candidateBackends(blank_.file, blank_.options.backend);
    const TrialMemory memory(blank_, given_);
    const std::optional<Setup> known = memory.recall();
    if (known && std::ranges::count(backends, known->backend) > 0) {
      caches_ = !given_;
      if (tryOut(*known)) return finish(known->strays);
      caches_ = false;
    }
    // It may only be out of memory for now, so that verdict stays.
    const bool gpuFails = known && known->onGpu;
    if (gpuFails)
      notes_.push_back("ran on the GPU before, but cannot now: " + join(reasons_, " | "));

    const double seconds = tryBackends(backends);
    const bool quick = best_.network && seconds < kWorthTuningSeconds;
    if (choosesDevice_ && !quick && !given_ && !gpuFails && mayHaveGpu()) {
      // A driver that crashes or hangs in the trial then does so only once.
      if (best_.network) memory.remember(bestSetup(straysFromReference()));
      tryGpus(backends);
    }
    if (!best_.network) refuseUnloadable(blank_.file, reasons_);
    const bool strays = straysFromReference();
    if (best_.info.unfeedable.empty() && !gpuFails) memory.remember(bestSetup(strays));
    malloc_trim(0);  // What the slower ones used.
    return finish(strays);
  }

 private:
  // For a quick model, more trials would cost more than they could save.
  static constexpr double kWorthTuningSeconds = 0.001;
  static constexpr double kWorthAnotherRuntimeSeconds = 0.005;

  /// Gives the time that a run of the best takes.
  double tryBackends(const std::vector<std::string>& backends) {
    double seconds = 0;
    for (const std::string& backend : backends) {
      if (!tryOut({backend, blank_.workers, blank_.threads})) continue;
      if (!best_.info.unfeedable.empty()) break;
      if (best_.backend == backend) {
        seconds = secondsForRun(best_);
        if (seconds >= kWorthTuningSeconds) trySwitches();
      }
      if (seconds < kWorthAnotherRuntimeSeconds) break;
    }
    if (seconds < kWorthTuningSeconds) return seconds;
    if (const std::optional<Setup> wider = widerSetup()) tryOut(*wider);
    return seconds;
  }

  void tryGpus(const std::vector<std::string>& backends) {
    for (const std::string& backend : backends) {
      try {
        if (!tryOut({backend, workersOnDevice(blank_.options), blank_.threads, "", false, true}))
          continue;
        if (const std::optional<Setup> wider = widerSetupOnDevice(backend)) tryOut(*wider);
      } catch (const std::exception& error) {
        if (!best_.network) throw;
        logInfo(Topic::Model, "skipped the GPU of ", backend, ": ", error.what());
      }
    }
  }

  Setup bestSetup(bool strays) const {
    return {best_.backend,       best_.workers, best_.threads,
            best_.backendSwitch, strays,        choosesDevice_ && !best_.network->isOnCpu()};
  }

  void trySwitches() {
    if (!best_.network->isOnCpu() || formatOf(blank_.file) == ModelFormat::Compiled) return;
    const Setup plain{best_.backend, best_.workers, best_.threads};
    for (const std::string& option : backendNamed(plain.backend).switchesFor(best_.graph.file))
      tryOut({plain.backend, plain.workers, plain.threads, option});
  }

  /// The runtime of the format's own makers.
  std::string reference() const { return backendsFor(formatOf(blank_.file)).front(); }

  /// Whether a backend or a device that no race has checked disagrees with the reference.
  bool straysFromReference() const {
    const bool onCpu = best_.network->isOnCpu() && load_.precision == Precision::Fp32;
    if (!best_.info.answer || formatOf(blank_.file) == ModelFormat::Compiled ||
        (onCpu && (best_.backend == reference() || blank_.options.backend == "auto")))
      return false;
    try {
      const LoadOptions plain{.device = {"cpu"}, .threads = usableCores()};
      const std::unique_ptr<Network> network = loadNetwork(best_.graph.file, reference(), plain);
      Answer answer = answerToTrial(*network, best_.info);
      if (isJudged(best_.info.recognition)) decode(best_.info.recognition, trialDecoding(), answer);
      return !agree(answer, *best_.info.answer);
    } catch (const Error&) {
      return false;  // There is nothing to compare with.
    }
  }

  std::optional<Setup> widerSetup() const {
    constexpr int kMostUsefulThreads = 8;
    if (!best_.network->isOnCpu())
      return best_.network->emulated ? std::nullopt : widerSetupOnDevice(best_.backend);
    const ModelOptions& options = blank_.options;
    if (options.workers > 0 || options.threads > 0 || blank_.workers < 2) return std::nullopt;
    const int cores = usableCores();
    const int threads =
        options.lowLatency ? std::min(cores, kMostUsefulThreads) : 2 * blank_.threads;
    return Setup{best_.backend, static_cast<std::size_t>(std::max(cores / threads, 1)), threads,
                 best_.backendSwitch};
  }

  /// A small model leaves a GPU idle while a core starts each of its kernels.
  std::optional<Setup> widerSetupOnDevice(const std::string& backend) const {
    constexpr int kMostWorkers = 8;
    const ModelOptions& options = blank_.options;
    const auto workers = static_cast<std::size_t>(std::min(usableCores() / 2, kMostWorkers));
    if (options.workers > 0 || options.lowLatency || workers <= workersOnDevice(options))
      return std::nullopt;
    return Setup{backend, workers, blank_.threads, "", false, true};
  }

  /// False if it does not load.
  bool tryOut(const Setup& setup) {
    Model trial{.options = blank_.options,
                .file = blank_.file,
                .backend = setup.backend,
                .backendSwitch = setup.backendSwitch,
                .fixedShapes = load_.inputShapes,
                .workers = setup.workers,
                .threads = setup.threads};
    if (choosesDevice_) load_.device.kind = setup.onGpu ? "gpu" : "cpu";
    load_.requests = static_cast<int>(setup.workers);
    load_.threads = setup.threads;
    load_.runtimeOptions = parseBackendOptions(blank_.options.backendOptions);
    if (!setup.backendSwitch.empty())
      load_.runtimeOptions.merge(parseBackendOptions({setup.backendSwitch}));
    try {
      loadInto(trial);
    } catch (const BackendError& error) {
      logInfo(Topic::Model, "skipped ", error.what());
      reasons_.emplace_back(error.what());
      return false;
    } catch (const Error&) {
      if (!best_.network) throw;
      return false;  // Runtimes differ in how much of the metadata they give.
    }
    if (best_.network && placeOf(trial) != placeOf(best_) && !givesTheSame(trial)) {
      notes_.push_back(concat("gives different results on ", placeOf(trial), " than on ",
                              placeOf(best_), ", so it stays on the latter"));
      return false;
    }
    if (choosesDevice_ && trial.network->emulated) {
      logInfo(Topic::Model, "skipped ", placeOf(trial), ", which is emulated in software");
      return false;
    }
    const bool better = !best_.network || isClearlyFaster(trial, best_);
    logInfo(Topic::Model, "tried ", placeOf(trial), " with ", setup.workers, " workers of ",
            setup.threads, " threads", setup.backendSwitch.empty() ? "" : " and ",
            setup.backendSwitch, ": ", better ? "the best so far" : "not clearly faster");
    if (better) best_ = std::move(trial);
    return true;
  }

  static std::string placeOf(const Model& model) {
    return model.network->isOnCpu() ? model.backend
                                    : concat(model.backend, " (", model.network->device, ")");
  }

  bool givesTheSame(const Model& trial) const {
    return trial.info.answer && trial.family().name == best_.family().name &&
           agree(*best_.info.answer, *trial.info.answer);
  }

  void loadInto(Model& model) {
    // Other devices compile again for each shape, or slow down when shapes take turns.
    const bool onCpu = load_.device.kind == "cpu" || load_.device.kind == "auto";
    if (!onCpu && !given_ && wanted_ == Size{}) return open(model, {model.file});
    try {
      open(model, graph_.value_or(Graph{model.file}));
    } catch (const BackendError&) {
      // Another backend may have made the copy.
      if (given_ || !graph_ || !graph_->isCopy()) throw;
      open(model, {model.file});
    }
    const bool fixed = model.info.inputs.fixedSize != Size{};
    if (!graph_ && fixed && mayTrim(model.info)) {
      graph_ = makeCopy(model);
      if (graph_->isCopy()) open(model, *graph_);
    }
    if (wanted_ != Size{}) return resize(model);
    if (!flexes_ || !model.network->isOnCpu() || !mayTrim(model.info)) return;
    model.info.preprocess.trimStep = model.info.inputs.fixedSize == Size{}
                                         ? findTrimStep(*model.network, model.info)
                                         : model.graph.step;
    expectUsualShapes(model);
  }

  Graph makeCopy(const Model& model) {
    try {
      return GraphCopies(model.file).make(model.info, [&](const std::filesystem::path& copy) {
        const LoadOptions onCpu{.device = {"cpu"}, .threads = usableCores()};
        return loadNetwork(copy, model.backend, model.network->isOnCpu() ? load_ : onCpu);
      });
    } catch (const std::runtime_error& error) {
      notes_.push_back(
          concat("runs at its native input shape, which may be slower: ", error.what()));
      return {model.file};
    }
  }

  void open(Model& model, const Graph& graph) const {
    model.graph = graph;
    LoadOptions load = load_;
    if (caches_ && graph.isCopy())
      load.cacheStem = concat(graph.file.string(), "-", sha256Of(instructionSets()).substr(0, 8));
    model.network = loadNetwork(graph.file, model.backend, load);
    // A copy is described as its original would be.
    if (graph.isCopy()) return describeAt(model, 0, Layout::Nchw, graph.size);
    describe(model);
  }

  void resize(Model& model) const {
    const InputRoles inputs = model.info.inputs;
    if (inputs.fixedSize == wanted_) return;
    if (model.info.sound ||
        (inputs.fixedSize != Size{} && !(model.graph.isCopy() && mayTrim(model.info))))
      fail<UsageError>(model.file.string(), " takes only ",
                       vidette::describe(model.network->inputs.at(inputs.main)),
                       ", so its input shape cannot be set");
    describeAt(model, inputs.main, inputs.layout, wanted_);
  }

  static void describeAt(Model& model, std::size_t input, Layout layout, Size size) {
    Shape& shape = model.network->inputs.at(input).shape;
    const std::size_t height = layout == Layout::Nchw ? 2 : 1;
    shape.at(height) = size.height;
    shape.at(height + 1) = size.width;
    describe(model);
    if (!model.info.inputs.states.empty()) return;
    for (std::size_t i = 0; i < model.info.trialShapes.size(); ++i) {
      Shape& declared = model.network->outputs.at(i).shape;
      const std::int64_t batch = declared.empty() ? 0 : declared.front();
      declared = model.info.trialShapes[i];
      if (batch == kDynamic) declared.front() = kDynamic;
    }
  }

  static void describe(Model& model) {
    try {
      model.info = ModelInfo::of(*model.network, model.file, model.options);
    } catch (const BackendError& error) {
      fail<BackendError>(model.backend, ": ", error.what());
    } catch (const UsageError&) {
      throw;
    } catch (const std::exception& error) {
      fail(model.file.string(), ": ", error.what());
    }
  }

  Model finish(bool strays) {
    best_.strays = strays;
    if (strays) {
      best_.doubt->offer(concat("gives different results on ", best_.backend, " (",
                                best_.network->device, ") than on ", reference(),
                                " (cpu), so they may be wrong"));
    }
    if (const std::string& doubt = best_.info.recognition.doubt; !doubt.empty())
      best_.doubt->offer(describeDoubt(best_.family().name, doubt));
    best_.info.answer.reset();
    std::ranges::copy(best_.network->notes, std::back_inserter(best_.info.assumptions));
    std::ranges::move(notes_, std::back_inserter(best_.info.assumptions));
    return std::move(best_);
  }

  const Model& blank_;
  LoadOptions load_;
  bool choosesDevice_;
  Size wanted_;
  bool flexes_;
  bool given_;
  bool caches_ = false;         ///< Only the winner of an earlier trial is worth the room.
  std::optional<Graph> graph_;  ///< Unknown until a first load shows whether a copy would help.
  Model best_;
  std::vector<std::string> reasons_;
  std::vector<std::string> notes_;
};

}  // namespace

Model loadFastest(const Model& blank, const LoadOptions& load, const std::optional<Graph>& graph) {
  return Chooser(blank, load, graph).choose();
}

}  // namespace vidette

#include "model/speed_trial.hpp"

#include <algorithm>
#include <chrono>
#include <future>
#include <iomanip>

#include "backends/registry.hpp"
#include "preprocess/placement.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/gpu_drivers.hpp"
#include "util/installation.hpp"
#include "util/partial_file.hpp"
#include "util/processor.hpp"
#include "util/text_file.hpp"
#include "util/threads.hpp"

namespace vidette {
namespace {

using Clock = std::chrono::steady_clock;

Size usualInput(const ModelInfo& info, Size frame = {1920, 1080}) {
  return info.preprocess.trimStep > 0
             ? placeTrimmed(info.preprocess, {frame}, Rect::of(frame)).input
             : info.trialSize;
}

/// It changes when a GPU or a provider comes or goes.
std::string keyOfDevices() {
  std::error_code absent;
  const auto changed = std::filesystem::last_write_time(devicesFolder(), absent);
  return concat(gpuNodes(), allowsSoftwareGpu(), changed.time_since_epoch().count());
}

/// A model's workers, each with a request and a blank picture.
class Contestant {
 public:
  explicit Contestant(const Model& model)
      : Contestant(model, usualInput(model.info), model.options.lowLatency ? 1 : model.workers) {}

  Contestant(const Model& model, Size input, std::size_t workers) {
    for (std::size_t i = 0; i < workers; ++i) {
      workers_.push_back(
          {InputTensors(*model.network, model.info.inputs), model.network->createRequest()});
      workers_.back().inputs.reshape(std::max<std::size_t>(model.info.inputs.fixedBatch, 1), input);
    }
  }

  /// All at once, as in use: runtimes differ in how well their requests share a machine.
  double secondsForOneRunEach() {
    const Clock::time_point start = Clock::now();
    std::vector<std::future<void>> runs;
    std::vector<std::jthread> threads;
    for (Worker& worker : workers_) {
      std::packaged_task<void()> run([&worker] { worker.request->run(worker.inputs.all()); });
      runs.push_back(run.get_future());
      threads.push_back(startThread(std::move(run)));
    }
    for (std::future<void>& run : runs) run.get();
    return std::chrono::duration<double>(Clock::now() - start).count();
  }

  double secondsPerRun() { return secondsForOneRunEach() / static_cast<double>(workers_.size()); }

 private:
  struct Worker {
    InputTensors inputs;
    std::unique_ptr<Request> request;
  };

  std::vector<Worker> workers_;
};

}  // namespace

void expectUsualShapes(const Model& model) {
  if (model.info.preprocess.trimStep == 0) return;
  for (const Size frame : {Size{1920, 1080}, Size{1280, 960}}) {
    InputTensors inputs(*model.network, model.info.inputs);
    inputs.reshape(std::max<std::size_t>(model.info.inputs.fixedBatch, 1),
                   usualInput(model.info, frame));
    model.network->expectShape(inputs.all().front().info.shape);
  }
}

double secondsForRun(const Model& model) {
  Contestant alone(model);
  alone.secondsForOneRunEach();
  return alone.secondsForOneRunEach();
}

double cpuSecondsPerRun(const Model& model, Size input, int runs) {
  Contestant all(model, input, model.workers);
  all.secondsForOneRunEach();
  const std::clock_t start = std::clock();
  for (int i = 0; i < runs; ++i) all.secondsForOneRunEach();
  const std::size_t frames =
      runs * model.workers * std::max<std::size_t>(model.info.inputs.fixedBatch, 1);
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / static_cast<double>(frames);
}

bool isClearlyFaster(const Model& challenger, const Model& holder) {
  constexpr std::size_t kMaxRounds = 9;
  constexpr std::chrono::seconds kEnough{1};
  constexpr double kClearGain = 1.1;
  Contestant first(holder);
  Contestant second(challenger);
  // In turns, so that a busy moment of the machine hits both. The first round only warms up.
  std::vector<double> ratios;
  const Clock::time_point start = Clock::now();
  while (ratios.size() < 2 || (ratios.size() <= kMaxRounds && Clock::now() - start < kEnough)) {
    const double seconds = first.secondsPerRun();
    ratios.push_back(seconds / second.secondsPerRun());
  }
  std::sort(ratios.begin() + 1, ratios.end());
  return ratios[ratios.size() / 2] > kClearGain;
}

TrialMemory::TrialMemory(const Model& model, bool quantized) {
  const ModelOptions& options = model.options;
  path_ =
      cacheFolder() / "trials" /
      keyOfFile(model.file, concat(options.backend, " ", options.device, " ", options.inputShape,
                                   " ", options.lowLatency, quantized, options.precision,
                                   options.workers, " ", options.threads, " ", usableCores(), " ",
                                   instructionSets(), keyOfDevices(), " ", VIDETTE_VERSION));
}

std::optional<Setup> TrialMemory::recall() const {
  constexpr int kMost = 256;
  Setup setup;
  std::string version;
  if (!(std::istringstream(readStart(path_, 1024)) >> setup.backend >> setup.workers >>
        setup.threads >> setup.strays >> std::quoted(setup.backendSwitch) >> std::quoted(version) >>
        setup.onGpu))
    return std::nullopt;
  const bool sane =
      setup.workers >= 1 && setup.workers <= kMost && setup.threads >= 1 && setup.threads <= kMost;
  try {
    if (sane && backendNamed(setup.backend).version() == version) return setup;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): that backend is gone.
  }
  return std::nullopt;
}

void TrialMemory::remember(const Setup& setup) const {
  try {
    writeWholeFile(
        path_, concat(setup.backend, " ", setup.workers, " ", setup.threads, " ", setup.strays, " ",
                      std::quoted(setup.backendSwitch), " ",
                      std::quoted(backendNamed(setup.backend).version()), " ", setup.onGpu));
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the trial just runs again.
  }
}

}  // namespace vidette

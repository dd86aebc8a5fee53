#include "model/speed_trial.hpp"

#include <algorithm>
#include <chrono>
#include <future>

#include "core/digest.hpp"
#include "core/fail.hpp"
#include "core/host.hpp"
#include "core/partial_file.hpp"
#include "core/text_file.hpp"

namespace vidette {
namespace {

using Clock = std::chrono::steady_clock;

/// A model's workers, each with a request and a blank picture.
class Contestant {
 public:
  explicit Contestant(const Model& model) {
    for (std::size_t i = 0; i < model.workers; ++i) {
      workers_.push_back(
          {InputTensors(*model.network, model.info.inputs), model.network->createRequest()});
      workers_.back().inputs.reshape(std::max<std::size_t>(model.info.inputs.fixedBatch, 1),
                                     model.info.trialSize);
    }
  }

  /// All at once, as in use: runtimes differ in how well their requests share a machine.
  double secondsForOneRunEach() {
    const Clock::time_point start = Clock::now();
    std::vector<std::future<void>> runs;
    for (Worker& worker : workers_) {
      runs.push_back(
          std::async(std::launch::async, [&worker] { worker.request->run(worker.inputs.all()); }));
    }
    for (std::future<void>& run : runs) run.get();
    return std::chrono::duration<double>(Clock::now() - start).count();
  }

 private:
  struct Worker {
    InputTensors inputs;
    std::unique_ptr<Request> request;
  };

  std::vector<Worker> workers_;
};

}  // namespace

bool isQuick(const Model& model) {
  constexpr double kQuickSeconds = 0.008;
  Contestant alone(model);
  alone.secondsForOneRunEach();
  return alone.secondsForOneRunEach() < kQuickSeconds;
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
    const double seconds = first.secondsForOneRunEach();
    ratios.push_back(seconds / second.secondsForOneRunEach());
  }
  std::sort(ratios.begin() + 1, ratios.end());
  return ratios[ratios.size() / 2] > kClearGain;
}

TrialMemory::TrialMemory(const Model& model) {
  namespace fs = std::filesystem;
  std::error_code isFolder;
  const std::string key =
      concat(fs::canonical(model.file), fs::file_size(model.file, isFolder), " ",
             fs::last_write_time(model.file).time_since_epoch().count(), " ", model.options.device,
             " ", model.workers, " ", model.threads, " ", instructionSets(), " ", VIDETTE_VERSION);
  path_ = cacheFolder() / "trials" / sha256Of(key).substr(0, 24);
}

std::string TrialMemory::recall() const {
  return readStart(path_, 64);
}

void TrialMemory::remember(const std::string& backend) const {
  try {
    writeWholeFile(path_, backend);
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the trial just runs again.
  }
}

}  // namespace vidette

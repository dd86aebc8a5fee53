#include "vidette/pipeline.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "core/fail.hpp"
#include "core/host.hpp"
#include "model/executor.hpp"
#include "publish/tables.hpp"
#include "streaming/initialize.hpp"
#include "streaming/input_run.hpp"

namespace vidette {
namespace {

Job withDefaults(Job job) {
  if (job.stages.empty()) job.stages.emplace_back();
  return job;
}

Summary::Step stepOf(std::string name, const StepClock& clock) {
  const StepClock::Reading time = clock.read();
  return {std::move(name), time.calls, time.cpuSeconds, time.wallSeconds};
}

}  // namespace

class Pipeline::Impl {
 public:
  explicit Impl(Job job) : job_(withDefaults(std::move(job))), inputs_(planInputs(job_)) {}

  Summary run() {
    if (std::exchange(hasRun_, true)) fail<UsageError>("a Pipeline runs only once");
    initializeGStreamer();
    std::optional<Window> window;
    if (job_.outputs.show) window.emplace();
    GraphContext context{Stages::load(job_, noteTaker()), job_.track, window ? &*window : nullptr,
                         &stopping};
    keepUsable(inputs_, !context.stages.onFrames.empty(), !context.stages.onSound.empty());
    ledger.expect(inputs_);

    const auto start = std::chrono::steady_clock::now();
    runInputs(context);
    if (failure_) std::rethrow_exception(failure_);
    Summary summary = ledger.summary();
    summary.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    summary.stopped = stopping;
    addSharedSteps(context, summary.steps);
    return summary;
  }

 private:
  void runInputs(const GraphContext& context) {
    // An image is one frame, so it takes several at once to keep the workers busy.
    constexpr std::size_t kMaxAtOnce = 32;
    const std::size_t atOnce =
        context.window != nullptr
            ? 1
            : std::min({inputs_.size(), 2 * static_cast<std::size_t>(usableCores()), kMaxAtOnce});
    std::atomic<std::size_t> next = 0;
    std::vector<std::jthread> lanes;
    while (lanes.size() < atOnce) {
      lanes.emplace_back([&] {
        for (std::size_t i = next++; i < inputs_.size() && !stopping; i = next++)
          runInput(inputs_[i], context);
      });
    }
  }

  void runInput(const Input& input, const GraphContext& context) {
    bool failed = false;
    try {
      InputRun(input, context, ledger, [this](const Scene& scene) {
        deliver(scene);
      }).run(noteTaker());
    } catch (const std::exception& error) {
      failed = true;
      tell({Notice::Kind::Failure, error.what()});
    }
    ledger.finish(input, failed);
    if (context.window != nullptr && input.still && !failed && !stopping) {
      std::this_thread::sleep_for(std::chrono::seconds(2));  // Long enough to look at.
    }
  }

  void deliver(const Scene& scene) {
    exclusively([&] {
      const StepClock::Scope timed(deliveryClock_);
      // Opened only now, so that a run that cannot start leaves an earlier one's files alone.
      if (!std::exchange(tablesOpen_, true)) openTables();
      if (json_) json_->write(toJson(scene, {job_.outputs.bulk}) + "\n");
      if (csv_) csv_->write(csvRows(scene));
      if (onResult) onResult({scene});
    });
  }

  void openTables() {
    if (!job_.outputs.json.empty()) json_.emplace(job_.outputs.json, OutputFile::Mode::Replace);
    if (!job_.outputs.csv.empty())
      csv_.emplace(job_.outputs.csv, OutputFile::Mode::Replace).write(csvHeader());
  }

  void tell(const Notice& notice) {
    exclusively([&] {
      if (onNotice) onNotice(notice);
    });
  }

  Notify noteTaker() {
    return [this](const std::string& text) { tell({Notice::Kind::Note, text}); };
  }

  /// Runs user code and shared outputs one at a time. Their failure is the whole job's.
  template <typename Body>
  void exclusively(const Body& body) {
    const std::scoped_lock lock(mutex_);
    if (failure_ || readerGone_) return;
    try {
      body();
    } catch (const ClosedPipe&) {
      stopping = readerGone_ = true;
    } catch (...) {
      failure_ = std::current_exception();
      stopping = true;
    }
  }

  void addSharedSteps(const GraphContext& context, std::vector<Summary::Step>& steps) const {
    std::vector<Summary::Step> first;
    std::vector<LoadedStage> all;
    for (const auto* kind :
         {&context.stages.onFrames, &context.stages.onObjects, &context.stages.onSound})
      all.insert(all.end(), kind->begin(), kind->end());
    for (const LoadedStage& stage : all) {
      const Model& model = stage.executor->model();
      const RunnerClocks& clocks = stage.executor->clocks();
      first.push_back(stepOf("preprocess", clocks.preprocess));
      first.push_back(stepOf(
          concat("infer ", model.stage(), " (", model.backend, ", ", model.network->device, ")"),
          clocks.inference));
      first.push_back(stepOf("postprocess", clocks.decode));
    }
    steps.insert(steps.begin(), first.begin(), first.end());
    steps.push_back(stepOf("write results", deliveryClock_));
  }

  Job job_;
  std::vector<Input> inputs_;
  bool hasRun_ = false;

  std::mutex mutex_;  ///< Guards the members below it, and is held while a callback runs.
  bool tablesOpen_ = false;
  std::optional<OutputFile> json_;
  std::optional<OutputFile> csv_;
  std::exception_ptr failure_;
  bool readerGone_ = false;
  StepClock deliveryClock_;

 public:
  Ledger ledger;
  std::atomic<bool> stopping = false;
  std::function<void(const Result&)> onResult;
  std::function<void(const Notice&)> onNotice;
};

Pipeline::Pipeline(Job job) : impl_(std::make_unique<Impl>(std::move(job))) {}

Pipeline::~Pipeline() = default;

void Pipeline::onResult(std::function<void(const Result&)> callback) {
  impl_->onResult = std::move(callback);
}

void Pipeline::onNotice(std::function<void(const Notice&)> callback) {
  impl_->onNotice = std::move(callback);
}

Summary Pipeline::run() {
  return impl_->run();
}

void Pipeline::stop() noexcept {
  impl_->stopping = true;
}

Progress Pipeline::progress() const {
  return impl_->ledger.progress();
}

}  // namespace vidette

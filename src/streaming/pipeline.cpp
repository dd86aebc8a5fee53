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
#include "streaming/journal.hpp"

namespace vidette {
namespace {

Summary::Step stepOf(std::string name, const StepClock& clock) {
  const StepClock::Reading time = clock.read();
  return {std::move(name), time.calls, time.cpuSeconds, time.wallSeconds};
}

}  // namespace

class Pipeline::Impl {
 public:
  explicit Impl(Job job) : job_(std::move(job)), inputs_(planInputs(job_)), tables_(inputs_) {}

  Summary run() {
    if (std::exchange(hasRun_, true)) fail<UsageError>("a Pipeline runs only once");
    initializeGStreamer();
    std::optional<Window> window;
    if (std::ranges::any_of(inputs_, [](const Input& input) { return input.recipe->outputs.show; }))
      window.emplace();
    loadStages(window ? &*window : nullptr);
    keepUsable();
    if (Journal::suits(inputs_)) journal_.emplace(job_, stages_);
    if (job_.resume) skipFinished();
    ledger.expect(inputs_);

    const auto start = std::chrono::steady_clock::now();
    runInputs(window.has_value());
    if (failure_) std::rethrow_exception(failure_);
    Summary summary = ledger.summary();
    summary.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    summary.stopped = stopping;
    addSharedSteps(summary.steps);
    contexts_.clear();
    stages_.clear();
    return summary;
  }

 private:
  void loadStages(Window* window) {
    for (const Input& input : inputs_) {
      const Recipe* recipe = input.recipe.get();
      if (!contexts_.contains(recipe))
        contexts_[recipe] = {Stages::load(*recipe, stages_, noteTaker()),
                             recipe->outputs.show ? window : nullptr, &stopping};
    }
  }

  /// Drops the files of folders that their models have no use for.
  void keepUsable() {
    const Input first = inputs_.front();
    std::erase_if(inputs_, [&](const Input& input) {
      const Stages& stages = contextOf(input).stages;
      return input.inFolder &&
             ((input.sound && stages.onSound.empty()) || (input.still && stages.onFrames.empty()));
    });
    if (inputs_.empty())
      fail("there are no videos or ",
           contextOf(first).stages.onFrames.empty() ? "sound files" : "images", " in ",
           std::filesystem::path(first.path).parent_path().string());
  }

  void skipFinished() {
    const std::size_t count = inputs_.size();
    if (journal_) tables_.keep(journal_->removeFinished(inputs_, tables_));
    if (inputs_.size() == count) return;
    tables_.open();
    tell({Notice::Kind::Note,
          concat(
              count - inputs_.size(), " of ", count,
              " files were finished by an earlier run, and are not run again (--restart would)")});
  }

  const GraphContext& contextOf(const Input& input) const {
    return contexts_.at(input.recipe.get());
  }

  void runInputs(bool shown) {
    // An image is one frame, so it takes several at once to keep the workers busy.
    constexpr std::size_t kMaxAtOnce = 32;
    const std::size_t atOnce =
        shown ? 1
              : std::min({inputs_.size(), 2 * static_cast<std::size_t>(usableCores()), kMaxAtOnce});
    std::atomic<std::size_t> next = 0;
    std::vector<std::jthread> lanes;
    while (lanes.size() < atOnce) {
      lanes.emplace_back([&] {
        for (std::size_t i = next++; i < inputs_.size() && !stopping; i = next++)
          runInput(inputs_[i]);
      });
    }
  }

  void runInput(const Input& input) {
    const GraphContext& context = contextOf(input);
    const auto write = [&](const std::string& path, const std::string& rows) {
      exclusively([&] { tables_.write(path, input.id, rows); });
    };
    bool failed = false;
    try {
      const bool whole =
          InputRun(
              input, context, ledger, [&](const Scene& scene) { deliver(input, scene); }, write)
              .run(noteTaker());
      exclusively([&] {
        if (whole && journal_) journal_->noteFinished(input, tables_.checksumOf(input.id));
      });
    } catch (const std::exception& error) {
      failed = true;
      tell({Notice::Kind::Failure, error.what()});
    }
    ledger.finish(input, failed);
    if (context.window != nullptr && input.still && !failed && !stopping) {
      std::this_thread::sleep_for(std::chrono::seconds(2));  // Long enough to look at.
    }
  }

  void deliver(const Input& input, const Scene& scene) {
    const Outputs& outputs = input.recipe->outputs;
    exclusively([&] {
      const StepClock::Scope timed(deliveryClock_);
      tables_.open();
      if (!outputs.json.empty())
        tables_.write(outputs.json, input.id, toJson(scene, {outputs.bulk}) + "\n");
      if (!outputs.csv.empty()) tables_.write(outputs.csv, input.id, csvRows(scene));
      if (!outputs.events.empty())
        tables_.write(outputs.events, input.id, eventRows(scene, input.recipe->start));
      if (onResult) onResult({scene});
    });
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

  void addSharedSteps(std::vector<Summary::Step>& steps) const {
    std::vector<Summary::Step> first;
    for (const LoadedStage& stage : stages_) {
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
  std::vector<LoadedStage> stages_;
  std::map<const Recipe*, GraphContext> contexts_;
  std::optional<Journal> journal_;
  bool hasRun_ = false;

  std::mutex mutex_;  ///< Guards the members below it, and is held while a callback runs.
  SharedTables tables_;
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

#include "vidette/pipeline.hpp"

#include <algorithm>
#include <chrono>
#include <set>
#include <utility>

#include "gst/support/initialize.hpp"
#include "job/fingerprint.hpp"
#include "pipeline/input_needs.hpp"
#include "pipeline/input_runner.hpp"
#include "pipeline/job_monitor.hpp"
#include "pipeline/planned_files.hpp"
#include "pipeline/resume_log.hpp"
#include "pipeline/source_changes.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/processor.hpp"

namespace vidette {
namespace {

std::vector<Input> checked(std::vector<Input> inputs) {
  const SourceSettings* last = nullptr;
  for (const Input& input : inputs) {
    if (std::exchange(last, input.settings.get()) == input.settings.get()) continue;
    for (const std::string& url : last->destinations()) brokerAddressOf(url);
  }
  return inputs;
}

}  // namespace

struct ModelCache::Impl : LoadedModels {};

ModelCache::ModelCache() : impl_(std::make_shared<Impl>()) {}

class Pipeline::Impl {
 public:
  Impl(Job job, const ModelCache& models)
      : job_(std::move(job)),
        planned_(checked(planInputs(job_))),
        models_(models.impl_, callbacks.noteTaker()) {
    requireDescriptorsFor(planned_);
    for (const Input& input : planned_) {
      if (input.live()) {
        threads.add(input.id,
                    [&](const std::vector<Input>& /*running*/) { return std::vector{input}; });
      } else {
        files_.push_back(input);
        knownFiles_.insert(input.id);
      }
    }
  }

  void add(const Source& source) {
    const Job job = currentJob();
    threads.add(source.id.empty() ? source.location : source.id, [&](std::vector<Input> running) {
      return planBeside(job, source, std::move(running));
    });
  }

  void change(const Source& source) {
    const std::scoped_lock changing(changeMutex_);
    std::vector<Input> others = threads.running();
    std::erase_if(others, [&](const Input& own) { return own.live() && own.id == source.id; });
    std::ranges::move(planBeside(currentJob(), source, others), std::back_inserter(others));
    ++holds_;
    const std::shared_ptr<void> hold(this, [this](void* /*self*/) { --holds_; });
    SourceChanges changes(threads, others, {});
    changes.begin();
    changes.finish();
  }

  std::vector<std::string> reload(const Job& job) {
    const std::scoped_lock changing(changeMutex_);
    ++holds_;
    const std::shared_ptr<void> hold(this, [this](void* /*self*/) { --holds_; });
    if (!isRunning_) fail<UsageError>("the job is not running, so it cannot be reloaded");
    const std::vector<Input> plan = checked(planInputs(job));
    std::vector<Stages> used;
    for (const Input& input : plan) {
      used.push_back(models_.load(input));
      SharedOutputs::check(input.settings->outputs);
      if (!input.live() && !knownFiles_.contains(input.id))
        requireRunnable(input, callbacks.noteTaker());
    }
    SourceChanges changes(threads, plan, knownFiles_);
    std::vector<std::string> sentences = changes.sentences();
    if (const Job earlier = currentJob();
        job.metrics != earlier.metrics || job.telemetry != earlier.telemetry)
      sentences.emplace_back("metrics and telemetry change only with a restart");
    changes.begin();
    // An output that changes must be closed before it is opened again.
    threads.awaitRemoved([this] { return stopping.load(); });
    outputs_.shared().changeJob(job.outputs);
    std::unique_lock lock(mutex_);
    job_ = job;
    lock.unlock();
    for (const Input& input : plan) {
      if (!input.live()) knownFiles_.insert(input.id);
    }
    changes.finish();
    if (!job.keepOpen) models_.keepOnly(used);
    return sentences;
  }

  void check() {
    loadPlanned();
    for (const auto& [settings, stages] : plannedStages_) {
      SharedOutputs::check(settings->outputs);
      if (!settings->outputs.dataset.empty()) Dataset::check(settings->outputs.dataset);
    }
    for (const Input& input : files_) requireRunnable(input, callbacks.noteTaker());
  }

  std::string fingerprint() {
    loadPlanned();
    std::string text;
    for (const Input& input : planned_) text += fingerprintOf(input);
    return sha256Of(text);
  }

  Summary run() {
    if (std::exchange(hasRun_, true)) fail<UsageError>("a Pipeline runs only once");
    try {
      return runToEnd();
    } catch (...) {
      outputs_.close();
      throw;
    }
  }

  Summary runToEnd() {
    prepare();
    std::optional<JobMonitor> monitor(
        std::in_place, job_, [this] { return readings(); }, outputs_.host());
    const bool keepsOpen = job_.keepOpen;
    isRunning_ = true;
    const auto start = std::chrono::steady_clock::now();
    threads.run(
        [this](SourceThread& thread) { work(thread); }, std::bind_front(&Impl::giveUp, this),
        [&] {
          // A file can wait for a model, and a camera cannot.
          using enum Executor::OnHang;
          models_.watch(stopping ? GiveUpSoon : threads.telemetries().empty() ? Wait : GiveUp);
          monitor->tick();
        },
        [&] {
          isRunning_ = holds_ > 0 || (keepsOpen && !stopping);
          return isRunning_.load();
        });
    const auto end = std::chrono::steady_clock::now();
    monitor.reset();
    runner_.closeServers();
    // A reload that began too late must be over before its models go.
    const std::scoped_lock changing(changeMutex_);
    outputs_.close();
    callbacks.rethrow();
    if (!planned_.empty() && exhausted_ == planned_.size())
      fail("the job has no output left: ", outputs_.firstFailure());
    Summary summary = statistics.summary();
    summary.seconds = std::chrono::duration<double>(end - start).count();
    summary.stopped = stopping;
    if (!outputs_.firstFailure().empty())
      summary.failedInputs = std::max<std::uint64_t>(summary.failedInputs, 1);
    summary.brokers = outputs_.brokers();
    const std::vector<Summary::Step> ofModels = models_.steps();
    summary.steps.insert(summary.steps.begin(), ofModels.begin(), ofModels.end());
    summary.steps.push_back(stepOf("write results", statistics.writing));
    plannedStages_.clear();
    models_.release();
    return summary;
  }

  JobReadings readings() const {
    JobReadings job{.frames = statistics.progress().frames, .brokers = outputs_.brokers()};
    for (const auto& telemetry : threads.telemetries())
      job.sources.push_back(telemetry->read(steadyNowNs()));
    return job;
  }

 private:
  void note(const std::string& text) { callbacks.tell({Notice::Kind::Note, text}); }

  Job currentJob() {
    const std::scoped_lock lock(mutex_);
    return job_;
  }

  std::vector<Input> planBeside(const Job& job, const Source& source,
                                std::vector<Input> running) const {
    std::ranges::copy_if(planned_, std::back_inserter(running), std::not_fn(&Input::live));
    return checked(planAddition(job, source, std::move(running)));
  }

  void loadPlanned() {
    initializeGStreamer();
    for (const Input& input : planned_) {
      if (!plannedStages_.contains(input.settings))
        plannedStages_[input.settings] = models_.load(input);
    }
  }

  std::string fingerprintOf(const Input& input) {
    std::unique_lock lock(mutex_);
    std::string& models = modelFingerprints_[input.settings];
    if (models.empty()) models = plannedStages_.at(input.settings).fingerprint();
    lock.unlock();
    return vidette::fingerprintOf(input, models);
  }

  /// All that can fail the whole job before its first frame.
  void prepare() {
    initializeGStreamer();
    const auto isShown = [](const Input& input) { return input.settings->outputs.show; };
    if (std::ranges::any_of(planned_, isShown)) Window::requireDisplay();
    loadPlanned();
    for (const Input& input : planned_) noteLeftOut(input);
    keepUsable(files_, planned_.size(), plannedStages_, callbacks.noteTaker());
    noteUntracked(files_, callbacks.noteTaker());
    outputs_.open(planned_);
    if (ResumeLog::suits(planned_)) resumeLog_.emplace(job_);
    if (job_.resume) skipFinished();
    statistics.expect(files_);
    runner_.prepare(planned_);
    // An image is one frame, so it takes several at once to keep the workers busy.
    constexpr std::size_t kMaxAtOnce = 32;
    const std::size_t most =
        runner_.sharesWindow() ? 1
                               : std::min(2 * static_cast<std::size_t>(usableCores()), kMaxAtOnce);
    fileThreads_ = std::min(files_.size(), most);
    requireThreadsFor(planned_, fileThreads_);
    for (std::size_t i = 0; i < fileThreads_; ++i) threads.addUnnamed();
  }

  void noteLeftOut(const Input& input) {
    for (const std::string& text : input.notes) note(text);
  }

  void skipFinished() {
    const std::size_t count = files_.size();
    if (!resumeLog_) return;
    for (const std::string& id : resumeLog_->skipFinished(
             files_, std::bind_front(&Impl::fingerprintOf, this), outputs_.tables()))
      statistics.addNothingHidden(id);
    if (files_.size() != count)
      note(concat(count - files_.size(), " of ", count,
                  " files were finished by an earlier run, and are not run again (use --restart to "
                  "run them all)"));
  }

  void work(SourceThread& thread) {
    if (thread.inputs.empty()) {
      for (std::size_t i = nextFile_++; i < files_.size() && !stopping; i = nextFile_++) {
        JobOutputs::Lease lease;
        runInput(files_[i], thread, lease);
      }
      return;
    }
    statistics.expect(thread.inputs);
    JobOutputs::Lease lease;
    for (const Input& input : thread.inputs) {
      if (!stopping && !thread.removed) runInput(input, thread, lease);
    }
    outputs_.forget(thread.inputs.front());
  }

  void giveUp(const SourceThread& thread, const Error& error) {
    const auto failInput = [&](const Input& input) {
      callbacks.tell({Notice::Kind::Failure, concat(input.id, ": ", error.what())});
      statistics.finish(input, true);
    };
    statistics.expect(thread.inputs);
    std::ranges::for_each(thread.inputs, failInput);
    // The planned files need only one of their threads.
    if (!thread.inputs.empty() || --fileThreads_ > 0) return;
    std::ranges::for_each(files_, failInput);
  }

  /// Takes `lease` for the input's source, unless that is there.
  void runInput(const Input& input, const SourceThread& thread, JobOutputs::Lease& lease) {
    bool failed = false;
    try {
      const auto planned = plannedStages_.find(input.settings);
      const bool added = planned == plannedStages_.end();
      const Stages stages = added ? models_.load(input) : planned->second;
      if (added) noteLeftOut(input);
      if (added) requireThreadsFor({input}, 1);
      if (!lease) lease = outputs_.leaseFor(input);
      if (isUsable(input, stages)) {
        const bool resumes = resumeLog_ && !added;
        const std::string fingerprint = resumes ? fingerprintOf(input) : "";
        const InputRunner::Outcome outcome = runner_.run(input, stages, thread, lease);
        if (resumeLog_ && resumes && outcome.complete)
          resumeLog_->noteFinished(input, fingerprint, outcome.checksum, outcome.hidNothing);
        if (outcome.exhausted && !added) ++exhausted_;
        failed = outcome.outputFailed;
      } else {
        note(concat("left out ", input.path, ", as no model takes this kind of input"));
      }
    } catch (const std::exception& error) {
      failed = true;
      callbacks.tell({Notice::Kind::Failure, error.what()});
    }
    statistics.finish(input, failed);
    if (input.settings->outputs.show && input.still && !failed && !stopping) {
      std::this_thread::sleep_for(std::chrono::seconds(2));  // Long enough to look at.
    }
  }

  Job job_;
  const std::vector<Input> planned_;

 public:
  std::atomic<bool> stopping = false;
  Callbacks callbacks{stopping};
  JobStatistics statistics;
  SourceThreads threads;

 private:
  bool hasRun_ = false;
  std::vector<Input> files_;  ///< The planned ones, which a few threads share.
  std::atomic<std::size_t> nextFile_ = 0;
  std::size_t fileThreads_ = 0;
  StagesBySource plannedStages_;
  std::optional<ResumeLog> resumeLog_;

  std::mutex mutex_;  ///< Guards the next, and the job while sources run.
  std::map<std::shared_ptr<const SourceSettings>, std::string> modelFingerprints_;
  std::atomic<std::size_t> exhausted_ = 0;  ///< Planned inputs whose outputs have all failed.

  std::mutex changeMutex_;  ///< Held for the whole of a change or a reload, and guards the next.
  std::set<std::string> knownFiles_;
  std::atomic<int> holds_ = 0;  ///< Changes under way, during which there may be no source.
  std::atomic<bool> isRunning_ = false;

  JobModels models_;
  JobOutputs outputs_{job_.outputs, callbacks, stopping};
  InputRunner runner_{{statistics, callbacks, outputs_.host()}, models_, outputs_, threads};
};

Pipeline::Pipeline(Job job) : Pipeline(std::move(job), ModelCache()) {}

Pipeline::Pipeline(Job job, const ModelCache& models)
    : impl_(std::make_unique<Impl>(std::move(job), models)) {}

Pipeline::~Pipeline() = default;

void Pipeline::onResult(std::function<void(const Result&)> callback) {
  impl_->callbacks.onResult = std::move(callback);
}

void Pipeline::onNotice(std::function<void(const Notice&)> callback) {
  impl_->callbacks.onNotice = std::move(callback);
}

void Pipeline::check() {
  impl_->check();
}

std::string Pipeline::fingerprint() {
  return impl_->fingerprint();
}

Summary Pipeline::run() {
  return impl_->run();
}

void Pipeline::stop() noexcept {
  impl_->stopping = true;
}

void Pipeline::add(const Source& source) {
  impl_->add(source);
}

void Pipeline::change(const Source& source) {
  impl_->change(source);
}

std::vector<std::string> Pipeline::reload(const Job& job) {
  return impl_->reload(job);
}

bool Pipeline::remove(const std::string& id) {
  return impl_->threads.remove(id);
}

Progress Pipeline::progress() const {
  Progress progress = impl_->statistics.progress();
  progress.live = !impl_->threads.telemetries().empty();
  return progress;
}

std::vector<SourceStatus> Pipeline::sources() const {
  std::vector<SourceStatus> statuses;
  for (const StreamTelemetry::Reading& source : impl_->readings().sources) {
    const StreamTelemetry::Flow& frames = source.flow(StreamTelemetry::Point::DecodeOutput);
    statuses.push_back({source.source, source.online, source.reason, source.generation,
                        frames.ageMs ? std::optional(*frames.ageMs / 1000) : std::nullopt,
                        frames.fps, source.json()});
  }
  return statuses;
}

}  // namespace vidette

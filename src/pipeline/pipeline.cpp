#include "vidette/pipeline.hpp"

#include <algorithm>
#include <chrono>
#include <set>
#include <utility>

#include "gst/support/initialize.hpp"
#include "job/fingerprint.hpp"
#include "job/folder_contents.hpp"
#include "media/file_kinds.hpp"
#include "media/frame_lists.hpp"
#include "model/executor.hpp"
#include "monitor/metrics.hpp"
#include "pipeline/input_needs.hpp"
#include "pipeline/input_run.hpp"
#include "pipeline/resume_log.hpp"
#include "pipeline/source_threads.hpp"
#include "rtsp/media_server.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/log.hpp"
#include "util/processor.hpp"
#include "util/text_file.hpp"

namespace vidette {
namespace {

Summary::Step stepOf(std::string name, const StepClock& clock) {
  const StepClock::Reading time = clock.read();
  return {std::move(name), time.calls, time.cpuSeconds, time.wallSeconds};
}

std::vector<Input> checked(std::vector<Input> inputs) {
  const SourceSettings* last = nullptr;
  for (const Input& input : inputs) {
    if (std::exchange(last, input.settings.get()) == input.settings.get()) continue;
    for (const std::string& url : last->outputs.publish) brokerAddressOf(url);
  }
  return inputs;
}

}  // namespace

struct ModelCache::Impl {
  std::mutex mutex;
  std::vector<LoadedStage> loaded;
};

ModelCache::ModelCache() : impl_(std::make_shared<Impl>()) {}

class Pipeline::Impl {
 public:
  Impl(Job job, const ModelCache& models)
      : job_(std::move(job)), planned_(checked(planInputs(job_))), models_(models.impl_) {
    requireDescriptorsFor(planned_);
    for (const Input& input : planned_) {
      if (input.live()) {
        threads.add(input.id,
                    [&](const std::vector<Input>& /*running*/) { return std::vector{input}; });
      } else {
        files_.push_back(input);
      }
    }
  }

  void add(const Source& source) {
    threads.add(source.id.empty() ? source.location : source.id, [&](std::vector<Input> running) {
      std::ranges::copy_if(planned_, std::back_inserter(running), std::not_fn(&Input::live));
      return checked(planAddition(job_, source, std::move(running)));
    });
  }

  void check() {
    loadPlanned();
    for (const auto& [settings, stages] : plannedStages_) SharedOutputs::check(settings->outputs);
    for (const Input& input : files_) {
      if (!input.problem.empty()) fail(input.problem);
      if (isFramePattern(input.path)) {
        framesAt(input.path, callbacks.noteTaker());
      } else if (!isPipe(input.path) && !std::filesystem::is_directory(input.path)) {
        requireFile(input.path, "input");
      }
      for (const std::string& path : {input.annotated, input.mot}) {
        if (!path.empty()) requireWritable(path);
      }
    }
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
      closeOutputs();
      throw;
    }
  }

  Summary runToEnd() {
    prepare();
    std::optional<MetricsServer> metrics;
    if (!job_.metrics.empty())
      note("metrics are at " + metrics.emplace(job_.metrics, [this] { return readings(); }).url());
    if (!job_.telemetry.empty()) telemetryFile_.emplace(job_.telemetry, "", false, host_).write("");

    const auto start = std::chrono::steady_clock::now();
    threads.run([this](SourceThread& thread) { work(thread); },
                std::bind_front(&Impl::giveUp, this),
                [this] {
                  watchModels();
                  writeTelemetry();
                },
                [this] { return job_.keepOpen && !stopping; });
    const auto end = std::chrono::steady_clock::now();
    servers_.clear();
    closeOutputs();
    callbacks.rethrow();
    if (!planned_.empty() && exhausted_ == planned_.size())
      fail("the job has no output left: ", *toldFailures_.begin());
    Summary summary = statistics.summary();
    summary.seconds = std::chrono::duration<double>(end - start).count();
    summary.stopped = stopping;
    if (!toldFailures_.empty())
      summary.failedInputs = std::max<std::uint64_t>(summary.failedInputs, 1);
    summary.brokers = outputs_.brokers();
    addSharedSteps(summary.steps);
    plannedStages_.clear();
    watched_.clear();
    models_.reset();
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

  /// The failure of a table that many inputs share is told once.
  void tellOfOutput(const Notice& notice) {
    if (const std::scoped_lock lock(mutex_);
        notice.kind == Notice::Kind::Failure && !toldFailures_.insert(notice.text).second)
      return;
    callbacks.tell(notice);
  }

  void loadPlanned() {
    initializeGStreamer();
    for (const Input& input : planned_) {
      if (!plannedStages_.contains(input.settings))
        plannedStages_[input.settings] = loadStages(input);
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
    if (std::ranges::any_of(files_, isShown)) window_.emplace();
    loadPlanned();
    for (const Input& input : planned_) noteLeftOut(input);
    keepUsable();
    noteUntracked();
    leaseOutputs();
    if (ResumeLog::suits(planned_)) resumeLog_.emplace(job_);
    if (job_.resume) skipFinished();
    statistics.expect(files_);
    for (const Input& input : planned_) serverFor(input);
    // An image is one frame, so it takes several at once to keep the workers busy.
    constexpr std::size_t kMaxAtOnce = 32;
    const std::size_t most =
        window_ ? 1 : std::min(2 * static_cast<std::size_t>(usableCores()), kMaxAtOnce);
    fileThreads_ = std::min(files_.size(), most);
    requireThreadsFor(planned_, fileThreads_);
    for (std::size_t i = 0; i < fileThreads_; ++i) threads.addUnnamed();
  }

  Stages loadStages(const Input& input) {
    const std::scoped_lock lock(models_->mutex);
    return Stages::load(*input.settings, models_->loaded, callbacks.noteTaker());
  }

  std::vector<LoadedStage> loadedModels() const {
    const std::scoped_lock lock(models_->mutex);
    return models_->loaded;
  }

  /// Null if the input is not served.
  const MediaServer* serverFor(const Input& input) {
    if (input.servedPath.empty()) return nullptr;
    const Endpoint endpoint = Endpoint::parse(input.settings->outputs.serve);
    const std::scoped_lock lock(serversMutex_);
    return &servers_.try_emplace(endpoint.address(), endpoint, callbacks.noteTaker()).first->second;
  }

  void noteLeftOut(const Input& input) {
    for (const std::string& text : input.notes) note(text);
  }

  /// Drops the files of folders that their models have no use for.
  void keepUsable() {
    std::vector<std::string> sounds;
    std::vector<std::string> images;
    std::erase_if(files_, [&](const Input& input) {
      if (isUsable(input, plannedStages_.at(input.settings))) return false;
      (input.sound ? sounds : images).push_back(input.path);
      return true;
    });
    if (!sounds.empty())
      note(leftOutNote(sounds, "sound file, as no model listens",
                       "sound files, as no model listens"));
    if (!images.empty())
      note(leftOutNote(images, "image, as no model looks", "images, as no model looks"));
    if (!planned_.empty() && sounds.size() + images.size() == planned_.size())
      fail("there are no videos or ", sounds.empty() ? "sound files" : "images", " in ",
           std::filesystem::path(planned_.front().path).parent_path().string());
  }

  void noteUntracked() {
    const auto needsTracks = [](const Input& input) {
      const SourceSettings& settings = *input.settings;
      return input.still && (!settings.site.lines.empty() || !settings.outputs.tracks.empty());
    };
    if (std::ranges::any_of(files_, needsTracks))
      note(
          "images are not tracked, so nothing in them crosses a line or has a track. If a "
          "folder's pictures are the frames of a video, set fps.");
  }

  static bool isUsable(const Input& input, const Stages& stages) {
    return !input.inFolder ||
           !((input.sound && stages.onSound.empty()) || (input.still && stages.onFrames.empty()));
  }

  void leaseOutputs() {
    for (const Input& input : planned_) {
      if (!leases_.contains(input.settings))
        leases_[input.settings] = outputs_.lease(input.settings->outputs);
    }
    // A source whose name is fit for a topic comes before those that only turn into it.
    for (const bool plain : {true, false}) {
      for (const Input& input : planned_) {
        for (const auto& [key, publisher] : leases_[input.settings]->publishers) {
          if ((slugOf(input.id) == input.id) == plain) publisher->expect(input.id);
        }
      }
    }
  }

  /// A planned live source takes its lease along, so that the lease ends with it.
  std::shared_ptr<const OutputLease> leaseFor(const Input& input) {
    std::unique_lock lock(mutex_);
    if (const auto held = leases_.find(input.settings); held != leases_.end())
      return input.live() ? std::move(leases_.extract(held).mapped()) : held->second;
    lock.unlock();
    return outputs_.lease(input.settings->outputs);
  }

  void closeOutputs() {
    if (telemetryFile_) telemetryFile_->drain();
    telemetryFile_.reset();
    leases_.clear();
    outputs_.close();
  }

  void skipFinished() {
    std::set<TableFile*> tables;
    for (const auto& [settings, lease] : leases_) {
      for (const auto& [path, table] : lease->tables) tables.insert(table.get());
    }
    const std::size_t count = files_.size();
    if (!resumeLog_) return;
    for (const std::string& id : resumeLog_->skipFinished(
             files_, std::bind_front(&Impl::fingerprintOf, this), {tables.begin(), tables.end()}))
      statistics.addNothingHidden(id);
    if (files_.size() != count)
      note(concat(
          count - files_.size(), " of ", count,
          " files were finished by an earlier run, and are not run again (--restart would)"));
  }

  void work(SourceThread& thread) {
    if (thread.inputs.empty()) {
      for (std::size_t i = nextFile_++; i < files_.size() && !stopping; i = nextFile_++) {
        std::shared_ptr<const OutputLease> lease;
        runInput(files_[i], thread, lease);
      }
      return;
    }
    statistics.expect(thread.inputs);
    std::shared_ptr<const OutputLease> lease;
    for (const Input& input : thread.inputs) {
      if (!stopping && !thread.removed) runInput(input, thread, lease);
    }
    // It may have been removed before it began.
    std::unique_lock lock(mutex_);
    const auto unused = leases_.extract(thread.inputs.front().settings);
    lock.unlock();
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
  void runInput(const Input& input, const SourceThread& thread,
                std::shared_ptr<const OutputLease>& lease) {
    bool failed = false;
    try {
      const auto planned = plannedStages_.find(input.settings);
      const bool added = planned == plannedStages_.end();
      const Stages stages = added ? loadStages(input) : planned->second;
      if (added) noteLeftOut(input);
      if (added) requireThreadsFor({input}, 1);
      if (!lease) lease = leaseFor(input);
      if (isUsable(input, stages)) {
        failed = !runStages(input, stages, thread, *lease);
      } else {
        note(concat("left out ", input.path, ", as no model has a use for it"));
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

  /// False if one of its outputs has failed, which has been told.
  bool runStages(const Input& input, const Stages& stages, const SourceThread& thread,
                 const OutputLease& lease) {
    logInfo(Topic::Job, "starting ", input.id);
    const bool resumes = resumeLog_ && plannedStages_.contains(input.settings);
    const std::string fingerprint = resumes ? fingerprintOf(input) : "";
    InputSinks sinks(input, lease, host_, stages.chosenLabels);
    const auto isInVain = [&] { return sinks.exhausted() && !input.settings->draws(); };
    GraphContext context{&stages,
                         {.enlargement = stages.enlargement,
                          .windowClosed = &stopping,
                          .notify = callbacks.noteTaker()},
                         thread.telemetry,
                         [&] { return stopping || thread.removed || isInVain(); }};
    std::optional<Window> ownWindow;
    if (input.settings->outputs.show)
      context.pictures.window = thread.inputs.empty() && window_ ? &*window_ : &ownWindow.emplace();
    if (const MediaServer* server = serverFor(input)) {
      context.pictures.servedUrl = server->urlToPublish(input.servedPath);
      note(concat(input.id, " is served at ", server->urlToPlay(input.servedPath)));
    }
    const bool whole =
        !isInVain() &&
        InputRun(input, context, sinks, statistics, callbacks).run(callbacks.noteTaker());
    logInfo(Topic::Job, whole ? "finished " : "stopped ", input.id);
    if (resumeLog_ && resumes && whole && sinks.complete())
      resumeLog_->noteFinished(input, fingerprint, sinks.checksum(), sinks.hidNothing());
    if (isInVain() && plannedStages_.contains(input.settings)) ++exhausted_;
    return sinks.failure().empty();
  }

  /// A file can wait, and a camera cannot.
  void watchModels() {
    using enum Executor::OnHang;
    std::unique_lock lock(models_->mutex, std::try_to_lock);  // Held while a model loads.
    if (lock) watched_ = models_->loaded;
    lock = {};
    const auto onHang = stopping ? GiveUpSoon : threads.telemetries().empty() ? Wait : GiveUp;
    for (const LoadedStage& stage : watched_) {
      if (stage.executor->watch(onHang) && onHang == Wait)
        note(concat("the model ", stage.executor->model().stage(),
                    " has not answered for a long time, and may have hung"));
    }
  }

  void writeTelemetry() {
    if (!telemetryFile_ || steadyNowNs() < telemetryDueNs_) return;
    telemetryDueNs_ = (steadyNowNs() / kSecondNs + 1) * kSecondNs;
    std::string lines;
    for (const StreamTelemetry::Reading& source : readings().sources) lines += source.json() + "\n";
    telemetryFile_->post(std::move(lines));
  }

  void addSharedSteps(std::vector<Summary::Step>& steps) const {
    std::vector<Summary::Step> first;
    for (const LoadedStage& stage : loadedModels()) {
      const Model& model = stage.executor->model();
      const RunnerClocks& clocks = stage.executor->clocks();
      first.push_back(stepOf("preprocess", clocks.preprocess));
      first.push_back(stepOf(
          concat("infer ", model.stage(), " (", model.backend, ", ", model.network->device, ")"),
          clocks.inference));
      first.push_back(stepOf("postprocess", clocks.decode));
    }
    steps.insert(steps.begin(), first.begin(), first.end());
    steps.push_back(stepOf("write results", statistics.writing));
  }

  const Job job_;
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
  std::map<std::shared_ptr<const SourceSettings>, Stages> plannedStages_;
  std::optional<ResumeLog> resumeLog_;
  std::optional<Window> window_;  ///< For those files.

  std::mutex mutex_;  ///< Guards the next two, and the leases while sources run.
  std::map<std::shared_ptr<const SourceSettings>, std::string> modelFingerprints_;
  std::set<std::string> toldFailures_;
  std::atomic<std::size_t> exhausted_ = 0;  ///< Planned inputs whose outputs have all failed.
  const OutputHost host_{std::bind_front(&Impl::tellOfOutput, this), stopping};
  SharedOutputs outputs_{job_.outputs, host_};
  std::map<std::shared_ptr<const SourceSettings>, std::shared_ptr<const OutputLease>> leases_;
  std::optional<TableFile> telemetryFile_;
  std::int64_t telemetryDueNs_ = 0;

  std::shared_ptr<ModelCache::Impl> models_;
  std::vector<LoadedStage> watched_;
  std::mutex serversMutex_;
  std::map<std::string, MediaServer> servers_;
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

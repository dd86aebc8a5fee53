#include "vidette/pipeline.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "gst/support/initialize.hpp"
#include "job/folder_contents.hpp"
#include "model/executor.hpp"
#include "monitor/metrics.hpp"
#include "pipeline/delivery.hpp"
#include "pipeline/input_run.hpp"
#include "pipeline/resume_log.hpp"
#include "pipeline/source_threads.hpp"
#include "rtsp/media_server.hpp"
#include "util/fail.hpp"
#include "util/processor.hpp"

namespace vidette {
namespace {

Summary::Step stepOf(std::string name, const StepClock& clock) {
  const StepClock::Reading time = clock.read();
  return {std::move(name), time.calls, time.cpuSeconds, time.wallSeconds};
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
      : job_(std::move(job)),
        planned_(planInputs(job_)),
        delivery(planned_, stopping),
        models_(models.impl_) {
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
      return planAddition(job_, source, std::move(running));
    });
  }

  Summary run() {
    if (std::exchange(hasRun_, true)) fail<UsageError>("a Pipeline runs only once");
    prepare();
    std::optional<MetricsServer> metrics;
    if (!job_.metrics.empty())
      note("metrics are at " + metrics.emplace(job_.metrics, [this] { return readings(); }).url());
    if (!job_.telemetry.empty()) telemetryFile_.emplace(job_.telemetry, OutputFile::Mode::Replace);

    const auto start = std::chrono::steady_clock::now();
    threads.run([this](SourceThread& thread) { work(thread); }, [this] { writeTelemetry(); },
                [this] { return job_.keepOpen && !stopping; });
    const auto end = std::chrono::steady_clock::now();
    servers_.clear();
    delivery.finish();
    Summary summary = statistics.summary();
    summary.seconds = std::chrono::duration<double>(end - start).count();
    summary.stopped = stopping;
    summary.brokers = delivery.brokers();
    addSharedSteps(summary.steps);
    plannedStages_.clear();
    models_.reset();
    return summary;
  }

  JobReadings readings() const {
    JobReadings job{.frames = statistics.progress().frames, .brokers = delivery.brokers()};
    for (const auto& telemetry : threads.telemetries())
      job.sources.push_back(telemetry->read(steadyNowNs()));
    return job;
  }

 private:
  void note(const std::string& text) { delivery.tell({Notice::Kind::Note, text}); }

  /// All that can fail the whole job before its first frame.
  void prepare() {
    initializeGStreamer();
    const auto isShown = [](const Input& input) { return input.settings->outputs.show; };
    if (std::ranges::any_of(planned_, isShown)) Window::requireDisplay();
    if (std::ranges::any_of(files_, isShown)) window_.emplace();
    for (const Input& input : planned_) {
      if (!plannedStages_.contains(input.settings))
        plannedStages_[input.settings] = loadStages(input);
    }
    for (const Input& input : planned_) noteLeftOut(input);
    keepUsable();
    noteUntracked();
    if (ResumeLog::suits(planned_)) resumeLog_.emplace(job_, loadedModels());
    if (job_.resume) skipFinished();
    statistics.expect(files_);
    for (const Input& input : planned_) {
      delivery.prepare(input);
      serverFor(input);
    }
    // An image is one frame, so it takes several at once to keep the workers busy.
    constexpr std::size_t kMaxAtOnce = 32;
    const std::size_t most =
        window_ ? 1 : std::min(2 * static_cast<std::size_t>(usableCores()), kMaxAtOnce);
    for (std::size_t i = 0; i < std::min(files_.size(), most); ++i) threads.addUnnamed();
  }

  Stages loadStages(const Input& input) {
    const std::scoped_lock lock(models_->mutex);
    return Stages::load(*input.settings, models_->loaded, delivery.noteTaker());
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
    return &servers_.try_emplace(endpoint.address(), endpoint, delivery.noteTaker()).first->second;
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

  void skipFinished() {
    const std::size_t count = files_.size();
    delivery.exclusively([&](SharedTables& tables) {
      if (resumeLog_) tables.keep(resumeLog_->removeFinished(files_, tables));
      if (files_.size() != count) tables.open();
    });
    if (files_.size() != count)
      note(concat(
          count - files_.size(), " of ", count,
          " files were finished by an earlier run, and are not run again (--restart would)"));
  }

  void work(SourceThread& thread) {
    if (thread.inputs.empty()) {
      for (std::size_t i = nextFile_++; i < files_.size() && !stopping; i = nextFile_++)
        runInput(files_[i], thread);
      return;
    }
    statistics.expect(thread.inputs);
    for (const Input& input : thread.inputs) {
      if (!stopping && !thread.removed) runInput(input, thread);
    }
  }

  void runInput(const Input& input, const SourceThread& thread) {
    bool failed = false;
    try {
      const auto planned = plannedStages_.find(input.settings);
      const bool added = planned == plannedStages_.end();
      const Stages stages = added ? loadStages(input) : planned->second;
      if (added) delivery.prepare(input);
      if (added) noteLeftOut(input);
      if (isUsable(input, stages)) {
        runStages(input, stages, thread);
      } else {
        note(concat("left out ", input.path, ", as no model has a use for it"));
      }
    } catch (const std::exception& error) {
      failed = true;
      delivery.tell({Notice::Kind::Failure, error.what()});
    }
    statistics.finish(input, failed);
    if (input.settings->outputs.show && input.still && !failed && !stopping) {
      std::this_thread::sleep_for(std::chrono::seconds(2));  // Long enough to look at.
    }
  }

  void runStages(const Input& input, const Stages& stages, const SourceThread& thread) {
    GraphContext context{&stages,
                         {.enlargement = stages.enlargement,
                          .windowClosed = &stopping,
                          .notify = delivery.noteTaker()},
                         thread.telemetry,
                         [&] { return stopping || thread.removed; }};
    std::optional<Window> ownWindow;
    if (input.settings->outputs.show)
      context.pictures.window = thread.inputs.empty() && window_ ? &*window_ : &ownWindow.emplace();
    if (const MediaServer* server = serverFor(input)) {
      context.pictures.servedUrl = server->urlToPublish(input.servedPath);
      note(concat(input.id, " is served at ", server->urlToPlay(input.servedPath)));
    }
    const auto write = [&](const std::string& path, const std::string& rows) {
      delivery.exclusively([&](SharedTables& tables) { tables.write(path, input.id, rows); });
    };
    const bool whole =
        InputRun(input, context, statistics,
                 std::bind_front(&Delivery::deliver, &delivery, std::cref(input)), write)
            .run(delivery.noteTaker());
    delivery.exclusively([&](SharedTables& tables) {
      if (whole && resumeLog_) resumeLog_->noteFinished(input, tables.checksumOf(input.id));
    });
  }

  void writeTelemetry() {
    if (!telemetryFile_ || steadyNowNs() < telemetryDueNs_) return;
    telemetryDueNs_ = (steadyNowNs() / kSecondNs + 1) * kSecondNs;
    std::string lines;
    for (const StreamTelemetry::Reading& source : readings().sources) lines += source.json() + "\n";
    delivery.exclusively([&](SharedTables& /*tables*/) { telemetryFile_->write(lines); });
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
    steps.push_back(stepOf("write results", delivery.clock()));
  }

  const Job job_;
  const std::vector<Input> planned_;

 public:
  std::atomic<bool> stopping = false;
  Delivery delivery;
  JobStatistics statistics;
  SourceThreads threads;

 private:
  bool hasRun_ = false;
  std::vector<Input> files_;  ///< The planned ones, which a few threads share.
  std::atomic<std::size_t> nextFile_ = 0;
  std::map<std::shared_ptr<const SourceSettings>, Stages> plannedStages_;
  std::optional<ResumeLog> resumeLog_;
  std::optional<Window> window_;  ///< For those files.
  std::optional<OutputFile> telemetryFile_;
  std::int64_t telemetryDueNs_ = 0;

  std::shared_ptr<ModelCache::Impl> models_;
  std::mutex serversMutex_;
  std::map<std::string, MediaServer> servers_;
};

Pipeline::Pipeline(Job job) : Pipeline(std::move(job), ModelCache()) {}

Pipeline::Pipeline(Job job, const ModelCache& models)
    : impl_(std::make_unique<Impl>(std::move(job), models)) {}

Pipeline::~Pipeline() = default;

void Pipeline::onResult(std::function<void(const Result&)> callback) {
  impl_->delivery.onResult = std::move(callback);
}

void Pipeline::onNotice(std::function<void(const Notice&)> callback) {
  impl_->delivery.onNotice = std::move(callback);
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

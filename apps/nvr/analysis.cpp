#include "nvr/analysis.hpp"

#include <algorithm>
#include <cmath>

namespace vidette::nvr {
namespace {

using Mode = NvrCamera::Analysis;

constexpr std::chrono::seconds kRetryAfter{15};

}  // namespace

Analysis::Analysis(const Cameras& cameras, std::function<void(const Result&)> onResult, Tell tell)
    : cameras_(cameras),
      onResult_(std::move(onResult)),
      tell_(std::move(tell)),
      thread_(std::bind_front(&Analysis::work, this)) {}

std::map<std::string, Analysis::Status> Analysis::statuses() const {
  const std::scoped_lock lock(mutex_);
  return statuses_;
}

std::shared_ptr<void> Analysis::focusOn(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  return {this, [this, place = focused_.insert(id)](void* /*self*/) {
            const std::scoped_lock leaving(mutex_);
            focused_.erase(place);
          }};
}

void Analysis::work(const std::stop_token& stop) {
  do {
    try {
      runPipeline(stop);
    } catch (const std::exception& error) {
      tell_({Notice::Kind::Failure, error.what()});
    }
    report({}, {});
  } while (rest(stop, kRetryAfter));
}

void Analysis::runPipeline(const std::stop_token& stop) {
  job_ = cameras_.current().job;
  Pipeline pipeline(job_->job, cameras_.models);
  pipeline.onNotice(tell_);
  pipeline.onResult([this](const Result& result) {
    onResult_(result);
    const std::scoped_lock lock(mutex_);
    inferences_[result.scene.source] += result.scene.inferred ? 1 : 0;
    ++frames_[result.scene.source];
  });
  const std::stop_callback stopping(stop, [&] { pipeline.stop(); });
  const std::jthread follower([&](const std::stop_token& over) {
    std::map<std::string, Running> running;
    do {
      follow(pipeline, running);
    } while (rest(over, std::chrono::milliseconds(500)) && !stop.stop_requested());
  });
  pipeline.run();
}

Analysis::Plan Analysis::planFor(const Channel& channel, const Plan& earlier) const {
  Plan plan{channel.analysed.get(), channel.settings.analysis, channel.signature, earlier.interval};
  if (const std::scoped_lock lock(mutex_);
      plan.mode == Mode::Background && focused_.contains(channel.id()))
    plan.mode = Mode::Full;
  if (plan.mode == Mode::Background) plan.backgroundSeconds = job_->backgroundSeconds;
  if (job_->inferencesPerSecond == 0) plan.interval = 1;
  const double rate = channel.analysed->status().framesPerSecond;
  if (plan.mode != Mode::Full || job_->inferencesPerSecond == 0 || rate == 0) return plan;
  // Starting again ends the tracks, so a rate that only wavers must not.
  const double ideal = std::clamp(rate / job_->inferencesPerSecond, 1.0, 10'000.0);
  if (std::abs(ideal - plan.interval) > std::max(0.75, 0.4 * ideal))
    plan.interval = static_cast<int>(std::lround(ideal));
  return plan;
}

Source Analysis::sourceFor(const Channel& channel, const Plan& plan) const {
  Source source = channel.settings.source;
  source.location.clear();
  source.camera = channel.analysed;
  source.backgroundSeconds = plan.backgroundSeconds;
  if (source.stages.empty()) source.stages = job_->job.stages;
  if (source.stages.empty()) source.stages.emplace_back();
  for (Stage& stage : source.stages) {
    if (!stage.chained) stage.interval = std::max(stage.interval, plan.interval);
  }
  return source;
}

void Analysis::follow(Pipeline& pipeline, std::map<std::string, Running>& running) {
  const auto [job, channels] = cameras_.current();
  if (std::exchange(job_, job) != job) reload(pipeline, channels, running);
  const std::vector<SourceStatus> sources = pipeline.sources();
  report(sources, running);
  std::map<std::string, Running> earlier = std::exchange(running, {});
  for (const Channel& channel : channels) {
    const auto known = earlier.extract(channel.id());
    Running& now = running[channel.id()] = known ? known.mapped() : Running{};
    watchForStall(channel.id(), now);
    const Plan plan = planFor(channel, now.plan);
    const bool failed = std::ranges::count(sources, channel.id(), &SourceStatus::id) == 0;
    if (plan == now.plan && !(failed && Clock::now() - now.since > kRetryAfter)) continue;
    now = {plan, channel.analysed, Clock::now()};
    try {
      if (plan.mode == Mode::Off) {
        pipeline.remove(channel.id());
      } else {
        pipeline.change(sourceFor(channel, plan));
      }
    } catch (const std::exception& error) {
      pipeline.remove(channel.id());
      tell_({Notice::Kind::Failure, channel.id() + " is not analysed: " + error.what()});
    }
  }
  for (const auto& [id, gone] : earlier) pipeline.remove(id);
}

/// If the pipeline refuses what Cameras has accepted, it starts afresh rather than differ from it.
void Analysis::reload(Pipeline& pipeline, const std::vector<Channel>& channels,
                      std::map<std::string, Running>& running) {
  Job job = job_->job;
  for (const Channel& channel : channels) {
    Running& own = running[channel.id()];
    own = {planFor(channel, own.plan), channel.analysed, Clock::now()};
    if (own.plan.mode != Mode::Off) job.sources.push_back(sourceFor(channel, own.plan));
  }
  try {
    for (const std::string& change : pipeline.reload(job)) tell_({Notice::Kind::Note, change});
  } catch (const std::exception& error) {
    tell_({Notice::Kind::Failure, std::string("restarting the analysis: ") + error.what()});
    pipeline.stop();
  }
}

// The pipeline deals with a model that hangs on a frame. This is for all else, such as its loading.
void Analysis::watchForStall(const std::string& id, Running& running) {
  const std::chrono::seconds patience(
      30 + (running.plan.mode == Mode::Background ? std::lround(job_->backgroundSeconds) : 0) +
      (job_->inferencesPerSecond > 0 ? std::lround(2 / job_->inferencesPerSecond) : 0));
  std::unique_lock lock(mutex_);
  const std::uint64_t frames = frames_[id];
  lock.unlock();
  const bool expects = running.plan.mode != Mode::Off && running.camera->status().online;
  if (std::exchange(running.frames, frames) != frames || !expects) running.advanced = Clock::now();
  if (Clock::now() - running.advanced < patience) return;
  running.advanced = Clock::now();
  tell_({Notice::Kind::Failure, "the analysis of " + id + " has stalled. Recording goes on."});
}

void Analysis::report(const std::vector<SourceStatus>& sources,
                      const std::map<std::string, Running>& running) {
  constexpr double kSmoothingSeconds = 5;
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  const double seconds = std::chrono::duration<double>(now - std::exchange(reported_, now)).count();
  for (auto* counts : {&inferences_, &frames_})
    std::erase_if(*counts, [&](const auto& entry) { return !running.contains(entry.first); });
  std::map<std::string, Status> earlier = std::exchange(statuses_, {});
  for (const auto& [id, own] : running) {
    const Status& before = earlier[id];
    Status& status = statuses_[id] = {.inferences = inferences_[id]};
    const double rate = static_cast<double>(status.inferences - before.inferences) / seconds;
    status.inferencesPerSecond =
        std::lerp(before.inferencesPerSecond, rate, std::min(seconds / kSmoothingSeconds, 1.0));
    if (const auto source = std::ranges::find(sources, id, &SourceStatus::id);
        source != sources.end()) {
      status.mode = own.plan.mode;
      status.telemetry = source->telemetry;
    }
  }
}

}  // namespace vidette::nvr

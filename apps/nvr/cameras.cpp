#include "nvr/cameras.hpp"

#include <algorithm>
#include <filesystem>
#include <thread>

namespace vidette::nvr {
namespace {

bool connectsAlike(const Source& one, const Source& other) {
  return one.sound == other.sound && one.pollSeconds == other.pollSeconds &&
         one.caFile == other.caFile && one.fingerprint == other.fingerprint;
}

}  // namespace

Cameras::Cameras(const NvrJob& job, Catalog& catalog, const Tell& tell)
    : job_(job), catalog_(catalog), tell_(tell), changes_(job.changes) {
  for (const NvrCamera& camera : changes_.appliedTo(job.cameras, tell)) {
    checkNew(camera.source.id);
    place(connect(camera, {}));
  }
}

std::vector<Channel> Cameras::all() const {
  const std::scoped_lock lock(mutex_);
  return channels_;
}

std::optional<Channel> Cameras::find(const std::string& id) const {
  const std::scoped_lock lock(mutex_);
  const auto channel = std::ranges::find(channels_, id, &Channel::id);
  return channel != channels_.end() ? std::optional(*channel) : std::nullopt;
}

Channel Cameras::require(const std::string& id) const {
  std::optional<Channel> channel = find(id);
  if (!channel) throw Missing("there is no camera '" + id + "'");
  return std::move(*channel);
}

void Cameras::checkNew(const std::string& id) const {
  if (find(id)) throw UsageError("there is a camera '" + id + "' already");
  // A browser would take these for steps in the API's path.
  if (id == "." || id == "..") throw UsageError("a camera's id cannot be . or ..");
  if (all().size() >= kMaxCameras)
    throw UsageError("there can be at most " + std::to_string(kMaxCameras) + " cameras");
}

std::shared_ptr<Camera> Cameras::open(Source source, const std::string& location) {
  source.location = location;
  if (std::error_code absent; std::filesystem::is_regular_file(location, absent)) {
    const auto note = [this](const std::string& text) { tell_({Notice::Kind::Note, text}); };
    source.location = (looper_ ? *looper_ : looper_.emplace("0", note)).serveFile(location);
  }
  return std::make_shared<Camera>(source);
}

Channel Cameras::connect(const NvrCamera& settings, const Channel& earlier) {
  const Source& source = settings.source;
  Channel channel{.settings = settings, .siteVersion = earlier.siteVersion};
  const bool alike = earlier.main && connectsAlike(source, earlier.settings.source);
  const bool same = alike && source.location == earlier.settings.source.location;
  channel.main = channel.analysed = same ? earlier.main : open(source, source.location);
  if (!settings.substream.empty())
    channel.analysed = alike && settings.substream == earlier.settings.substream
                           ? earlier.analysed
                           : open(source, settings.substream);
  if (same && settings.record) channel.recorder = earlier.recorder;
  const Pipeline checked(
      jobFor(channel));  // Without its models, which recording must not wait for.
  return channel;
}

Job Cameras::jobFor(const Channel& channel) const {
  Job job = job_.job;
  job.sources = {channel.settings.source};
  job.sources[0].location.clear();
  job.sources[0].camera = channel.analysed;
  return job;
}

void Cameras::checkAnalysis(const Channel& channel) const {
  if (channel.settings.analysis == NvrCamera::Analysis::Off) return;
  try {
    Pipeline pipeline(jobFor(channel), models);
    pipeline.onNotice(tell_);
    pipeline.check();
  } catch (const UsageError&) {
    throw;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // A model that does not load is no fault of the change, and the analysis reports it.
  }
}

void Cameras::place(Channel channel) {
  if (channel.settings.record && !channel.recorder)
    channel.recorder = std::make_shared<Recorder>(catalog_, *channel.main);
  // What it replaces takes a while to close, and does so after the lock is let go.
  const std::scoped_lock lock(mutex_);
  const auto earlier = std::ranges::find(channels_, channel.id(), &Channel::id);
  std::swap(earlier != channels_.end() ? *earlier : channels_.emplace_back(), channel);
}

void Cameras::stopRecording() {
  std::vector<std::jthread> closing;  // Side by side, and after the lock is let go.
  const std::scoped_lock lock(mutex_);
  for (Channel& channel : channels_)
    closing.emplace_back([last = std::move(channel.recorder)]() mutable { last.reset(); });
}

void Cameras::add(const Json& settings) {
  const std::scoped_lock lock(changing_);
  NvrCamera camera;
  applyPatch(settings, camera);
  if (camera.source.location.empty()) throw UsageError("a camera needs a location");
  checkNew(camera.source.id);
  Channel channel = connect(camera, {});
  checkAnalysis(channel);
  changes_.add(camera.source.id, settings);
  place(std::move(channel));
}

void Cameras::change(const std::string& id, const Json& patch) {
  const std::scoped_lock lock(changing_);
  const Channel earlier = require(id);
  NvrCamera camera = earlier.settings;
  applyPatch(patch, camera);
  if (camera.source.id != id)
    throw UsageError("a camera's id cannot change, since its recordings go by it");
  Channel channel = connect(camera, earlier);
  const bool movesShapes = patch.contains("lines") || patch.contains("zones");
  if (movesShapes || camera.analysis != earlier.settings.analysis) checkAnalysis(channel);
  if (movesShapes) channel.siteVersion = ++siteVersions_;
  changes_.change(id, patch);
  place(std::move(channel));
}

void Cameras::remove(const std::string& id) {
  const std::scoped_lock lock(changing_);
  const Channel last = require(id);
  changes_.remove(id, std::ranges::any_of(
                          job_.cameras, [&](const NvrCamera& own) { return own.source.id == id; }));
  const std::scoped_lock erasing(mutex_);
  std::erase_if(channels_, [&](const Channel& channel) { return channel.id() == id; });
}

}  // namespace vidette::nvr

#include "nvr/cameras.hpp"

#include <algorithm>
#include <filesystem>
#include <thread>

#include "nvr/addresses.hpp"
#include "nvr/secrets.hpp"

namespace vidette::nvr {
namespace {

bool connectsAlike(const Source& one, const Source& other) {
  return one.sound == other.sound && one.pollSeconds == other.pollSeconds &&
         one.caFile == other.caFile && one.fingerprint == other.fingerprint &&
         one.timeoutSeconds == other.timeoutSeconds;
}

std::string signatureOf(const NvrCamera& camera) {
  Job job{.sources = {camera.source}};
  job.sources[0].location = nameOf(camera.analysis);
  return digestOf(toJson(job));
}

void checkNewId(const std::string& id, const std::vector<Channel>& others) {
  if (std::ranges::count(others, id, &Channel::id) > 0)
    throw UsageError("there is a camera '" + id + "' already");
  // A browser would take these for steps in the API's path.
  if (id == "." || id == "..") throw UsageError("a camera's id cannot be . or ..");
  if (others.size() >= Cameras::kMaxCameras)
    throw UsageError("there can be at most " + std::to_string(Cameras::kMaxCameras) + " cameras");
}

}  // namespace

Cameras::Cameras(const NvrJob& job, Catalog& catalog, Tell tell)
    : catalog_(catalog), tell_(std::move(tell)), changes_(job.changes) {
  commit(prepare(std::make_shared<NvrJob>(job), changes_, Occasion::Start), changes_);
}

Cameras::Current Cameras::current() const {
  const std::scoped_lock lock(mutex_);
  return current_;
}

std::optional<Channel> Cameras::find(const std::string& id) const {
  const std::scoped_lock lock(mutex_);
  const auto channel = std::ranges::find(current_.channels, id, &Channel::id);
  return channel != current_.channels.end() ? std::optional(*channel) : std::nullopt;
}

std::vector<Changes::Oddity> Cameras::oddities() const {
  const std::scoped_lock lock(mutex_);
  return oddities_;
}

std::vector<std::string> Cameras::destinations() const {
  const auto [job, channels] = current();
  std::vector<NvrCamera> cameras;
  for (const Channel& channel : channels) cameras.push_back(channel.settings);
  return destinationsOf(job->job, cameras);
}

Channel Cameras::require(const std::string& id) const {
  std::optional<Channel> channel = find(id);
  if (!channel) throw Missing("there is no camera '" + id + "'");
  return std::move(*channel);
}

std::shared_ptr<Camera> Cameras::open(Source source, const std::string& key,
                                      const std::string& location) {
  source.location = location;
  if (std::error_code absent; std::filesystem::is_regular_file(location, absent)) {
    const auto note = [this](const std::string& text) { tell_({Notice::Kind::Note, text}); };
    source.location = (looper_ ? *looper_ : looper_.emplace("0", note)).serveFile(location);
  }
  try {
    return std::make_shared<Camera>(source);
  } catch (const UsageError& error) {
    throw UsageError("cannot open '" + key + "' of '" + source.id + "': " + error.what());
  }
}

Channel Cameras::connect(const NvrCamera& settings, const Channel& earlier) {
  const Source& source = settings.source;
  Channel channel{.settings = settings, .signature = signatureOf(settings)};
  const bool alike = earlier.main && connectsAlike(source, earlier.settings.source);
  const bool same = alike && source.location == earlier.settings.source.location;
  channel.main = channel.analysed = same ? earlier.main : open(source, "location", source.location);
  if (!settings.substream.empty())
    channel.analysed = alike && settings.substream == earlier.settings.substream
                           ? earlier.analysed
                           : open(source, "substream", settings.substream);
  if (same && settings.record) channel.recorder = earlier.recorder;
  return channel;
}

void Cameras::check(const Job& shared, const Channel& channel, Occasion occasion) const {
  Job job = shared;
  job.sources = {channel.settings.source};
  job.sources[0].location.clear();
  job.sources[0].camera = channel.analysed;
  Pipeline pipeline(job, models);
  // At the start, recording must not wait for the models.
  if (occasion == Occasion::Start || channel.settings.analysis == NvrCamera::Analysis::Off) return;
  try {
    pipeline.onNotice(tell_);
    pipeline.check();
  } catch (const UsageError&) {
    throw;
  } catch (const Error&) {
    // A model that does not load is no fault of a request, and the analysis reports it.
    if (occasion == Occasion::Reload) throw;
  }
}

Cameras::Current Cameras::prepare(std::shared_ptr<const NvrJob> job, const Changes& changes,
                                  Occasion occasion) {
  Current next{std::move(job)};
  if (occasion == Occasion::Reload) const Pipeline checked(next.job->job);
  for (const NvrCamera& camera : changes.appliedTo(next.job->cameras)) {
    const std::string& id = camera.source.id;
    checkNewId(id, next.channels);
    const Channel earlier = find(id).value_or(Channel{});
    Channel& channel = next.channels.emplace_back(connect(camera, earlier));
    channel.overrides = std::make_shared<Json>(changes.overridesOf(id, next.job->cameras));
    if (occasion == Occasion::Request && channel.signature == earlier.signature) continue;
    try {
      check(next.job->job, channel, occasion);
    } catch (const UsageError& error) {
      if (occasion == Occasion::Request || *channel.overrides == Json::object()) throw;
      throw UsageError("the camera '" + id + "', with its changes in " + next.job->changes + ": " +
                       error.what());
    }
  }
  return next;
}

void Cameras::commit(Current next, Changes changes) {
  for (Channel& channel : next.channels) {
    if (channel.settings.record && !channel.recorder && !stopped_)
      channel.recorder = std::make_shared<Recorder>(catalog_, *channel.main);
  }
  changes_ = std::move(changes);
  std::vector<Changes::Oddity> found = changes_.odditiesIn(next.job->cameras);
  const std::vector<Changes::Oddity> told = oddities();
  for (const Changes::Oddity& oddity : found) {
    if (std::ranges::count(told, oddity) == 0) tell_({Notice::Kind::Note, oddity.text});
  }
  // What it replaces takes a while to close, and does so after the lock is let go.
  const std::scoped_lock lock(mutex_);
  if (stopped_) return;
  std::swap(current_, next);
  oddities_ = std::move(found);
  ++version_;
}

void Cameras::request(Changes changes, const Cancelled& cancelled) {
  Current next = prepare(current().job, changes, Occasion::Request);
  if (cancelled()) throw UsageError("the change was cancelled");
  changes.save();
  commit(std::move(next), std::move(changes));
}

void Cameras::stopRecording() {
  std::vector<std::jthread> closing;  // Side by side, and after the lock is let go.
  const std::scoped_lock lock(mutex_);
  stopped_ = true;
  for (Channel& channel : current_.channels)
    closing.emplace_back([last = std::move(channel.recorder)]() mutable { last.reset(); });
}

void Cameras::add(const Json& body, const Cancelled& cancelled) {
  const std::scoped_lock lock(changing_);
  NvrCamera camera;
  const Json settings = patchFrom(body, camera, destinations());
  applyPatch(settings, camera);
  if (camera.source.location.empty()) throw UsageError("a camera needs a location");
  checkNewId(camera.source.id, current().channels);
  Changes changes = changes_;
  changes.add(camera.source.id, settings);
  request(std::move(changes), cancelled);
}

void Cameras::change(const std::string& id, const Json& body, const Cancelled& cancelled) {
  const std::scoped_lock lock(changing_);
  const NvrCamera camera = require(id).settings;
  Changes changes = changes_;
  changes.change(camera, patchFrom(body, camera, destinations()), current().job->cameras);
  request(std::move(changes), cancelled);
}

void Cameras::remove(const std::string& id, const Cancelled& cancelled) {
  const std::scoped_lock lock(changing_);
  require(id);
  Changes changes = changes_;
  changes.remove(id, current().job->cameras);
  request(std::move(changes), cancelled);
}

void Cameras::forget(const std::string& id, const Cancelled& cancelled) {
  const std::scoped_lock lock(changing_);
  Changes changes = changes_;
  changes.forget(id);
  request(std::move(changes), cancelled);
}

void Cameras::reload(NvrJob job) {
  const std::scoped_lock lock(changing_);
  const Changes changes(job.changes);
  commit(prepare(std::make_shared<NvrJob>(std::move(job)), changes, Occasion::Reload), changes);
}

}  // namespace vidette::nvr

#include "nvr/service.hpp"

#include <algorithm>
#include <cmath>

#include "nvr/addresses.hpp"
#include "nvr/camera_watch.hpp"
#include "nvr/site_json.hpp"
#include "vidette/tools.hpp"

namespace vidette::nvr {
namespace {

double toHundredths(double value) {
  return std::round(100 * value) / 100;
}

Json jsonOf(const CameraStatus& stream) {
  return {{"location", stream.location},
          {"online", stream.online},
          {"reason", stream.reason},
          {"codec", stream.codec},
          {"sound", stream.soundCodec},
          {"width", stream.size.width},
          {"height", stream.size.height},
          {"fps", toHundredths(stream.framesPerSecond)},
          {"bits_per_s", std::lround(stream.bitsPerSecond)},
          {"frame_age_s",
           stream.frameAgeSeconds ? Json(toHundredths(*stream.frameAgeSeconds)) : Json()},
          {"frames", stream.frames},
          {"outages", stream.outages},
          {"sound_problem", stream.soundProblem}};
}

Json jsonOf(const Channel& channel, const Analysis::Status& analysis) {
  const NvrCamera& settings = channel.settings;
  const RecorderStatus recorder = channel.recorder ? channel.recorder->status() : RecorderStatus{};
  const Json telemetry = Json::parse(analysis.telemetry, nullptr, false);
  const Json::json_pointer delay("/continuous/latency/input_result/p99_ms");
  Json json = settingsOf(settings);
  json.update({{"stream", jsonOf(channel.main->status())},
               {"substream",
                channel.analysed != channel.main ? jsonOf(channel.analysed->status()) : Json()},
               {"recorder",
                {{"recording", recorder.recording},
                 {"problem", recorder.problem},
                 {"frames", recorder.frames},
                 {"lost_frames", recorder.lostFrames}}},
               {"analyser",
                {{"mode", nameOf(analysis.mode)},
                 {"inferences", analysis.inferences},
                 {"per_s", toHundredths(analysis.inferencesPerSecond)},
                 {"delay_p99_ms", telemetry.contains(delay) ? telemetry.at(delay) : Json()}}},
               {"revision", revisionOf(settings.source.site)},
               {"overrides", *channel.overrides},
               {"has_login", hasLogin(settings.source.location) || hasLogin(settings.substream)},
               {"off", settings.source.off}});
  return json;
}

Json jsonOf(const SearchIndex& index) {
  return {{"problem", index.problem()}, {"dropped", index.dropped()}};
}

}  // namespace

void NoticeBoard::post(const Notice& notice, Repeat repeat) {
  constexpr std::size_t kKept = 50;
  constexpr std::int64_t kRepeatMs = 600'000;
  std::unique_lock lock(mutex_);
  if (notice.kind == Notice::Kind::Failure && repeat == Repeat::Seldom &&
      std::ranges::any_of(notices_, [&](const auto& earlier) {
        return earlier.second.text == notice.text && nowMs() - earlier.first < kRepeatMs;
      }))
    return;
  notices_.emplace_front(nowMs(), notice);
  if (notices_.size() > kKept) notices_.pop_back();
  lock.unlock();
  tell_(notice);
}

Json NoticeBoard::latest() const {
  Json list = Json::array();
  const std::scoped_lock lock(mutex_);
  for (const auto& [timeMs, notice] : notices_)
    list.push_back({{"time_ms", timeMs},
                    {"error", notice.kind == Notice::Kind::Failure},
                    {"text", notice.text}});
  return list;
}

Service::Service(const NvrJob& job, Tell told)
    : board(std::move(told)),
      tell([this](const Notice& notice) { board.post(notice, NoticeBoard::Repeat::Seldom); }),
      catalog(job.storage, [this](const std::string& text) { tell({Notice::Kind::Note, text}); }),
      people(SearchIndex::Kind::People, job.peopleModel, catalog, tell),
      things(SearchIndex::Kind::Text, job.textModel, catalog, tell),
      sightings(catalog, people, things, job, tell),
      cameras(job, catalog, tell),
      counts(catalog),
      alerts(catalog),
      analysis(
          cameras,
          [this](const Result& result) {
            if (result.scene.utcNs) catalog.addRecord(result.scene);
            sightings.take(result);
            records.put(result.scene);
          },
          [this](const Notice& notice) {
            if (!tellsOfOutage(notice)) tell(notice);
          }),
      watcher_(watchCameras, std::cref(cameras), tell) {}

Json Service::resources() {
  const std::scoped_lock lock(mutex_);
  if (Clock::now() - monitored_ > std::chrono::seconds(1)) {
    monitored_ = Clock::now();
    resources_ = Json::parse(toJson(monitor_.read()));
  }
  return resources_;
}

Json Service::status() {
  std::map<std::string, Analysis::Status> analyses = analysis.statuses();
  const std::uint64_t settingsVersion = cameras.version();
  const auto [job, channels] = cameras.current();
  Json list = Json::array();
  for (const Channel& channel : channels) list.push_back(jsonOf(channel, analyses[channel.id()]));
  Json oddities = Json::array();
  for (const auto& [id, kind, text] : cameras.oddities())
    oddities.push_back({{"id", id}, {"kind", kind}});
  Json destinations = Json::array();
  for (const std::string& url : cameras.destinations())
    destinations.push_back(jsonOfDestination(url));
  const StorageStatus storage = catalog.status();
  Json json{{"version", version()},
            {"now_ms", nowMs()},
            {"cameras", list},
            {"storage",
             {{"used_bytes", storage.usedBytes},
              {"free_bytes", storage.freeBytes},
              {"quota_bytes", job->storage.quotaBytes},
              {"problem", storage.problem}}},
            {"search", {{"people", jsonOf(people)}, {"text", jsonOf(things)}}},
            {"dropped_events", sightings.dropped()},
            {"resources", resources()},
            {"notices", board.latest()},
            {"settings_version", settingsVersion},
            {"stored_changes", oddities},
            {"destinations", destinations}};
  json.update(jsonOfSite(job->job.site));
  return json;
}

Json Service::health() const {
  std::map<std::string, Analysis::Status> analyses = analysis.statuses();
  const std::vector<Channel> channels = cameras.current().channels;
  std::size_t healthy = 0;
  bool stores = catalog.status().problem.empty();
  for (const Channel& channel : channels) {
    const bool written = !channel.recorder || channel.recorder->status().problem.empty();
    const bool analysed = channel.settings.analysis == NvrCamera::Analysis::Off ||
                          analyses[channel.id()].mode != NvrCamera::Analysis::Off;
    stores = stores && written;
    if (written && analysed && channel.main->status().online && channel.analysed->status().online)
      ++healthy;
  }
  return {{"status", !stores                     ? "failing"
                     : healthy < channels.size() ? "degraded"
                                                 : "ok"},
          {"cameras", channels.size()},
          {"healthy", healthy}};
}

}  // namespace vidette::nvr

#include "job/source_settings.hpp"

#include "analytics/site.hpp"
#include "gst/encoding/encoders.hpp"
#include "job/live_location.hpp"
#include "model/any_shape.hpp"
#include "outputs/brokers/broker_address.hpp"
#include "rtsp/media_server.hpp"
#include "rtsp/pusher.hpp"
#include "util/fail.hpp"
#include "util/processor.hpp"
#include "util/text_pattern.hpp"

namespace vidette {
namespace {

void checkOutputs(const SourceSettings& settings) {
  const Outputs& outputs = settings.outputs;
  constexpr double kLeastPeriod = 0.1;
  if (outputs.everySeconds != 0 &&
      !(outputs.everySeconds >= kLeastPeriod && outputs.everySeconds <= kMaxSeconds))
    fail<UsageError>("the period is ", outputs.everySeconds, " s; expected from 0.1 s to a year");
  if (outputs.everySeconds != 0 && outputs.counts.empty())
    fail<UsageError>("a period is given, but no file for the counts");
  if (!settings.track &&
      (!isEmpty(settings.site) || !outputs.tracks.empty() || !outputs.snapshots.empty()))
    fail<UsageError>(
        "lines, zones, rules, tracks and snapshots need tracking, which is turned off");
  if (settings.hides() && !settings.draws() && outputs.snapshots.empty())
    fail<UsageError>("there are classes to hide, but no picture is written or shown");
}

void checkStreams(const Outputs& outputs) {
  if (!outputs.codec.empty()) codecNamed(outputs.codec);
  if (outputs.bitrate < 0 || std::cmp_greater(outputs.bitrate, kMaxBitrate))
    fail<UsageError>("the bitrate is ", outputs.bitrate, "; expected 0 to ", kMaxBitrate,
                     " kbit/s");
  if (Url::isOne(outputs.annotated)) Pusher::checkUrl(outputs.annotated);
  if (!outputs.serve.empty()) {
    const std::string path = Endpoint::parse(outputs.serve).path;
    if (!path.empty()) MediaServer::checkPath(path);
  }
  if (outputs.publish.size() > kMaxBrokers)
    fail<UsageError>("there are ", outputs.publish.size(), " brokers; expected at most ",
                     kMaxBrokers);
  for (const std::string& url : outputs.publish) brokerAddressOf(url);
  if (!outputs.spool.empty() && outputs.publish.empty())
    fail<UsageError>("there is a spool, but no broker to publish to");
}

void checkReading(const Source& source) {
  constexpr double kLeastRate = 1e-5;  // About a picture a day.
  if (source.framesPerSecond != 0 &&
      !(source.framesPerSecond >= kLeastRate && source.framesPerSecond <= kMaxFrameRate))
    fail<UsageError>("fps is ", source.framesPerSecond, "; expected from 0.00001 to ",
                     kMaxFrameRate);
  if (source.videoTrack < 0 || source.videoTrack > kMaxVideoTrack)
    fail<UsageError>("the video track is ", source.videoTrack, "; expected from 1 to ",
                     kMaxVideoTrack);
  if (source.reader != "auto" && source.reader != "ffmpeg" && source.reader != "gstreamer")
    fail<UsageError>("the reader is '", source.reader, "'; expected auto, ffmpeg or gstreamer");
}

/// A URL of the web or a fragment may turn out to be a file.
bool isEndless(const std::string& location) {
  const std::optional<LiveLocation> live = LiveLocation::of(location);
  return live && live->kind != LiveLocation::Kind::Fragment &&
         !live->url.scheme.starts_with("http");
}

void checkShortcuts(const SourceSettings& settings) {
  if (settings.skipDecoding && settings.stages.front().interval == 1)
    fail<UsageError>(
        "decoding can be skipped only with an interval, since the model needs every frame");
  if (settings.skipDecoding && (settings.draws() || !settings.outputs.mot.empty()))
    fail<UsageError>(
        "decoding cannot be skipped, since annotated video and MOT rows need every frame");
  if (settings.gpuFrames && settings.outputs.show)
    fail<UsageError>("GPU frames cannot be shown in a window");
}

/// Keyframes that are seconds apart make no tracks and no video.
void useKeyframesAlone(SourceSettings& settings, const Source& source) {
  if (!source.camera || !(source.backgroundSeconds >= 0.1 && source.backgroundSeconds <= 3600))
    fail<UsageError>(
        "analysis in the background needs a Camera, and a period from 0.1 s to an hour");
  settings.backgroundSeconds = source.backgroundSeconds;
  settings.track = false;
  settings.site = {};
  Outputs& outputs = settings.outputs;
  outputs.mot = outputs.annotated = outputs.counts = outputs.tracks = outputs.snapshots =
      outputs.serve = "";
  outputs.show = false;
  for (Stage& stage : settings.stages) {
    stage.interval = 1;
    stage.motion = false;
  }
}

Outputs laidOver(Outputs outputs, const Outputs& own) {
  for (const auto path : {&Outputs::json, &Outputs::csv, &Outputs::mot, &Outputs::annotated,
                          &Outputs::events, &Outputs::counts, &Outputs::tracks, &Outputs::snapshots,
                          &Outputs::serve, &Outputs::codec, &Outputs::spool}) {
    if (!(own.*path).empty()) outputs.*path = own.*path;
  }
  for (const auto flag :
       {&Outputs::show, &Outputs::bulk, &Outputs::draw, &Outputs::eventsOnly, &Outputs::append})
    outputs.*flag = outputs.*flag || own.*flag;
  for (const auto list : {&Outputs::blur, &Outputs::pixelate})
    (outputs.*list).insert((outputs.*list).end(), (own.*list).begin(), (own.*list).end());
  if (own.everySeconds != 0) outputs.everySeconds = own.everySeconds;
  if (own.bitrate != 0) outputs.bitrate = own.bitrate;
  if (!own.publish.empty()) outputs.publish = own.publish;
  return outputs;
}

}  // namespace

void checkStages(const std::vector<Stage>& stages) {
  if (stages.size() > kMaxStages)
    fail<UsageError>("the job has ", stages.size(), " models; expected at most ", kMaxStages);
  for (const Stage& stage : stages) {
    if (stage.refresh < 0 || stage.refresh > kMaxInterval)
      fail<UsageError>("the refresh is ", stage.refresh, "; expected a number from 0 to ",
                       kMaxInterval);
    if (!stage.chained && (stage.refresh != 1 || !stage.objectClasses.empty()))
      fail<UsageError>("only a chained model has a refresh, or classes to run on");
    if (stage.tileSize < 0 || stage.tileSize > kMaxTileSize)
      fail<UsageError>("the tile size is ", stage.tileSize, "; expected at most ", kMaxTileSize);
    parseInputShape(stage.inputShape);
    if (!stage.pattern.empty()) [[maybe_unused]]
      const TextPattern checked(stage.pattern);
    if (std::min(stage.workers, stage.threads) < 0 ||
        std::max(stage.workers, stage.threads) > kMaxWorkers)
      fail<UsageError>("workers and threads must be from 0 to ", kMaxWorkers);
    if (stage.chained && stage.motion)
      fail<UsageError>("a chained model follows the motion of the one before");
    if (stage.chained && stage.tiles) fail<UsageError>("a chained model has no tiles");
    if (stage.confidence && !(*stage.confidence >= 0 && *stage.confidence <= 1)) {
      fail<UsageError>("the confidence is ", *stage.confidence, "; expected a number from 0 to 1");
    }
    if (stage.interval < 1 || stage.interval > kMaxInterval) {
      fail<UsageError>("the interval is ", stage.interval, "; expected a number from 1 to ",
                       kMaxInterval);
    }
  }
}

SourceSettings SourceSettings::of(const Job& job, const Source& source) {
  SourceSettings settings{source.stages.empty() ? job.stages : source.stages,
                          combined(job.site, source.site), laidOver(job.outputs, source.outputs),
                          job.track};
  if (settings.stages.empty()) settings.stages.emplace_back();
  if (!source.startTime.empty()) settings.start.emplace(source.startTime);
  checkStages(settings.stages);
  check(settings.site);
  checkReading(source);
  checkOutputs(settings);
  checkStreams(settings.outputs);
  settings.skipDecoding = job.skipDecoding;
  settings.gpuFrames = job.gpuFrames;
  constexpr std::size_t kUsualAdded = 8;
  constexpr int kMostUsefulCores = 16;
  const auto sources =
      static_cast<int>(std::max(job.sources.size(), job.keepOpen ? kUsualAdded : 1));
  settings.cores = std::clamp(usableCores() / sources, 1, kMostUsefulCores);
  settings.lowLatency = sources == 1 && isEndless(source.location);
  checkShortcuts(settings);
  settings.source = source;
  settings.live = LiveSettings::of(source);
  if (source.backgroundSeconds != 0) useKeyframesAlone(settings, source);
  return settings;
}

}  // namespace vidette

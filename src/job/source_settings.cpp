#include "job/source_settings.hpp"

#include "analytics/site.hpp"
#include "job/checks.hpp"
#include "job/live_location.hpp"
#include "job/options.hpp"
#include "util/fail.hpp"
#include "util/processor.hpp"

namespace vidette {
namespace {

/// A URL of the web or a fragment may turn out to be a file.
bool isEndless(const std::string& location) {
  const std::optional<LiveLocation> live = LiveLocation::of(location);
  return live && live->kind != LiveLocation::Kind::Fragment &&
         !live->url.scheme.starts_with("http");
}

/// Keyframes that are seconds apart make no tracks and no video.
void useKeyframesAlone(SourceSettings& settings) {
  settings.track = settings.skipStill = false;
  settings.site = {.ignore = settings.site.ignore};
  Outputs& outputs = settings.outputs;
  outputs.mot = outputs.annotated = outputs.counts = outputs.tracks = outputs.snapshots =
      outputs.serve = outputs.contactSheet = outputs.movements = outputs.report = outputs.heatmap =
          outputs.clips = "";
  outputs.show = false;
  for (Stage& stage : settings.stages) {
    stage.interval = 1;
    stage.motion = false;
  }
}

bool turnsOff(const Source& source, std::string_view key) {
  return std::ranges::count(source.off, key) > 0;
}

Outputs outputsOf(const Job& job, const Source& source) {
  Outputs outputs = job.outputs;
  for (const Option<Outputs>& option : kOutputOptions) {
    if (option.has(kAddsUp) && !turnsOff(source, option.key)) {
      const auto list = std::get<std::vector<std::string> Outputs::*>(option.member);
      std::ranges::copy(source.outputs.*list, std::back_inserter(outputs.*list));
    } else if (option.isSetIn(source.outputs) || turnsOff(source, option.key)) {
      option.copy(source.outputs, outputs);
    }
  }
  return outputs;
}

Site siteOf(const Job& job, const Source& source) {
  Site site = job.site;
  if (turnsOff(source, "lines")) site.lines.clear();
  if (turnsOff(source, "zones")) site.zones.clear();
  if (turnsOff(source, "rules")) site.rules.clear();
  if (turnsOff(source, "stationary")) site.stationarySeconds = 0;
  if (turnsOff(source, "ignore")) site.ignore.clear();
  if (turnsOff(source, "ground")) site.ground.clear();
  return combined(site, source.site);
}

}  // namespace

SourceSettings SourceSettings::of(const Job& job, const Source& source) {
  checkSource(source);
  constexpr std::size_t kUsualAdded = 8;
  constexpr int kMostUsefulCores = 16;
  const auto sources =
      static_cast<int>(std::max(job.sources.size(), job.keepOpen ? kUsualAdded : 1));
  SourceSettings settings{.stages = source.stages.empty() ? job.stages : source.stages,
                          .site = siteOf(job, source),
                          .outputs = outputsOf(job, source),
                          .track = job.track && !turnsOff(source, "track"),
                          .source = source,
                          .skipDecoding = job.skipDecoding && !turnsOff(source, "skip-decoding"),
                          .skipStill = job.skipStill && !turnsOff(source, "skip-still"),
                          .gpuFrames = job.gpuFrames && !turnsOff(source, "gpu-frames"),
                          .lowLatency = sources == 1 && isEndless(source.location),
                          .cores = std::clamp(usableCores() / sources, 1, kMostUsefulCores)};
  if (settings.stages.empty()) settings.stages.emplace_back();
  if (settings.skipStill) settings.stages.front().motion = true;
  if (!source.startTime.empty()) settings.start.emplace(source.startTime);
  checkSettings(settings, !source.off.empty());
  if (source.backgroundSeconds != 0) useKeyframesAlone(settings);
  return settings;
}

std::vector<std::string> SourceSettings::destinations() const {
  std::vector<std::string> urls = outputs.publish;
  for (const Rule& rule : site.rules) std::ranges::copy(rule.publish, std::back_inserter(urls));
  return urls;
}

std::vector<std::string> SourceSettings::tables() const {
  std::vector<std::string> paths;
  for (const Option<Outputs>& option : kOutputOptions) {
    if (option.has(kTable))
      paths.push_back(outputs.*std::get<std::string Outputs::*>(option.member));
  }
  return paths;
}

}  // namespace vidette

#include "job/inputs.hpp"

#include <algorithm>
#include <map>

#include "job/found_input.hpp"
#include "job/options.hpp"
#include "job/overwrite_guard.hpp"
#include "media/file_kinds.hpp"
#include "util/fail.hpp"
#include "util/url.hpp"

namespace vidette {
namespace {

/// A table may be shared with sources that have nothing to count.
void refuseCountingNothing(const std::vector<Found>& found) {
  std::map<std::string, bool> counts;
  std::map<std::string, bool> movements;
  for (const Found& one : found) {
    const SourceSettings& settings = *one.input.settings;
    const Site& site = settings.site;
    const bool excused = !settings.source.off.empty();
    counts[settings.outputs.counts] |= excused || !site.lines.empty() || !site.zones.empty();
    movements[settings.outputs.movements] |= excused || site.zones.size() > 1;
  }
  const auto isIdle = [](const auto& entry) { return !entry.first.empty() && !entry.second; };
  if (std::ranges::any_of(counts, isIdle))
    fail<UsageError>("'counts' is set, but there is no line or zone to count at");
  if (std::ranges::any_of(movements, isIdle))
    fail<UsageError>("'movements' needs two zones or more");
}

/// What depends on the kind of input that a source has turned out to be.
void checkFit(const SourceSettings& settings, const Input& input) {
  const Source& source = settings.source;
  if (settings.start && input.inFolder)
    fail<UsageError>("start-time applies to a single file, but ", source.location, " is a folder");
  if (settings.outputs.refine && !settings.outputs.mot.empty() && input.live())
    fail<UsageError>("only a file's tracks can be refined, and ", input.id, " is live");
  if (!input.records && !(source.video.empty() && source.only.empty()))
    fail<UsageError>("'video' and 'only' are for a file of records, and ", input.id, " is none");
  if (input.live()) return;
  if (!settings.outputs.clips.empty() && isPipe(input.path))
    fail<UsageError>("clips cannot be cut from ", input.id, ", which can be read only once");
  if (settings.start || input.records) return;  // Records may have times of their own.
  const auto hasHours = [](const Rule& rule) { return !rule.when.empty(); };
  if (const bool timed = std::ranges::any_of(settings.site.rules, hasHours);
      timed || settings.outputs.onClock)
    fail<UsageError>(timed ? "a rule has 'when'" : "on-clock is set", ", and ", input.id,
                     " has no date and time. Give it a start-time.");
}

template <typename Table, typename Owner>
bool areAlike(const Table& table, const Owner& one, const Owner& other) {
  return std::ranges::all_of(table, [&](const auto& row) { return row.isSameIn(one, other); });
}

void addSource(const Job& job, const Source& source, std::vector<Found>& found) {
  const auto settings = std::make_shared<const SourceSettings>(SourceSettings::of(job, source));
  const std::size_t first = found.size();
  expand(source, settings->outputs, found);
  checkFit(*settings, found.back().input);
  for (std::size_t i = first; i < found.size(); ++i) found[i].input.settings = settings;
}

std::vector<Input> withOutputs(std::vector<Found> found) {
  nameOutputs(found);
  std::vector<Input> inputs(found.size());
  std::ranges::transform(found, inputs.begin(), &Found::input);
  return inputs;
}

}  // namespace

std::vector<Input> planInputs(const Job& job) {
  if (job.sources.empty() && !job.keepOpen) fail<UsageError>("the job has no source");
  if (!job.metrics.empty()) Endpoint::parse(job.metrics);
  if (std::ranges::count(job.sources, "-", &Source::location) > 1)
    fail<UsageError>("standard input can be read only once");
  std::vector<Found> found;
  for (const Source& source : job.sources) addSource(job, source, found);
  if (!job.keepOpen) refuseCountingNothing(found);
  const std::vector<Input> inputs = withOutputs(std::move(found));
  refuseOverwriting(job, inputs);
  return inputs;
}

std::vector<Input> planAddition(const Job& job, const Source& source, std::vector<Input> others) {
  std::vector<Found> found;
  addSource(job, source, found);
  const Outputs& own = source.outputs;
  const bool sharesOutputs = (own.annotated.empty() && !job.outputs.annotated.empty()) ||
                             (own.serve.empty() && !job.outputs.serve.empty()) ||
                             (own.heatmap.empty() && !job.outputs.heatmap.empty()) ||
                             (own.mot.empty() && !job.outputs.mot.empty());
  for (Found& one : found) {
    one.joins = sharesOutputs;
    if (std::ranges::count(others, one.input.id, &Input::id) > 0)
      fail<UsageError>("a source with the id '", one.input.id, "' is running");
  }
  const std::vector<Input> inputs = withOutputs(std::move(found));
  others.insert(others.end(), inputs.begin(), inputs.end());
  refuseOverwriting(job, others);
  return inputs;
}

Difference differenceBetween(const Input& one, const Input& other) {
  const auto rest = [](const Input& own) {
    const SourceSettings& settings = *own.settings;
    return std::tie(own.camera, own.annotated, own.mot, own.pushUrl, own.servedPath, own.heatmap,
                    settings.stages, settings.track, settings.skipDecoding, settings.skipStill,
                    settings.gpuFrames, settings.source.backgroundSeconds);
  };
  if (rest(one) != rest(other) ||
      !areAlike(kSourceOptions, one.settings->source, other.settings->source) ||
      !areAlike(kOutputOptions, one.settings->outputs, other.settings->outputs))
    return Difference::More;
  return one.settings->site == other.settings->site ? Difference::None : Difference::Site;
}

}  // namespace vidette

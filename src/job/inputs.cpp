#include "job/inputs.hpp"

#include <algorithm>
#include <map>

#include "job/found_input.hpp"
#include "job/overwrite_guard.hpp"
#include "util/fail.hpp"
#include "util/url.hpp"

namespace vidette {
namespace {

void refuseCountingNothing(const std::vector<Found>& found) {
  std::map<std::string, bool> hasLines;  // By the file for the counts.
  for (const Found& one : found) {
    const SourceSettings& settings = *one.input.settings;
    if (!settings.outputs.counts.empty())
      hasLines[settings.outputs.counts] |=
          !settings.site.lines.empty() || !settings.source.off.empty();
  }
  if (std::ranges::any_of(hasLines, [](const auto& entry) { return !entry.second; }))
    fail<UsageError>("there is a file for counts, but no line to count at");
}

void addSource(const Job& job, const Source& source, std::vector<Found>& found) {
  const auto settings = std::make_shared<const SourceSettings>(SourceSettings::of(job, source));
  const std::size_t first = found.size();
  expand(source, settings->outputs, found);
  if (settings->start && found.back().input.inFolder)
    fail<UsageError>("a start time dates one file, and ", source.location, " is a folder");
  if (settings->outputs.refine && !settings->outputs.mot.empty() && found.back().input.live())
    fail<UsageError>("only a file's tracks can be refined, and ", found.back().input.id,
                     " is live");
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

}  // namespace vidette

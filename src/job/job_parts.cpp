#include "job/job_parts.hpp"

#include "job/found_input.hpp"
#include "util/fail.hpp"

namespace vidette {

namespace fs = std::filesystem;

Job jobFor(const Input& input) {
  const SourceSettings& settings = *input.settings;
  Source source = settings.source;
  source.location = input.live() ? input.liveLocation : input.path;
  if (!input.records) source.id = input.id;  // Records name their own sources.
  source.stages = settings.stages;
  source.site = settings.site;
  source.outputs = settings.outputs;
  source.camera = nullptr;
  source.off.clear();
  source.backgroundSeconds = 0;
  Outputs& outputs = source.outputs;
  outputs.annotated = input.annotated + input.pushUrl;
  outputs.mot = input.mot;
  outputs.heatmap = input.heatmap;
  // Names that would clash get a folder of their own.
  const auto folderFor = [&](const fs::path& start) {
    const bool plain =
        input.live() || start.filename() == fs::path(input.path).stem().string() + "_";
    return plain ? start.parent_path() : start;
  };
  outputs.snapshots = folderFor(input.snapshotStart);
  const Site& site = settings.site;
  outputs.clips = site.rules.empty() ? "" : folderFor(input.clipStart);
  if (site.lines.empty() && site.zones.empty()) outputs.counts.clear();
  if (site.zones.size() < 2) outputs.movements.clear();
  // What a source turned off may have left these idle.
  if (!SourceSettings{.outputs = outputs}.hasPeriods()) outputs.everySeconds = 0;
  if (outputs.everySeconds == 0) outputs.onClock = false;
  if (settings.destinations().empty()) outputs.spool.clear();
  for (Rule& rule : source.site.rules) {
    if (outputs.clips.empty() && outputs.link.empty()) rule.clip.reset();
  }
  if (outputs.mot.empty()) outputs.refine = false;
  if (!settings.givesPictures()) outputs.blur = outputs.pixelate = outputs.hideAreas = {};
  if (!settings.hides()) outputs.contactSheet.clear();
  return {.sources = {source},
          .track = settings.track,
          .skipDecoding = settings.skipDecoding,
          .gpuFrames = settings.gpuFrames,
          .skipStill = settings.skipStill};
}

std::vector<JobPart> splitJob(const Job& job) {
  std::vector<JobPart> parts;
  const std::vector<Input> inputs = planInputs(job);
  for (const Input& input : inputs) {
    if (input.path == "-") fail<UsageError>("a job that reads standard input cannot be split");
    if (input.settings->hasJobWideOutput() && inputs.size() > 1)
      fail<UsageError>(
          "a job with a contact sheet, a report or an export cannot be split, since its inputs "
          "share it");
    // As a source, the folder would stand for those inputs again.
    if (input.inFolder && isFolder(input.path) && &input != &inputs.back() &&
        (&input + 1)->path.starts_with((fs::path(input.path) / "").string()))
      fail<UsageError>("the job cannot be split, since ", input.path,
                       " is read as one video of images, but also contains other inputs");
    parts.push_back({jobFor(input), input.live(), input.notes});
  }
  return parts;
}

}  // namespace vidette

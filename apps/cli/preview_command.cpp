#include "site_arguments.hpp"

namespace vidette::cli {

void addPreview(CLI::App& parent, Command& command) {
  struct Arguments {
    PreviewJob preview{.picture = "preview.png"};
    Source source;
    Stage stage;
  };
  const auto given = std::make_shared<Arguments>();
  CLI::App& app = *parent.add_subcommand(
      "preview", "Draw a coordinate grid, lines, zones and object paths on one frame");
  app.add_option("input", given->source.location,
                 "Saved JSON records, a video, an image, a camera or a JOB.yaml")
      ->required()
      ->type_name("PATH");
  app.add_option("--out", given->preview.picture, "Output image (default: preview.png)")
      ->type_name("FILE.png");
  addDuration(app, "--at", given->preview.atSeconds,
              "Position in the video of the frame to draw on (default: 1s)");
  addDuration(app, "--duration", given->preview.seconds,
              "Length of video to analyse for object paths (default: 30s)");
  for (const char* key : {"video", "only", "fps"})
    addOption(app, *optionNamed(kSourceOptions, key),
              [given]() -> Source& { return given->source; });
  addModelOption(app, "--model", given->stage.model, "NAME|FILE",
                 "Detector for finding object paths in a video. Not needed for saved records");
  addStageOptions(
      app, given->stage,
      {"model-info", "labels", "classes", "confidence", "class-confidence", "min-size"});
  const auto site = std::make_shared<SiteArguments>(app);
  app.callback([&command, given, site] {
    command = [given, own = site->site()] {
      Job& job = given->preview.job;
      if (isJobFile(given->source.location)) {
        job = loadJob(given->source.location);
        if (own != Site{})
          throw UsageError(
              "lines and zones cannot be given as flags with a job file. Put them in the file.");
        const std::string& id = given->source.only;
        const auto isOther = [&](const Source& source) {
          return !id.empty() && source.id != id && source.location != id;
        };
        if (std::erase_if(job.sources, isOther); job.sources.empty())
          throw UsageError("the job has no source '" + id + "'");
      } else {
        job = {.sources = {given->source}, .site = own};
        if (given->stage != Stage{}) job.stages = {given->stage};
      }
      return drawPreview(given->preview);
    };
  });
}

}  // namespace vidette::cli

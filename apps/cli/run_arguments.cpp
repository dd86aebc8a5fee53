#include "options.hpp"

namespace vidette::cli {
namespace {

/// Reads the models of a run. An option belongs to the --model or --then before it.
class StageArguments {
 public:
  explicit StageArguments(CLI::App& app) : app_(app) {
    add<std::string>("--model", "NAME|FILE",
                     "A file, a name in 'vidette models', or hf:OWNER/REPO; may be repeated",
                     [this](const std::string& model) {
                       current_ = stages_.front().model.empty() ? 0 : stages_.size();
                       stages_.resize(std::max(stages_.size(), current_ + 1));
                       stages_[current_].model = model;
                     });
    add<std::string>("--then", "NAME|FILE", "A model to run on each object of the one before",
                     [this](const std::string& model) {
                       current_ = stages_.size();
                       stages_.push_back({.model = model, .chained = true});
                     });
    add("--model-info", &Stage::modelInfo, "FILE|JSON",
        "Describes a model that cannot describe itself");
    add("--module", &Stage::module, "NAME", "The model's family, where it does not show it");
    add("--settings", &Stage::settings, "FILE|JSON", "For the family's decoder");
    add("--labels", &Stage::labels, "FILE", "Class names");
    addList("--classes", &Stage::classes, "Keep only these classes, by name or id");
    add<float>("--confidence", "X", "The least score, from 0 to 1 (default: 0.25)",
               [this](float value) { stages_[current_].confidence = value; });
    add("--alphabet", &Stage::alphabet, "TEXT", "The characters that text may have");
    add("--pattern", &Stage::pattern, "REGEX", "What text must match whole");
    add("--gallery", &Stage::gallery, "DIR", "Name embeddings by NAME.jpg or NAME/*.jpg");
    addList("--on", &Stage::objectClasses, "After --then: run on the objects with these labels");
    add("--refresh", &Stage::refresh, "N",
        "After --then: keep a track's result for N frames (0: for good)");
    addModelOption(app, "--interval", shared_.interval, "N",
                   "Infer on every Nth frame, and track in between");
    app.add_flag("--tiles", shared_.tiles, "Also look at large frames in tiles, for small objects")
        ->group("Model");
    addModelOption(app, "--tile-size", shared_.tileSize, "PIXELS",
                   "A tile's longer side (default: by the model)");
    add("--input-shape", &Stage::inputShape, "auto|native|WxH", kInputShapeHelp);
    app.add_flag("--motion", shared_.motion, "Infer only where the picture has changed")
        ->group("Model");
    addSpeedOptions(app, shared_);
    addBackendOptions(app, shared_);
  }

  std::vector<Stage> stages() const {
    std::vector<Stage> stages = stages_;
    stages.front().interval = shared_.interval;
    stages.front().tiles = shared_.tiles || shared_.tileSize != 0;
    stages.front().tileSize = shared_.tileSize;
    stages.front().motion = shared_.motion;
    for (Stage& stage : stages) {
      stage.workers = shared_.workers;
      stage.threads = shared_.threads;
      stage.backend = shared_.backend;
      stage.device = shared_.device;
      stage.backendOptions = shared_.backendOptions;
    }
    return stages;
  }

 private:
  template <typename Value>
  CLI::Option* add(const char* name, const char* type, const char* help,
                   const std::function<void(const Value&)>& take) {
    return app_.add_option_function<Value>(name, take, help)
        ->type_name(type)
        ->group("Model")
        ->allow_extra_args(false)
        ->trigger_on_parse();
  }

  template <typename Value>
  void add(const char* name, Value Stage::* member, const char* type, const char* help) {
    add<Value>(name, type, help,
               [this, member](const Value& value) { stages_[current_].*member = value; });
  }

  void addList(const char* name, std::vector<std::string> Stage::* member, const char* help) {
    add<std::vector<std::string>>(name, "A,B", help,
                                  [this, member](const std::vector<std::string>& names) {
                                    std::ranges::copy(
                                        names, std::back_inserter(stages_[current_].*member));
                                  })
        ->delimiter(',');
  }

  CLI::App& app_;
  std::vector<Stage> stages_{1};
  std::size_t current_ = 0;
  Stage shared_;
};

class SiteArguments {
 public:
  explicit SiteArguments(CLI::App& app) {
    app.add_option("--line", lines_, "Count crossings. Coordinates are pixels, or like 50%")
        ->type_name("NAME=x1,y1,x2,y2")
        ->allow_extra_args(false)
        ->group("Site");
    app.add_option("--zone", zones_, "Watch a polygon")
        ->type_name("NAME=x,y,x,y,...")
        ->allow_extra_args(false)
        ->group("Site");
    app.add_option("--anchor", anchor_, "The point of a box that they test")
        ->check(CLI::IsMember({"center", "centre", "foot"}).description(""))
        ->type_name("center|foot")
        ->group("Site");
    addDuration(app, "--dwell", dwellSeconds_, "A stay this long in a zone is an event")
        ->needs("--zone")
        ->group("Site");
    addDuration(app, "--stationary", stationarySeconds_, "Standing still this long is an event")
        ->group("Site");
  }

  Site site() const {
    return {.lines = zonesFrom(lines_),
            .zones = zonesFrom(zones_),
            .stationarySeconds = stationarySeconds_};
  }

 private:
  std::vector<Zone> zonesFrom(const std::vector<std::string>& texts) const {
    std::vector<Zone> zones;
    for (const std::string& text : texts) {
      const std::size_t equals = text.rfind('=');
      if (equals == std::string::npos)
        throw CLI::ValidationError("found '" + text + "'; expected NAME=x,y,x,y");
      zones.push_back(
          {text.substr(0, equals), text.substr(equals + 1), {}, anchor_ == "foot", dwellSeconds_});
    }
    return zones;
  }

  std::vector<std::string> lines_;
  std::vector<std::string> zones_;
  std::string anchor_;
  double dwellSeconds_ = 0;
  double stationarySeconds_ = 0;
};

bool isJobFile(const std::string& path) {
  const std::string name = CLI::detail::to_lower(path);
  return name.find("://") == std::string::npos &&
         (name.ends_with(".yaml") || name.ends_with(".yml") || name.ends_with(".json"));
}

void refuseOptionsBesideJobFile(const CLI::App& app, std::size_t inputs) {
  if (inputs > 1)
    throw CLI::ValidationError("a job file names its own sources, so it must be the only input");
  for (const CLI::Option* option : app.parse_order()) {
    const std::string name = option->get_name();
    if (name.starts_with("--") && name != "--profile" && name != "--restart" &&
        name != "--duration" && option->get_group() != "Cluster")
      throw CLI::ValidationError(name + " does not go with a job file. Put it in the file.");
  }
}

void addSourceOptions(CLI::App& app, Source& source) {
  app.add_option("--fps", source.framesPerSecond,
                 "Read a folder of pictures as a video. Also the rate of numbered pictures")
      ->type_name("N")
      ->check(CLI::PositiveNumber.description(""));
  app.add_option("--video-track", source.videoTrack, "Which video track of a file to read, from 1")
      ->type_name("N")
      ->check(CLI::PositiveNumber.description(""));
  app.add_option("--reader", source.reader, "What reads files (default: FFmpeg, if it is there)")
      ->type_name("ffmpeg|gstreamer");
  addDuration(app, "--timeout", source.timeoutSeconds,
              "Reconnect a source that is silent this long (default: 5s)")
      ->group("Live");
  addDuration(app, "--poll", source.pollSeconds, "Ask a snapshot URL for a picture this often")
      ->group("Live");
  app.add_option("--ca", source.caFile, "For TLS: a certificate authority to trust")
      ->type_name("FILE")
      ->group("Live");
  app.add_option("--fingerprint", source.fingerprint, "For TLS: a certificate to trust")
      ->type_name("SHA256")
      ->group("Live");
}

void addOutputOptions(CLI::App& app, Outputs& outputs) {
  const auto add = [&](const char* name, std::string& value, const char* type, const char* help) {
    app.add_option(name, value, help)->type_name(type)->group("Outputs");
  };
  add("--json", outputs.json, "FILE|-", "A JSON record for each frame");
  add("--csv", outputs.csv, "FILE|-", "A row for each object");
  add("--mot", outputs.mot, "FILE|DIR", "Tracks in MOTChallenge format");
  add("--out", outputs.annotated, "FILE|DIR|URL",
      "The annotated video or image, or rtsp:// or rtmp:// to push it to");
  add("--serve", outputs.serve, "[HOST:]PORT/PATH", "Start an RTSP server for the annotated video");
  add("--codec", outputs.codec, "h264|h265|av1", "Of the annotated video");
  app.add_option("--bitrate", outputs.bitrate, "Its rate (default: constant quality)")
      ->type_name("KBIT/S")
      ->group("Outputs");
  app.add_option("--publish", outputs.publish,
                 "mqtt://, kafka:// or redis://HOST/TOPIC; may be repeated")
      ->type_name("URL")
      ->allow_extra_args(false)
      ->group("Outputs");
  app.add_flag("--events-only", outputs.eventsOnly,
               "Give --json and --publish only records with events")
      ->group("Outputs");
  add("--spool", outputs.spool, "DIR", "Keep events on disk until a broker has them");
  add("--events", outputs.events, "FILE|-", "A row for each event");
  add("--counts", outputs.counts, "FILE|-", "A row for each period, line, direction and class");
  addDuration(app, "--every", outputs.everySeconds, "The period of the counts")->group("Outputs");
  add("--tracks", outputs.tracks, "FILE|-", "A row for each tracked object");
  add("--snapshots", outputs.snapshots, "DIR", "The best crop of each tracked object");
  for (const auto& [name, classes, help] :
       {std::tuple("--blur", &outputs.blur, "Hide these classes in every picture"),
        {"--pixelate", &outputs.pixelate, "Likewise, in blocks"}})
    app.add_option(name, *classes, help)
        ->type_name("A,B")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->group("Outputs");
  app.add_flag("--draw", outputs.draw, "Draw the results even though something is hidden")
      ->group("Outputs");
  app.add_flag("--bulk", outputs.bulk,
               "Write out masks, maps, embeddings and tensors in the records")
      ->group("Outputs");
  app.add_flag("--show", outputs.show, "Play the annotated video in a window")->group("Outputs");
}

}  // namespace

void addJobOptions(CLI::App& app, Command& command, const JobRunner& runner) {
  struct Arguments {
    std::vector<std::string> inputs;
    Outputs outputs;
    bool noTrack = false;
    RunOptions options;
    bool restart = false;
    bool skipDecoding = false;
    bool gpuFrames = false;
    Source source;  ///< What all of the inputs share.
    bool noSound = false;
    std::string metrics;
    std::string telemetry;
  };
  const auto given = std::make_shared<Arguments>();
  app.add_option("input", given->inputs,
                 "Files, folders, frames/%06d.jpg, - (standard input), URLs, /dev/videoN, mic:, "
                 "GStreamer fragments, or one JOB.yaml")
      ->required()
      ->type_name("PATH");
  app.add_flag("--no-track", given->noTrack, "Give the model's own boxes, without identities");
  app.add_flag("--profile", given->options.profile, "Print where the time went");
  app.add_flag("--restart", given->restart, "Run a folder's finished files again too");
  app.add_option("--start-time", given->source.startTime,
                 "Date the tables, from such as 2026-03-01T08:00:00Z")
      ->type_name("TIME");
  app.add_flag("--skip-decoding", given->skipDecoding,
               "With --interval: leave out frames that no other refers to");
  app.add_flag("--gpu-frames", given->gpuFrames, "Resize and draw in OpenGL shaders");
  addTimeLimit(app, given->options.seconds);
  app.add_flag("--no-sound", given->noSound, "Leave the inputs' sound unread");
  addSourceOptions(app, given->source);
  app.add_option("--metrics", given->metrics, "Serve /metrics for Prometheus")
      ->type_name("[HOST:]PORT")
      ->group("Live");
  app.add_option("--telemetry", given->telemetry, "A JSON line about each source, every second")
      ->type_name("FILE|-")
      ->group("Live");
  const auto models = std::make_shared<StageArguments>(app);
  const auto site = std::make_shared<SiteArguments>(app);
  addOutputOptions(app, given->outputs);
  app.callback([&command, &app, given, models, site, runner] {
    if (std::ranges::any_of(given->inputs, isJobFile)) {
      refuseOptionsBesideJobFile(app, given->inputs.size());
      command = [given, runner] {
        Job job = loadJob(given->inputs.front());
        job.resume = job.resume && !given->restart;
        return runner(job, given->options);
      };
      return;
    }
    if (!given->source.startTime.empty() && given->inputs.size() > 1)
      throw CLI::ValidationError("--start-time dates one file. A job file can give each its own.");
    Job job{.stages = models->stages(),
            .track = !given->noTrack,
            .outputs = given->outputs,
            .site = site->site(),
            .resume = !given->restart,
            .metrics = given->metrics,
            .telemetry = given->telemetry,
            .skipDecoding = given->skipDecoding,
            .gpuFrames = given->gpuFrames};
    given->source.sound = !given->noSound;
    for (const std::string& input : given->inputs)
      job.sources.emplace_back(given->source).location = input;
    command = [job, given, runner] { return runner(job, given->options); };
  });
}

}  // namespace vidette::cli

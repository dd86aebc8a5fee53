// The only file that includes CLI11, which is slow to compile.

#include <CLI/CLI.hpp>
#include <cstdio>

#include "commands.hpp"

namespace vidette::cli {
namespace {

using Command = std::function<int()>;

template <typename Value>
CLI::Option* addModelOption(CLI::App& app, const char* name, Value& value, const char* type,
                            const char* help) {
  return app.add_option(name, value, help)
      ->type_name(type)
      ->group("Model")
      ->allow_extra_args(false);
}

void addBackendOptions(CLI::App& app, Stage& stage) {
  addModelOption(app, "--backend", stage.backend, "NAME", "auto, onnxruntime, openvino or litert");
  addModelOption(app, "--device", stage.device, "NAME",
                 "auto, cpu, gpu:0, npu or a provider's name");
  addModelOption(app, "--backend-option", stage.backendOptions, "KEY=VALUE",
                 "Passed on to the backend; may be repeated");
}

/// `name` is "--model", or "model" where the model is the command's first argument.
void addModelOptions(CLI::App& app, Stage& stage, const char* name) {
  addModelOption(app, name, stage.model, "NAME|FILE",
                 "A file, a name in 'vidette models', or hf:OWNER/REPO")
      ->required(*name != '-');
  addModelOption(app, "--model-info", stage.modelInfo, "FILE|JSON",
                 "Describes a model that cannot describe itself");
  addModelOption(app, "--labels", stage.labels, "FILE", "Class names");
  addModelOption(app, "--module", stage.module, "NAME",
                 "The model's family, where it does not show it");
  addModelOption(app, "--settings", stage.settings, "FILE|JSON", "For the family's decoder");
  addBackendOptions(app, stage);
}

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
    addBackendOptions(app, shared_);
  }

  std::vector<Stage> stages() const {
    std::vector<Stage> stages = stages_;
    stages.front().interval = shared_.interval;
    stages.front().tiles = shared_.tiles || shared_.tileSize != 0;
    stages.front().tileSize = shared_.tileSize;
    for (Stage& stage : stages) {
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

CLI::Option* addDuration(CLI::App& app, const char* name, double& seconds, const char* help) {
  const std::map<std::string, double> units{{"ms", 0.001}, {"s", 1},    {"m", 60},
                                            {"min", 60},   {"h", 3600}, {"d", 86400}};
  return app.add_option(name, seconds, help)
      ->transform(CLI::AsNumberWithUnit(units).description(""))
      ->type_name("60s|5m|1h");
}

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
  return name.ends_with(".yaml") || name.ends_with(".yml") || name.ends_with(".json");
}

void refuseOptionsBesideJobFile(const CLI::App& app, std::size_t inputs) {
  if (inputs > 1)
    throw CLI::ValidationError("a job file names its own sources, so it must be the only input");
  for (const CLI::Option* option : app.parse_order()) {
    const std::string name = option->get_name();
    if (name.starts_with("--") && name != "--profile" && name != "--restart")
      throw CLI::ValidationError(name + " does not go with a job file. Put it in the file.");
  }
}

void addOutputOptions(CLI::App& app, Outputs& outputs) {
  const auto add = [&](const char* name, std::string& value, const char* type, const char* help) {
    app.add_option(name, value, help)->type_name(type)->group("Outputs");
  };
  add("--json", outputs.json, "FILE|-", "A JSON record for each frame");
  add("--csv", outputs.csv, "FILE|-", "A row for each object");
  add("--mot", outputs.mot, "FILE|DIR", "Tracks in MOTChallenge format");
  add("--out", outputs.annotated, "FILE|DIR", "The annotated video or image");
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

void addRun(CLI::App& parent, Command& command) {
  struct Arguments {
    std::vector<std::string> inputs;
    Outputs outputs;
    bool noTrack = false;
    bool profile = false;
    bool restart = false;
    std::string startTime;
  };
  const auto given = std::make_shared<Arguments>();
  CLI::App& app = *parent.add_subcommand("run", "Run models on videos, images, sound or folders");
  app.add_option("input", given->inputs,
                 "Videos, images, sound files, folders of them, or one JOB.yaml")
      ->required()
      ->type_name("PATH");
  app.add_flag("--no-track", given->noTrack, "Give the model's own boxes, without identities");
  app.add_flag("--profile", given->profile, "Print where the time went");
  app.add_flag("--restart", given->restart, "Run a folder's finished files again too");
  app.add_option("--start-time", given->startTime,
                 "Date the tables, from such as 2026-03-01T08:00:00Z")
      ->type_name("TIME");
  const auto models = std::make_shared<StageArguments>(app);
  const auto site = std::make_shared<SiteArguments>(app);
  addOutputOptions(app, given->outputs);
  app.callback([&command, &app, given, models, site] {
    if (std::ranges::any_of(given->inputs, isJobFile)) {
      refuseOptionsBesideJobFile(app, given->inputs.size());
      command = [given] {
        Job job = loadJob(given->inputs.front());
        job.resume = job.resume && !given->restart;
        return run(job, given->profile);
      };
      return;
    }
    if (!given->startTime.empty() && given->inputs.size() > 1)
      throw CLI::ValidationError("--start-time dates one file. A job file can give each its own.");
    Job job{.stages = models->stages(),
            .track = !given->noTrack,
            .outputs = given->outputs,
            .site = site->site(),
            .resume = !given->restart};
    for (const std::string& input : given->inputs)
      job.sources.push_back({.location = input, .startTime = given->startTime});
    command = [job, given] { return run(job, given->profile); };
  });
}

void addDemo(CLI::App& parent, Command& command) {
  const auto folder = std::make_shared<std::string>("vidette-demo");
  CLI::App& app = *parent.add_subcommand("demo", "Run the default detector on a sample clip");
  app.add_option("--out", *folder, "Where the files go (default: vidette-demo)")->type_name("DIR");
  app.callback([&command, folder] { command = [folder] { return demo(*folder); }; });
}

Size parseSize(const std::string& text) {
  Size size;
  char separator = 0;
  std::istringstream stream(text);
  if (!(stream >> size.width >> separator >> size.height) || !stream.eof() || separator != 'x' ||
      size.width < 1 || size.height < 1) {
    throw CLI::ValidationError("found the size '" + text + "'; expected one like 1920x1080");
  }
  return size;
}

void addTrack(CLI::App& parent, Command& command) {
  const auto job = std::make_shared<TrackJob>(TrackJob{.mot = "-"});
  CLI::App& app =
      *parent.add_subcommand("track", "Track the boxes in a MOTChallenge detection file");
  app.add_option("detections", job->detections, "frame,id,x,y,width,height,score on each line")
      ->required()
      ->type_name("FILE");
  app.add_option("--fps", job->framesPerSecond, "The video's frame rate")
      ->required()
      ->type_name("N");
  app.add_option("--mot", job->mot, "Where the tracks go (default: standard output)")
      ->type_name("FILE|-");
  app.add_option("--confidence", job->confidence,
                 "The least score that starts a track (default: 0.25)")
      ->type_name("X");
  app.add_option_function<std::string>(
         "--size", [job](const std::string& text) { job->frameSize = parseSize(text); },
         "The frame's size, so that tracks end at its edges")
      ->type_name("WxH");
  app.callback([&command, job] { command = [job] { return track(*job); }; });
}

void addModels(CLI::App& parent, Command& command) {
  CLI::App& app = *parent.add_subcommand("models", "List, download or convert models");
  app.require_subcommand(0, 1);
  app.callback([&command] {
    if (!command) command = list;
  });

  const auto names = std::make_shared<std::vector<std::string>>();
  CLI::App& pulling = *app.add_subcommand("pull", "Download models ahead of going offline");
  pulling.add_option("name", *names, "Names in the catalog, or hf:OWNER/REPO")->required();
  pulling.callback([&command, names] { command = [names] { return pull(*names); }; });

  const auto paths = std::make_shared<std::pair<std::string, std::string>>();
  CLI::App& exporting = *app.add_subcommand("export", "Convert a PyTorch checkpoint to ONNX");
  exporting
      .add_option("checkpoint", paths->first,
                  "hf:OWNER/REPO[@REVISION], a Hugging Face folder, or an Ultralytics .pt file")
      ->required();
  exporting.add_option("--out", paths->second, "A new folder for the model")
      ->required()
      ->type_name("DIR");
  exporting.callback(
      [&command, paths] { command = [paths] { return convert(paths->first, paths->second); }; });
}

void addInspect(CLI::App& parent, Command& command) {
  const auto job = std::make_shared<InspectJob>();
  CLI::App& app = *parent.add_subcommand("inspect", "Show what will be done with a model, and why");
  addModelOptions(app, job->stage, "model");
  app.add_option("--write-info", job->writeModelInfo, "Write an editable model-info")
      ->type_name("FILE");
  app.add_option("--sample", job->sample, "An image or a video to preprocess")->type_name("FILE");
  app.add_option("--dump-input", job->dumpInput, "Write the sample's input tensor as a picture")
      ->type_name("FILE.png");
  app.callback([&command, job] { command = [job] { return inspect(*job); }; });
}

void addCompile(CLI::App& parent, Command& command) {
  const auto job = std::make_shared<CompileJob>();
  CLI::App& app = *parent.add_subcommand("compile", "Store a model ready to run on this machine");
  addModelOptions(app, job->stage, "model");
  app.add_option("output", job->output, "The compiled model")->required()->type_name("FILE.vdtm");
  app.add_option("--batch", job->batch, "Fix the batch size")->type_name("N");
  app.add_option("--precision", job->precision, "fp32, or fp16 inside the model")
      ->type_name("NAME");
  app.add_option("--input-shape", job->inputShapes, "Fix an input's shape; may be repeated")
      ->type_name("NAME:D1,D2,...")
      ->allow_extra_args(false);
  app.callback([&command, job] { command = [job] { return compile(*job); }; });
}

void addEval(CLI::App& parent, Command& command) {
  const auto job = std::make_shared<EvalJob>();
  CLI::App& app = *parent.add_subcommand("eval", "Score a detector on a set in COCO's format");
  app.add_option("annotations", job->annotations, "The JSON file")->required()->type_name("FILE");
  app.add_option("--images", job->images, "Default: 'images' beside the annotations")
      ->type_name("DIR");
  addModelOptions(app, job->stage, "--model");
  addModelOption(app, "--confidence", job->stage.confidence, "X",
                 "The least score (default: 0.001)");
  app.callback([&command, job] { command = [job] { return evaluate(*job); }; });
}

}  // namespace

std::function<int()> parseArguments(int count, char** arguments) {
  Command command;
  CLI::App app("Video analytics: a video and a model in, tracked objects out.", "vidette");
  app.set_version_flag("--version", "vidette " + version());
  app.require_subcommand(0, 1);
  addDemo(app, command);
  addRun(app, command);
  addTrack(app, command);
  addModels(app, command);
  addInspect(app, command);
  addCompile(app, command);
  addEval(app, command);
  app.add_subcommand("doctor", "Check this installation")->callback([&] { command = doctor; });

  int status = kWrongUsage;
  try {
    app.parse(count, arguments);
    if (command) return command;
    std::fputs(app.help().c_str(), stderr);
  } catch (const CLI::ParseError& error) {
    if (app.exit(error) == 0) status = kSuccess;
  }
  return [status] { return status; };
}

}  // namespace vidette::cli

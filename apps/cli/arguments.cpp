#include <cstdio>

#include "console.hpp"
#include "options.hpp"

namespace vidette::cli {
namespace {

/// `name` is "--model", or "model" where the model is the command's first argument.
void addModelOptions(CLI::App& app, Stage& stage, const char* name) {
  addModelOption(app, name, stage.model, "NAME|FILE",
                 "A file, a name in 'vidette models', or hf:OWNER/REPO")
      ->required(*name != '-');
  addStageOptions(
      app, stage,
      {"model-info", "labels", "module", "settings", "backend", "device", "backend-options"});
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

void addServeFiles(CLI::App& parent, Command& command) {
  const auto job = std::make_shared<ServeJob>();
  CLI::App& app =
      *parent.add_subcommand("serve-files", "Play videos as RTSP cameras, over and over");
  app.add_option("file", job->files, "Videos")->required()->type_name("FILE");
  app.add_option("--serve,--port", job->address,
                 "Default: 8554, on loopback. Port 0 is any free one")
      ->type_name("[HOST:]PORT");
  addTimeLimit(app, job->seconds);
  app.callback([&command, job] { command = [job] { return serveFiles(*job); }; });
}

void addMonitor(CLI::App& parent, Command& command) {
  const auto job = std::make_shared<MonitorJob>();
  CLI::App& app = *parent.add_subcommand("monitor", "Print the machine's load as JSON lines");
  addDuration(app, "--every", job->everySeconds, "The time between readings (default: 1s)")
      ->check(CLI::Range(0.1, 86400.0).description(""));
  app.add_option("--metrics", job->metrics, "Also serve them to Prometheus")
      ->type_name("[HOST:]PORT");
  addTimeLimit(app, job->seconds);
  app.callback([&command, job] { command = [job] { return monitor(*job); }; });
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
  app.add_flag("--refine", job->refine, "Join broken tracks and fill short gaps");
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
  addStageOptions(app, job->stage, {"input-shape", "precision"});
  app.add_option("--write-info", job->writeModelInfo, "Write an editable model-info")
      ->type_name("FILE");
  app.add_option("--sample", job->sample, "Try the open choices on this image or video")
      ->type_name("FILE");
  app.add_option("--out", job->choices, "Show the choices here (unset: NAME-choices.jpg)")
      ->type_name("FILE.jpg");
  app.add_option("--pick", job->pick, "The choice for --write-info to write")->type_name("N");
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
  app.add_option("--precision", job->precision, "fp32, or bf16, fp16 or int8 inside the model")
      ->type_name("NAME");
  app.add_option("--calibrate", job->calibration, "For int8: a video like those that it will see")
      ->type_name("VIDEO");
  app.add_option("--input-shape", job->inputShapes, "Fix an input's shape; may be repeated")
      ->type_name("NAME:D1,D2,...")
      ->allow_extra_args(false);
  app.callback([&command, job] { command = [job] { return compile(*job); }; });
}

void addBench(CLI::App& parent, Command& command) {
  const auto job = std::make_shared<BenchJob>();
  CLI::App& app =
      *parent.add_subcommand("bench", "Compare settings on your video, and recommend some");
  app.add_option("video", job->video, "A file like those that you will run")
      ->required()
      ->type_name("FILE");
  app.add_option("--frames", job->frames, "For each run (default: 200)")->type_name("N");
  app.add_option("--rounds", job->rounds, "Runs of each setting (default: 3)")->type_name("N");
  addModelOptions(app, job->stage, "--model");
  addStageOptions(app, job->stage, {"input-shape", "precision", "workers", "threads"});
  app.callback([&command, job] { command = [job] { return bench(*job); }; });
}

void addEval(CLI::App& parent, Command& command) {
  const auto job = std::make_shared<EvalJob>();
  CLI::App& app = *parent.add_subcommand("eval", "Score a detector on a set in COCO's format");
  app.add_option("annotations", job->annotations, "The JSON file")->required()->type_name("FILE");
  app.add_option("--images", job->images, "Default: 'images' beside the annotations")
      ->type_name("DIR");
  addModelOptions(app, job->stage, "--model");
  addStageOptions(app, job->stage, {"input-shape", "precision"});
  addModelOption(app, "--confidence", job->stage.confidence, "X",
                 "The least score (default: 0.001)");
  app.callback([&command, job] { command = [job] { return evaluate(*job); }; });
}

/// To a command and all below it, so that they may stand anywhere.
void addLogOptions(CLI::App& app) {
  app.add_flag_function(
      "-v,--verbose", [](std::int64_t count) { beVerbose(static_cast<int>(count)); },
      "Log decisions, with times. Twice also logs each dropped frame");
  app.add_flag_callback("-q,--quiet", beQuiet, "Print only errors");
  app.add_flag_callback("--log-times", dateMessages, "Start each note and error with the time");
  for (CLI::App* command : app.get_subcommands({})) addLogOptions(*command);
}

}  // namespace

std::function<int()> parseArguments(int count, char** arguments) {
  Command command;
  CLI::App app("Video analytics: a video and a model in, tracked objects out.", "vidette");
  app.set_version_flag("--version", "vidette " + version());
  app.require_subcommand(0, 1);
  addDemo(app, command);
  addJobOptions(*app.add_subcommand("run", "Run models on videos, images, sound or cameras"),
                command, run);
  addPreview(app, command);
#ifdef VIDETTE_NVR
  addNvr(app, command);
#endif
#ifdef VIDETTE_PYTHON
  addCluster(app, command);
#endif
  addServeFiles(app, command);
  addMonitor(app, command);
  addTrack(app, command);
  addModels(app, command);
  addInspect(app, command);
  addCompile(app, command);
  addEval(app, command);
  addBench(app, command);
  addDevices(app, command);
  app.add_subcommand("doctor", "Check this installation")->callback([&] { command = doctor; });
  addLogOptions(app);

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

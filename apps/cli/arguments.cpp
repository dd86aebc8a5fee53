#include <cstdio>

#include "console.hpp"
#include "options.hpp"

namespace vidette::cli {
namespace {

/// `name` is "--model", or "model" where the model is the command's first argument.
void addModelOptions(CLI::App& app, Stage& stage, const char* name) {
  addModelOption(app, name, stage.model, "NAME|FILE",
                 "Model: a file, a name from 'vidette models', or hf:OWNER/REPO")
      ->required(*name != '-');
  addStageOptions(
      app, stage,
      {"model-info", "labels", "module", "settings", "backend", "device", "backend-options"});
}

void addDemo(CLI::App& parent, Command& command) {
  const auto folder = std::make_shared<std::string>("vidette-demo");
  CLI::App& app = *parent.add_subcommand("demo", "Run the default detector on a sample clip");
  app.add_option("--out", *folder, "Output folder (default: vidette-demo)")->type_name("DIR");
  app.callback([&command, folder] { command = [folder] { return demo(*folder); }; });
}

void addSample(CLI::App& parent, Command& command) {
  const auto file = std::make_shared<std::string>("street.mp4");
  CLI::App& app =
      *parent.add_subcommand("sample", "Write a video of a drawn street to practise on");
  app.add_option("file", *file, "Where to write it (default: street.mp4)")->type_name("FILE.mp4");
  app.callback([&command, file] { command = [file] { return writeSample(*file); }; });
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
      *parent.add_subcommand("serve-files", "Serve video files as looping RTSP streams");
  app.add_option("file", job->files, "Video files to serve")->required()->type_name("FILE");
  app.add_option("--serve,--port", job->address,
                 "Address to listen on (default: port 8554 on localhost). Port 0 picks a free port")
      ->type_name("[HOST:]PORT");
  addTimeLimit(app, job->seconds);
  app.callback([&command, job] { command = [job] { return serveFiles(*job); }; });
}

void addMonitor(CLI::App& parent, Command& command) {
  const auto job = std::make_shared<MonitorJob>();
  CLI::App& app =
      *parent.add_subcommand("monitor", "Print CPU, memory and GPU usage as JSON lines");
  addDuration(app, "--every", job->everySeconds, "The time between readings (default: 1s)")
      ->check(CLI::Range(0.1, 86400.0).description(""));
  app.add_option("--metrics", job->metrics,
                 "Also serve the readings as Prometheus metrics at this address")
      ->type_name("[HOST:]PORT");
  addTimeLimit(app, job->seconds);
  app.callback([&command, job] { command = [job] { return monitor(*job); }; });
}

void addTrack(CLI::App& parent, Command& command) {
  const auto job = std::make_shared<TrackJob>(TrackJob{.mot = "-"});
  CLI::App& app =
      *parent.add_subcommand("track", "Track the boxes in a MOTChallenge detection file");
  app.add_option("detections", job->detections,
                 "Detection file, with frame,id,x,y,width,height,score on each line")
      ->required()
      ->type_name("FILE");
  app.add_option("--fps", job->framesPerSecond, "The video's frame rate")
      ->required()
      ->type_name("N");
  app.add_option("--mot", job->mot,
                 "Output file for the tracks, in MOTChallenge format (default: standard output)")
      ->type_name("FILE|-");
  app.add_option("--confidence", job->confidence,
                 "Minimum confidence to start a track (default: 0.25)")
      ->type_name("X");
  app.add_option_function<std::string>(
         "--size", [job](const std::string& text) { job->frameSize = parseSize(text); },
         "Frame size in pixels, like 1920x1080, so that tracks end at the frame's edges")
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
  CLI::App& pulling =
      *app.add_subcommand("pull", "Download models into the cache, for offline use");
  pulling.add_option("name", *names, "Names from 'vidette models', or hf:OWNER/REPO")->required();
  pulling.callback([&command, names] { command = [names] { return pull(*names); }; });

  const auto paths = std::make_shared<std::pair<std::string, std::string>>();
  CLI::App& exporting = *app.add_subcommand("export", "Convert a PyTorch checkpoint to ONNX");
  exporting
      .add_option("checkpoint", paths->first,
                  "hf:OWNER/REPO[@REVISION], a Hugging Face folder, or an Ultralytics .pt file")
      ->required();
  exporting.add_option("--out", paths->second, "Output folder, which must be new or empty")
      ->required()
      ->type_name("DIR");
  exporting.callback(
      [&command, paths] { command = [paths] { return convert(paths->first, paths->second); }; });
}

void addInspect(CLI::App& parent, Command& command) {
  const auto job = std::make_shared<InspectJob>();
  CLI::App& app = *parent.add_subcommand(
      "inspect",
      "Show a model's tensors, preprocessing and decoder, and where each setting comes from");
  addModelOptions(app, job->stage, "model");
  addStageOptions(app, job->stage, {"input-shape", "precision"});
  app.add_option("--write-info", job->writeModelInfo,
                 "Write the detected settings to a file that you can edit and pass to --model-info")
      ->type_name("FILE");
  app.add_option("--sample", job->sample,
                 "Run the model on this image or video with each possible preprocessing and "
                 "decoder, as numbered choices")
      ->type_name("FILE");
  app.add_option(
         "--out", job->choices,
         "With --sample: image that shows each choice's results (default: NAME-choices.jpg)")
      ->type_name("FILE.jpg");
  app.add_option("--pick", job->pick, "With --sample: number of the choice that --write-info saves")
      ->type_name("N");
  app.add_option("--dump-input", job->dumpInput,
                 "With --sample: save the preprocessed input tensor as an image")
      ->type_name("FILE.png");
  app.callback([&command, job] { command = [job] { return inspect(*job); }; });
}

void addCompile(CLI::App& parent, Command& command) {
  const auto job = std::make_shared<CompileJob>();
  CLI::App& app = *parent.add_subcommand(
      "compile", "Compile a model for this machine, optionally quantised to int8");
  addModelOptions(app, job->stage, "model");
  app.add_option("output", job->output, "Output file for the compiled model")
      ->required()
      ->type_name("FILE.vdtm");
  app.add_option("--batch", job->batch, "Compile for this fixed batch size")->type_name("N");
  app.add_option("--precision", job->precision,
                 "Precision of inference: fp32 (default), bf16, fp16 or int8")
      ->type_name("NAME");
  app.add_option("--calibrate", job->calibration,
                 "For int8: a calibration video, typical of what the model will run on")
      ->type_name("VIDEO");
  app.add_option(
         "--input-shape", job->inputShapes,
         "Compile for this fixed input tensor shape, like images:1,3,384,640; may be repeated")
      ->type_name("NAME:D1,D2,...")
      ->allow_extra_args(false);
  app.callback([&command, job] { command = [job] { return compile(*job); }; });
}

void addBench(CLI::App& parent, Command& command) {
  const auto job = std::make_shared<BenchJob>();
  CLI::App& app = *parent.add_subcommand(
      "bench", "Benchmark inference settings on your video, and recommend the best");
  app.add_option("video", job->video, "A video that is typical of your inputs")
      ->required()
      ->type_name("FILE");
  app.add_option("--frames", job->frames, "Frames to process in each run (default: 200)")
      ->type_name("N");
  app.add_option("--rounds", job->rounds, "Runs of each setting (default: 3)")->type_name("N");
  addModelOptions(app, job->stage, "--model");
  addStageOptions(app, job->stage, {"input-shape", "precision", "workers", "threads"});
  app.callback([&command, job] { command = [job] { return bench(*job); }; });
}

void addEval(CLI::App& parent, Command& command) {
  const auto job = std::make_shared<EvalJob>();
  CLI::App& app =
      *parent.add_subcommand("eval", "Measure a detector's mAP on a dataset in COCO format");
  app.add_option("annotations", job->annotations, "COCO annotation file (JSON)")
      ->required()
      ->type_name("FILE");
  app.add_option("--images", job->images,
                 "Folder of images (default: 'images' next to the annotation file)")
      ->type_name("DIR");
  addModelOptions(app, job->stage, "--model");
  addStageOptions(app, job->stage, {"input-shape", "precision"});
  addModelOption(app, "--confidence", job->stage.confidence, "X",
                 "Minimum confidence of a detection (default: 0.001)");
  app.callback([&command, job] { command = [job] { return evaluate(*job); }; });
}

/// To a command and all below it, so that they may stand anywhere.
void addLogOptions(CLI::App& app) {
  app.add_flag_function(
      "-v,--verbose", [](std::int64_t count) { beVerbose(static_cast<int>(count)); },
      "Print a detailed log with timestamps. -vv also logs each dropped frame");
  app.add_flag_callback("-q,--quiet", beQuiet, "Print only errors");
  app.add_flag_callback("--log-times", dateMessages, "Add a timestamp to each note and error");
  for (CLI::App* command : app.get_subcommands({})) addLogOptions(*command);
}

}  // namespace

std::function<int()> parseArguments(int count, char** arguments) {
  Command command;
  CLI::App app("Video analytics: a video and a model in, tracked objects out.", "vidette");
  app.set_version_flag("--version", "vidette " + version());
  app.require_subcommand(0, 1);
  addDemo(app, command);
  addSample(app, command);
  addJobOptions(*app.add_subcommand("run", "Run models on videos, images, audio or cameras"),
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

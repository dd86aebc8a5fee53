#include <atomic>
#include <filesystem>

#include "console.hpp"
#include "error_stream.hpp"
#include "nvr/nvr.hpp"
#include "options.hpp"
#include "stopping.hpp"

namespace vidette::cli {
namespace {

struct NvrArguments {
  std::vector<std::string> files;
  bool demo = false;
  std::string listen;
  std::string recordings;
  std::string model;
  std::string peopleModel;
  std::string textModel;
  double seconds = 0;
};

NvrJob demoJob(const NvrArguments& arguments) {
  constexpr std::size_t kSampleCameras = 4;
  NvrJob nvr{.storage = {.folder = "vidette-demo/recordings",
                         .segmentSeconds = 10,
                         .quotaBytes = 500'000'000,
                         .reserveBytes = 100'000'000},
             .changes = "vidette-demo/nvr.changes.json"};
  std::vector<std::string> files = arguments.files;
  const Demo demo = arguments.model.empty() ? prepareDemo(printNote) : Demo{.realTime = true};
  if (files.empty()) files.assign(kSampleCameras, sampleClip());
  // DETR is sure of much that is not there.
  nvr.job.stages = {{.model = demo.model, .confidence = demo.realTime ? 0.4F : 0.8F}};
  for (const std::string& file : files) {
    if (!std::filesystem::is_regular_file(file))
      throw UsageError("the video " + file + " does not exist");
    const std::string number = std::to_string(nvr.cameras.size() + 1);
    nvr.cameras.push_back(
        {.source = {.location = file, .id = "camera-" + number},
         .name = arguments.files.empty() ? "Camera " + number
                                         : std::filesystem::path(file).stem().string(),
         .analysis = demo.realTime ? NvrCamera::Analysis::Full : NvrCamera::Analysis::Background});
  }
  std::filesystem::create_directories("vidette-demo");
  return nvr;
}

NvrJob nvrJobOf(const NvrArguments& arguments) {
  NvrJob job = arguments.demo ? demoJob(arguments) : loadNvrJob(arguments.files[0]);
  if (job.job.stages.empty()) job.job.stages.emplace_back();
  for (const auto& [flag, setting] : {std::pair(&arguments.listen, &job.listen),
                                      std::pair(&arguments.recordings, &job.storage.folder),
                                      std::pair(&arguments.model, &job.job.stages[0].model),
                                      std::pair(&arguments.peopleModel, &job.peopleModel.model),
                                      std::pair(&arguments.textModel, &job.textModel.model)}) {
    if (!flag->empty()) *setting = *flag;
  }
  return job;
}

int runNvr(const NvrArguments& arguments) {
  dateMessages();
  if (!arguments.demo && arguments.files.size() != 1)
    throw UsageError("expected one job file, or --demo");
  const NvrJob job = nvrJobOf(arguments);
  unblockLibraries();
  std::atomic<bool> reloadAsked = false;
  const StopRequest request(arguments.seconds, {}, [&] { reloadAsked = true; });
  const bool worked = nvr::run(job, printNotice, [&](const nvr::Running& running) {
    printNote("recording into " + job.storage.folder);
    if (!running.url.empty()) printNote("the page is at " + running.url);
    while (request.sleep(0.1)) {
      if (reloadAsked.exchange(false)) running.reload([&] { return nvrJobOf(arguments); });
    }
  });
  return worked ? kSuccess : kFailure;
}

}  // namespace

void addNvr(CLI::App& parent, Command& command) {
  const auto given = std::make_shared<NvrArguments>();
  CLI::App& app =
      *parent.add_subcommand("nvr", "Record cameras, and watch and search them in a browser");
  app.add_option("file", given->files,
                 "A job file (YAML). With --demo: video files to use as cameras")
      ->type_name("FILE");
  app.add_flag("--demo", given->demo,
               "Use looping sample videos as cameras, and record into vidette-demo/");
  app.add_option("--listen", given->listen,
                 "Address of the web interface (default: port 8080 on localhost)")
      ->type_name("[HOST:]PORT|off");
  app.add_option("--recordings", given->recordings, "Folder for recordings. Overrides the job file")
      ->type_name("DIR");
  addModelOption(app, "--model", given->model, "NAME|FILE",
                 "Model to run. Overrides the first model in the job file");
  addModelOption(app, "--people-model", given->peopleModel, "FILE",
                 "Re-identification model for searching by person, such as OSNet");
  addModelOption(app, "--text-model", given->textModel, "NAME|FILE",
                 "Image-text model for searching by description, such as siglip-base");
  addTimeLimit(app, given->seconds);
  app.callback([&command, given] { command = [given] { return runNvr(*given); }; });
}

}  // namespace vidette::cli

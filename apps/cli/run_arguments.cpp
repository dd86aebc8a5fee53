#include "options.hpp"
#include "site_arguments.hpp"

namespace vidette::cli {
namespace {

/// Reads the models of a run. An option belongs to the --model or --then before it.
class StageArguments {
 public:
  explicit StageArguments(CLI::App& app) {
    addModel(app, "--model",
             std::string(optionNamed(kStageOptions, "model")->help) + "; may be repeated",
             [this](const std::string& model) {
               current_ = stages_.front().model.empty() ? 0 : stages_.size();
               stages_.resize(std::max(stages_.size(), current_ + 1));
               stages_[current_].model = model;
             });
    addModel(app, "--then",
             "Chained model, which runs on a crop of each object that the previous model detects",
             [this](const std::string& model) {
               current_ = stages_.size();
               stages_.push_back({.model = model, .chained = true});
             });
    for (const Option<Stage>& row : kStageOptions) {
      if (row.form == Form::Model) continue;
      const bool shared = row.has(kAllStages | kFirstStage);
      addOption(app, row,
                [this, shared]() -> Stage& { return shared ? shared_ : stages_[current_]; })
          ->group("Model")
          ->trigger_on_parse(!shared);
    }
  }

  std::vector<Stage> stages() const {
    std::vector<Stage> stages = stages_;
    for (const Option<Stage>& row : kStageOptions) {
      for (Stage& stage : stages) {
        if (row.has(kAllStages) || (row.has(kFirstStage) && &stage == stages.data()))
          row.copy(shared_, stage);
      }
    }
    stages.front().tiles = shared_.tiles || shared_.tileSize != 0;
    return stages;
  }

 private:
  static void addModel(CLI::App& app, const char* name, const std::string& help,
                       const std::function<void(const std::string&)>& take) {
    app.add_option_function(name, take, help)
        ->type_name("NAME|FILE")
        ->group("Model")
        ->allow_extra_args(false)
        ->trigger_on_parse();
  }

  std::vector<Stage> stages_{1};
  std::size_t current_ = 0;
  Stage shared_;
};

void refuseOptionsBesideJobFile(const CLI::App& app, std::size_t inputs) {
  if (inputs > 1)
    throw CLI::ValidationError("a job file names its own sources, so it must be the only input");
  for (const CLI::Option* option : app.parse_order()) {
    const std::string name = option->get_name();
    constexpr std::array kAllowed{"--check",   "--profile", "--restart",  "--duration",
                                  "--verbose", "--quiet",   "--log-times"};
    if (name.starts_with("--") && std::ranges::count(kAllowed, name) == 0 &&
        option->get_group() != "Cluster")
      throw CLI::ValidationError(name + " cannot be used with a job file. Put it in the file.");
  }
}

/// `owner` must outlast the parsing.
template <typename Table, typename Owner>
void addOptions(CLI::App& app, const Table& table, Owner& owner, const char* group) {
  for (const Option<Owner>& row : table) {
    if (row.flagName().empty()) continue;
    addOption(app, row, [&owner]() -> Owner& {
      return owner;
    })->group(row.has(kOfCameras) ? "Live" : group);
  }
}

}  // namespace

void addJobOptions(CLI::App& app, Command& command, const JobRunner& runner) {
  struct Arguments {
    std::vector<std::string> inputs;
    Job job = usualJob();
    Source source;  ///< What all of the inputs share.
    RunOptions options;
  };
  const auto given = std::make_shared<Arguments>();
  app.add_option(
         "input", given->inputs,
         "Files, folders, saved records (.jsonl), numbered images like frames/%06d.jpg, - "
         "(standard input), URLs, /dev/videoN, mic:, GStreamer pipeline fragments, or one JOB.yaml")
      ->required()
      ->type_name("PATH");
  app.add_flag("--check", given->options.check,
               "Load the models and check the job, but run nothing");
  app.add_flag("--profile", given->options.profile,
               "Print the time spent in each processing step, and the peak memory");
  addTimeLimit(app, given->options.seconds);
  addOptions(app, kSourceOptions, given->source, "Inputs");
  addOptions(app, kJobOptions, given->job, "Inputs");
  const auto models = std::make_shared<StageArguments>(app);
  const auto site = std::make_shared<SiteArguments>(app);
  addOptions(app, kOutputOptions, given->job.outputs, "Outputs");
  app.callback([&command, &app, given, models, site, runner] {
    if (std::ranges::any_of(given->inputs, isJobFile)) {
      refuseOptionsBesideJobFile(app, given->inputs.size());
      command = [given, runner] {
        Job job = loadJob(given->inputs.front());
        job.resume = job.resume && given->job.resume;
        given->options.jobFile = given->inputs.front();
        return runner(job, given->options);
      };
      return;
    }
    if (!given->source.startTime.empty() && given->inputs.size() > 1)
      throw CLI::ValidationError(
          "--start-time needs a single input file. Use a job file to give each input its own.");
    Job job = given->job;
    job.stages = models->stages();
    job.site = site->site();
    for (const std::string& input : given->inputs)
      job.sources.emplace_back(given->source).location = input;
    command = [job, given, runner] { return runner(job, given->options); };
  });
}

}  // namespace vidette::cli

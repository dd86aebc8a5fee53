#pragma once

#include <CLI/CLI.hpp>

#include "commands.hpp"

// What the commands' arguments share.

namespace vidette::cli {

using Command = std::function<int()>;

template <typename Value>
CLI::Option* addModelOption(CLI::App& app, const char* name, Value& value, const char* type,
                            const char* help) {
  return app.add_option(name, value, help)
      ->type_name(type)
      ->group("Model")
      ->allow_extra_args(false);
}

inline void addBackendOptions(CLI::App& app, Stage& stage) {
  addModelOption(app, "--backend", stage.backend, "NAME", "auto, onnxruntime, openvino or litert");
  addModelOption(app, "--device", stage.device, "NAME",
                 "auto, cpu, gpu:0, npu or a provider's name");
  addModelOption(app, "--backend-option", stage.backendOptions, "KEY=VALUE",
                 "Passed on to the backend; may be repeated");
}

inline void addSpeedOptions(CLI::App& app, Stage& stage) {
  addModelOption(app, "--workers", stage.workers, "N",
                 "Runs of the model at one time (default: by a trial)");
  addModelOption(app, "--threads", stage.threads, "N", "Threads for each run");
}

inline constexpr const char* kInputShapeHelp =
    "By default the picture's aspect ratio, where the model allows";

inline CLI::Option* addDuration(CLI::App& app, const char* name, double& seconds,
                                const char* help) {
  const std::map<std::string, double> units{{"ms", 0.001}, {"s", 1},    {"m", 60},
                                            {"min", 60},   {"h", 3600}, {"d", 86400}};
  return app.add_option(name, seconds, help)
      ->transform(CLI::AsNumberWithUnit(units).description(""))
      ->type_name("60s|5m|1h");
}

inline void addTimeLimit(CLI::App& app, double& seconds) {
  addDuration(app, "--duration", seconds, "Stop after this long")
      ->check(CLI::Range(0.001, 1e9).description(""));
}

using JobRunner = std::function<int(const Job&, const RunOptions&)>;

/// All that describes a job: inputs, models, lines, zones and outputs.
void addJobOptions(CLI::App& app, Command& command, const JobRunner& runner);
void addCluster(CLI::App& parent, Command& command);
void addNvr(CLI::App& parent, Command& command);

}  // namespace vidette::cli

#pragma once

#include <CLI/CLI.hpp>

#include "commands.hpp"
#include "job/options.hpp"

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

/// Turns such as "5m" into a number of the unit, which is in seconds.
inline CLI::Validator inUnitsOf(double unit) {
  std::map<std::string, double> units{{"ms", 0.001}, {"s", 1},    {"m", 60},
                                      {"min", 60},   {"h", 3600}, {"d", 86400}};
  for (auto& [name, size] : units) size /= unit;
  return CLI::AsNumberWithUnit(units).description("");
}

inline CLI::Option* addDuration(CLI::App& app, const char* name, double& seconds,
                                const char* help) {
  return app.add_option(name, seconds, help)->transform(inUnitsOf(1))->type_name("60s|5m|1h");
}

/// Adds the flag for a row of the option table. It writes into what `owner` gives at that time.
template <typename Owner, typename GiveOwner>
CLI::Option* addOption(CLI::App& app, const Option<Owner>& row, const GiveOwner& owner) {
  const std::string name = row.flagName();
  const auto add = [&]<typename Value>(Value Owner::* member) -> CLI::Option* {
    using Names = std::vector<std::string>;
    if constexpr (std::is_same_v<Value, bool>) {
      const bool on = name == std::string("--") + row.key;
      const std::string help =
          on ? row.help : "Do not " + std::string(1, std::tolower(*row.help)) + (row.help + 1);
      return app.add_flag_callback(name, [=] { owner().*member = on; }, help);
    } else if constexpr (std::is_same_v<Value, Names>) {
      const bool repeated = row.form == Form::Repeated || row.form == Form::Polygons;
      const auto append = [=](const Names& names) {
        std::ranges::copy(names, std::back_inserter(owner().*member));
      };
      return app
          .add_option_function<Names>(name, append,
                                      row.help + std::string(repeated ? "; may be repeated" : ""))
          ->delimiter(repeated ? '\0' : ',');
    } else {
      using Given = std::conditional_t<std::is_same_v<Value, std::optional<float>>, float, Value>;
      return app.add_option_function<Given>(
          name, [=](const Given& value) { owner().*member = value; }, row.help);
    }
  };
  CLI::Option* option = std::visit(add, row.member);
  if (row.form == Form::Seconds) option->transform(inUnitsOf(1));
  if (row.form == Form::Milliseconds) option->transform(inUnitsOf(0.001));
  return *row.value != 0 ? option->type_name(row.value)->allow_extra_args(false) : option;
}

inline void addStageOptions(CLI::App& app, Stage& stage, std::initializer_list<const char*> keys) {
  for (const char* key : keys)
    addOption(app, *optionNamed(kStageOptions, key), [&stage]() -> Stage& {
      return stage;
    })->group("Model");
}

inline void addTimeLimit(CLI::App& app, double& seconds) {
  addDuration(app, "--duration", seconds, "Stop after this much time")
      ->check(CLI::Range(0.001, 1e9).description(""));
}

using JobRunner = std::function<int(const Job&, const RunOptions&)>;

/// All that describes a job: inputs, models, lines, zones and outputs.
void addJobOptions(CLI::App& app, Command& command, const JobRunner& runner);
void addCluster(CLI::App& parent, Command& command);
void addDevices(CLI::App& parent, Command& command);
void addPreview(CLI::App& parent, Command& command);
void addNvr(CLI::App& parent, Command& command);

}  // namespace vidette::cli

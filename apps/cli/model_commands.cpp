#include <format>
#include <iostream>

#include "commands.hpp"
#include "console.hpp"

namespace vidette::cli {

int list() {
  constexpr std::string_view kRow = "{:<18} {:<21} {:>7}  {:<11} {}{}\n";
  std::cout << std::format(kRow, "NAME", "TASK", "SIZE", "LICENCE", "STATE", "");
  for (const CatalogModel& model : listModels()) {
    std::cout << std::format(kRow, printable(model.name), printable(model.task),
                             std::format("{} MB", model.downloadBytes / 1'000'000),
                             printable(model.licence), model.cached ? "cached" : "to download",
                             model.tested ? "" : "; this file is untested");
  }
  return kSuccess;
}

int pull(const std::vector<std::string>& names) {
  int status = kSuccess;
  for (const std::string& name : names) {
    try {
      std::cout << pullModel(name, printNote) << "\n";
    } catch (const UsageError&) {
      throw;
    } catch (const Error& error) {
      printMessage("error", error.what());
      status = kFailure;
    }
  }
  return status;
}

int convert(const std::string& checkpoint, const std::string& folder) {
  std::cout << exportModel(checkpoint, folder) << "\n";
  return kSuccess;
}

int inspect(const InspectJob& job) {
  const ModelReport report = inspectModel(job, printNote);
  for (const ModelReport::Fact& fact : report.facts) {
    const std::string value = printable(fact.value);
    std::cout << std::format(
        "{:<14} {}\n", fact.name,
        fact.origin.empty() ? value : std::format("{:<34} ({})", value, printable(fact.origin)));
  }
  std::cout.flush();
  if (!report.problem.empty()) throw Error(report.problem);
  return kSuccess;
}

int compile(const CompileJob& job) {
  const std::string backend = compileModel(job, printNote);
  std::cerr << std::format("Wrote {} and its manifest, for {} on this machine\n",
                           printable(job.output), backend);
  return kSuccess;
}

int bench(const BenchJob& job) {
  const BenchReport report = benchModel(job, printNote);
  const auto percent = [](std::optional<double> share) {
    return share ? std::format("{:.0f}%", 100 * *share) : "-";
  };
  constexpr std::string_view kRow = "{:<28} {:>8} {:>9} {:>13}\n";
  std::cout << "Chosen: " << report.setup << "\n\n"
            << std::format(kRow, "SETTING", "FPS", "INFERRED", "RESULTS KEPT");
  for (const BenchReport::Trial& trial : report.trials)
    std::cout << std::format(kRow, trial.flags.empty() ? "as chosen" : trial.flags,
                             std::format("{:.1f}", trial.framesPerSecond),
                             percent(trial.inferredShare), percent(trial.keptShare));
  std::cout << std::format(
      "\nA frame takes {:.1f} ms of CPU to decode and {:.1f} ms to infer, which limits this "
      "machine\n"
      "to {:.1f} fps. The chosen settings reach {} of that.\n\n",
      1000 * report.decodeSeconds, 1000 * report.inferSeconds, report.limitFramesPerSecond,
      percent(report.trials.front().framesPerSecond / report.limitFramesPerSecond));
  for (const std::string& sentence : report.advice) std::cout << sentence << "\n";
  return kSuccess;
}

int evaluate(const EvalJob& job) {
  for (const Metric& metric : evaluateModel(job, printNote)) {
    std::cout << std::format(
        "{:<10} {}\n", printable(metric.name),
        metric.value < 0 ? "    -" : std::format("{:5.2f}", 100 * metric.value));
  }
  return kSuccess;
}

}  // namespace vidette::cli

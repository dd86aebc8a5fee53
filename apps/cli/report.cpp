#include "report.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <format>
#include <iostream>

#include "console.hpp"

namespace vidette::cli {
namespace {

std::string counted(std::uint64_t count, std::string_view noun) {
  return std::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void printClasses(const std::vector<Summary::Class>& classes) {
  if (classes.empty()) std::cerr << "  nothing found\n";
  const bool tracked =
      std::ranges::any_of(classes, [](const auto& found) { return found.tracks > 0; });
  for (const Summary::Class& found : classes) {
    std::cerr << std::format("  {:<20} {:>18}", printable(found.label),
                             counted(found.detections, "detection"))
              << (tracked ? std::format(" {:>13}\n", counted(found.tracks, "track")) : "\n");
  }
}

double secondsOf(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

}  // namespace

void printSummary(const Summary& summary, const Job& job) {
  if (summary.frames == 0 && !summary.stopped) return;
  std::cerr << std::format(
      "{}{}{} in {:.1f} s ({:.1f} fps){}\n", summary.stopped ? "Stopped after " : "",
      counted(summary.frames, "frame"),
      summary.inputs > 1 ? " of " + counted(summary.inputs, "input") : "", summary.seconds,
      static_cast<double>(summary.frames) / summary.seconds,
      summary.failedInputs > 0 ? "; " + counted(summary.failedInputs, "input") + " failed" : "");
  if (summary.frames == 0) return;
  printClasses(summary.classes);
  const Outputs& outputs = job.outputs;
  for (const std::string& path : {outputs.annotated, outputs.json, outputs.csv, outputs.mot}) {
    std::error_code ignored;
    if (std::filesystem::exists(path, ignored)) std::cerr << "Wrote " << printable(path) << "\n";
  }
}

void printProfile(const Summary& summary) {
  if (summary.frames == 0) return;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const double total = secondsOf(usage.ru_utime) + secondsOf(usage.ru_stime);
  const auto cells = [&](std::string_view name, double cpuSeconds) {
    return std::format("  {:<44} {:>13.3f} {:>5.1f}%", printable(name),
                       1000 * cpuSeconds / static_cast<double>(summary.frames),
                       100 * cpuSeconds / total);
  };
  std::cerr << std::format("\n  {:<44} {:>13} {:>6} {:>8} {:>13}\n", "Step", "CPU ms/frame",
                           "Share", "Calls", "Wall ms/call");
  double rest = total;
  for (const Summary::Step& step : summary.steps) {
    std::cerr << cells(step.name, step.cpuSeconds)
              << std::format(" {:>8} {:>13.3f}\n", step.calls,
                             1000 * step.wallSeconds /
                                 static_cast<double>(std::max<std::uint64_t>(step.calls, 1)));
    rest -= step.cpuSeconds;
  }
  std::cerr << cells("the rest: codecs, a runtime's own threads", rest) << "\n"
            << cells("total", total) << "\n"
            << std::format("  Peak memory: {} MB\n", usage.ru_maxrss * 1024 / 1'000'000);
}

}  // namespace vidette::cli

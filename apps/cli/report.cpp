#include "report.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <format>
#include <fstream>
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

void printWritten(const Outputs& outputs) {
  for (const std::string& path :
       {outputs.annotated, outputs.json, outputs.csv, outputs.mot, outputs.events, outputs.counts,
        outputs.tracks, outputs.snapshots, outputs.contactSheet, outputs.movements, outputs.report,
        outputs.heatmap, outputs.clips, outputs.dataset.substr(outputs.dataset.find(':') + 1)}) {
    std::error_code ignored;
    if (std::filesystem::exists(path, ignored)) std::cerr << "Wrote " << printable(path) << "\n";
  }
}

void printNothingHidden(const Summary& summary) {
  if (summary.nothingHidden.empty()) return;
  std::cerr << "Nothing was hidden in " << counted(summary.nothingHidden.size(), "input")
            << ", apart from any low-confidence detections and fixed areas:\n";
  for (const std::string& id : summary.nothingHidden) std::cerr << "  " << printable(id) << "\n";
}

/// getrusage() would count what the parent process had before exec.
std::uint64_t peakBytes() {
  std::ifstream status("/proc/self/status");
  std::uint64_t kibibytes = 0;
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  status >> kibibytes;
  return 1024 * kibibytes;
}

double secondsOf(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

}  // namespace

void Findings::add(const Scene& scene) {
  addFrom(scene);
  bulk_ = bulk_ || !scene.depth.cells.empty() || !scene.enlargement.tiles.empty() ||
          !scene.tensors.empty() || !scene.embedding.empty();
}

template <typename Holder>
void Findings::addFrom(const Holder& holder) {
  constexpr std::size_t kMaxLines = 40;
  if (!holder.text.empty() && std::ranges::count(lines_, holder.text) == 0) {
    if (lines_.size() < kMaxLines) lines_.push_back(holder.text);
    if (lines_.size() == kMaxLines) lines_.emplace_back("...");
  }
  std::vector<const Object*> downwards;
  for (const Object& object : holder.objects) {
    if (!object.text.empty() || !object.objects.empty()) downwards.push_back(&object);
  }
  std::ranges::stable_sort(downwards, {},
                           [](const Object* object) { return object->box.center().y; });
  for (const Object* object : downwards) addFrom(*object);
}

void Findings::print() const {
  if (!lines_.empty()) std::cerr << "Text:\n";
  for (const std::string& line : lines_) std::cerr << "  " << printable(line) << "\n";
}

void printSummary(const Summary& summary, const Findings& findings, const Job& job) {
  const std::uint64_t count = summary.frames + summary.windows;
  if (count == 0 && !summary.stopped) return printNothingHidden(summary);
  std::string work = summary.frames > 0 || count == 0 ? counted(summary.frames, "frame") : "";
  if (summary.windows > 0)
    work += (work.empty() ? "" : " and ") + counted(summary.windows, "window") + " of sound";
  std::cerr << std::format(
      "{}{}{} in {:.1f} s{}{}\n", summary.stopped ? "Stopped after " : "", work,
      summary.inputs > 1 ? " of " + counted(summary.inputs, "input") : "", summary.seconds,
      summary.frames > 0
          ? std::format(" ({:.1f} fps)", static_cast<double>(summary.frames) / summary.seconds)
          : "",
      summary.failedInputs > 0 ? "; " + counted(summary.failedInputs, "input") + " failed" : "");
  if (summary.lostFrames > 0)
    std::cerr << "Lost to damage: about " << counted(summary.lostFrames, "frame") << "\n";
  if (count == 0) return printNothingHidden(summary);
  if (!summary.classes.empty() || findings.empty()) printClasses(summary.classes);
  findings.print();
  if (!summary.events.empty()) std::cerr << "Events:\n";
  for (const Summary::Events& events : summary.events)
    std::cerr << std::format("  {:<20} {:<10} {:>7}\n", printable(events.name), events.kind,
                             events.count);
  for (const PublishStatus& broker : summary.brokers)
    std::cerr << std::format(
        "Published to {}: {} delivered, {} dropped, {} waiting in the spool, {}\n",
        printable(broker.broker), broker.delivered, broker.dropped, broker.waiting,
        counted(broker.errors, "error"));
  printWritten(job.outputs);
  for (const Source& source : job.sources) printWritten(source.outputs);
  printNothingHidden(summary);
}

void printProfile(const Summary& summary) {
  const auto count = static_cast<double>(summary.frames > 0 ? summary.frames : summary.windows);
  if (count == 0) return;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const double total = secondsOf(usage.ru_utime) + secondsOf(usage.ru_stime);
  const auto cells = [&](std::string_view name, double cpuSeconds) {
    return std::format("  {:<44} {:>13.3f} {:>5.1f}%", printable(name), 1000 * cpuSeconds / count,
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
            << std::format("  Peak memory: {} MB\n", peakBytes() / 1'000'000);
}

}  // namespace vidette::cli

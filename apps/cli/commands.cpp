#include "commands.hpp"

#include <atomic>
#include <csignal>
#include <filesystem>
#include <format>
#include <iostream>

#include "console.hpp"
#include "report.hpp"

namespace vidette::cli {
namespace {

/// While it exists, Ctrl-C stops a pipeline in good order. A second one ends the process.
class StopOnSignal {
 public:
  explicit StopOnSignal(Pipeline& pipeline) {
    running = &pipeline;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      // Under nohup, a hang-up is to be ignored.
      if (std::signal(signal, handle) == SIG_IGN && signal == SIGHUP) std::signal(signal, SIG_IGN);
    }
  }
  ~StopOnSignal() { running = nullptr; }
  StopOnSignal(const StopOnSignal&) = delete;
  StopOnSignal& operator=(const StopOnSignal&) = delete;

 private:
  static void handle(int signal) {
    // `timeout` and some supervisors signal the process and then its group. That is one request.
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    constexpr long kEchoMs = 300;
    const long nowMs = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
    long first = 0;
    firstSignalMs.compare_exchange_strong(first, nowMs);
    Pipeline* pipeline = running;
    if (first != 0 && nowMs - first > kEchoMs) {
      std::signal(signal, SIG_DFL);
      std::raise(signal);
    } else if (pipeline != nullptr) {
      pipeline->stop();
    }
  }

  static inline std::atomic<Pipeline*> running = nullptr;
  static inline std::atomic<long> firstSignalMs = 0;
};

}  // namespace

int run(const Job& job, bool profile) {
  Pipeline pipeline(job);
  pipeline.onNotice([](const Notice& notice) {
    printMessage(notice.kind == Notice::Kind::Failure ? "error" : "note", notice.text);
  });
  Findings findings;
  pipeline.onResult([&](const Result& result) { findings.add(result.scene); });
  const Summary summary = [&] {
    const StopOnSignal stopOnSignal(pipeline);
    const ProgressBar bar(pipeline);
    return pipeline.run();
  }();
  printSummary(summary, findings, job);
  if (profile) printProfile(summary);
  return summary.failedInputs > 0 ? kFailure : kSuccess;
}

int demo(const std::string& folder) {
  const Demo prepared = prepareDemo(printNote);
  Stage stage{.model = prepared.model};
  if (!prepared.realTime) {
    // DETR is sure of much that is not there.
    stage = {.model = prepared.model, .confidence = 0.8F, .interval = 3};
    printNote(std::format("{} is too slow for every frame; inferring on one in {}", stage.model,
                          stage.interval));
  }
  const std::filesystem::path out = std::filesystem::absolute(folder);
  return run({.sources = {{.location = prepared.clip, .id = "bikes.mp4"}},
              .stages = {stage},
              .outputs = {.json = out / "bikes.jsonl",
                          .annotated = out / "bikes.mp4",
                          .show = prepared.canShow}},
             false);
}

int track(const TrackJob& job) {
  const TrackSummary summary = trackFile(job);
  std::cerr << std::format("{} tracks in {} frames ({:.3f} ms a frame)\n", summary.tracks,
                           summary.frames,
                           1000 * summary.trackingSeconds /
                               static_cast<double>(std::max<std::uint64_t>(summary.frames, 1)));
  return kSuccess;
}

int doctor() {
  int status = kSuccess;
  for (const Check& check : diagnose()) {
    const char* mark = "ok";
    if (check.status == Check::Status::Limited) mark = "limited";
    if (check.status == Check::Status::Broken) {
      mark = "BROKEN";
      status = kFailure;
    }
    std::cout << std::format("{:<8} {:<15} {}\n", mark, check.subject, printable(check.detail));
  }
  return status;
}

}  // namespace vidette::cli

#include "commands.hpp"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <format>
#include <iostream>

#include "console.hpp"
#include "error_stream.hpp"
#include "report.hpp"
#include "stopping.hpp"
#include "vidette/monitor.hpp"
#include "vidette/rtsp_server.hpp"

namespace vidette::cli {
namespace {

void reload(Pipeline& pipeline, const std::string& jobFile) {
  try {
    const std::vector<std::string> changes = pipeline.reload(loadJob(jobFile));
    for (const std::string& change : changes) printNote(change);
    printNote("reloaded " + jobFile + (changes.empty() ? ", in which nothing has changed" : ""));
  } catch (const std::exception& error) {
    printMessage("error",
                 "reload failed, so the previous job keeps running: " + std::string(error.what()));
  }
}

}  // namespace

int run(const Job& job, const RunOptions& options) {
  // Tables write to the descriptor itself. What a module prints must not land among their rows.
  stdout = stderr;
  std::cout.rdbuf(std::cerr.rdbuf());
  Pipeline pipeline(job);
  pipeline.onNotice(printNotice);
  if (options.check) {
    pipeline.check();
    printNote("the job is valid");
    return kSuccess;
  }
  Findings findings;
  pipeline.onResult([&](const Result& result) { findings.add(result.scene); });
  bool cancelled = false;  // Files that had no time to begin are no failure.
  const bool reloads = !options.jobFile.empty() && pipeline.progress().live;
  const Summary summary = [&] {
    const StopRequest request(
        options.seconds,
        [&] {
          cancelled = StopRequest::signalled() && !pipeline.progress().live;
          pipeline.stop();
        },
        reloads ? std::function<void()>([&] { reload(pipeline, options.jobFile); }) : nullptr);
    const ProgressBar bar(pipeline);
    return pipeline.run();
  }();
  if (flushLog() && !isQuiet()) printSummary(summary, findings, job);
  if (options.profile) printProfile(summary);
  const bool unheard =
      !summary.stopped && std::ranges::any_of(summary.brokers, [](const PublishStatus& broker) {
        return broker.delivered == 0 && broker.dropped > 0;
      });
  const bool empty = !cancelled && summary.inputs > 0 && summary.frames + summary.windows == 0;
  if (empty && summary.failedInputs == 0) printMessage("error", "no source gave a frame");
  return summary.failedInputs > 0 || unheard || empty ? kFailure : kSuccess;
}

int drawPreview(const PreviewJob& job) {
  preview(job, printNote);
  if (flushLog() && !isQuiet()) std::cerr << "Wrote " << printable(job.picture) << "\n";
  return kSuccess;
}

int serveFiles(const ServeJob& job) {
  RtspServer server(job.address, printNote);
  int status = kSuccess;
  bool any = false;
  for (const std::string& file : job.files) {
    try {
      std::cout << server.serveFile(file) << '\n' << std::flush;
      any = true;
    } catch (const Error& error) {
      printMessage("error", error.what());
      status = kFailure;
    }
  }
  const StopRequest request(job.seconds);
  while (any && request.sleep(3600)) {
  }
  return status;
}

int monitor(const MonitorJob& job) {
  ResourceMonitor machine;
  if (!job.metrics.empty()) printNote("metrics are at " + machine.serve(job.metrics));
  const StopRequest request(job.seconds);
  while (std::cout && request.sleep(job.everySeconds))
    std::cout << toJson(machine.read()) << '\n' << std::flush;
  return kSuccess;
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
                          .show = prepared.canShow,
                          .counts = out / "counts.csv",
                          .report = out / "report.html"},
              .site = {.lines = {{.name = "middle",
                                  .points = "50%,0,50%,100%",
                                  .directions = {"right", "left"}}}}},
             {});
}

int writeSample(const std::string& file) {
  writeSampleStreet(file);
  if (flushLog() && !isQuiet()) std::cerr << "Wrote " << printable(file) << "\n";
  return kSuccess;
}

int track(const TrackJob& job) {
  const TrackSummary summary = trackFile(job);
  if (isQuiet()) return kSuccess;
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

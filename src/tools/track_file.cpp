#include <cmath>
#include <set>

#include "analytics/mot_detections.hpp"
#include "analytics/track_refiner.hpp"
#include "analytics/tracker.hpp"
#include "core/decoder_spec.hpp"
#include "core/telemetry.hpp"
#include "job/overwrite_guard.hpp"
#include "outputs/output_file.hpp"
#include "outputs/tables.hpp"
#include "util/fail.hpp"
#include "vidette/tools.hpp"

namespace vidette {
namespace {

void check(const TrackJob& job) {
  constexpr double kLeastRate = 0.1;
  constexpr double kMostRate = 1000;
  if (!(job.framesPerSecond >= kLeastRate && job.framesPerSecond <= kMostRate)) {
    fail<UsageError>("the frame rate is ", job.framesPerSecond, "; expected ", kLeastRate, " to ",
                     kMostRate);
  }
  if (!(job.confidence >= 0 && job.confidence <= 1)) {
    fail<UsageError>("the confidence is ", job.confidence, "; expected a number from 0 to 1");
  }
  OverwriteGuard guard;
  guard.addInput(job.detections);
  guard.addOutput(job.mot);
}

Scene sceneAt(std::int64_t frame, const std::vector<Object>& detections, const TrackJob& job) {
  Scene scene{.ptsNs = std::llround(static_cast<double>(frame) * kSecondNs / job.framesPerSecond),
              .size = job.frameSize,
              .inferred = true};
  for (const Object& object : detections) {
    if (object.confidence >= job.confidence) {
      scene.objects.push_back(object);
    } else if (object.confidence >= kCandidateConfidence) {
      scene.candidates.push_back(object);
    }
  }
  return scene;
}

}  // namespace

TrackSummary trackFile(const TrackJob& job) {
  check(job);
  const auto frames = readMotDetections(job.detections);
  OutputFile output(job.mot, OutputFile::Mode::Replace);
  Tracker tracker;
  StepClock clock;
  TrackRefiner refiner;
  std::set<std::uint64_t> ids;
  const auto write = [&](const Scene& scene, std::int64_t frame) {
    for (const Object& object : scene.objects) {
      if (object.trackingId) ids.insert(*object.trackingId);
    }
    output.write(motRows(scene, frame, true));
  };
  const auto track = [&](std::int64_t frame, const std::vector<Object>& detections) {
    Scene scene = sceneAt(frame, detections, job);
    {
      const StepClock::Scope timed(clock);
      tracker.update(scene, true);
    }
    job.refine ? refiner.add(scene, frame) : write(scene, frame);
  };

  std::int64_t next = frames.empty() ? 0 : frames.begin()->first;
  for (const auto& [frame, detections] : frames) {
    // A frame without a line had no detections. Once every track has ended, the rest can be
    // skipped.
    for (; next < frame && tracker.hasTracks(); ++next) track(next, {});
    track(frame, detections);
    next = frame + 1;
  }
  refiner.finish(write);
  TrackSummary summary{.tracks = ids.size()};
  summary.frames = frames.empty() ? 0 : next - frames.begin()->first;
  summary.trackingSeconds = clock.read().wallSeconds;
  return summary;
}

}  // namespace vidette

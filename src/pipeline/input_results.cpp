#include "pipeline/input_results.hpp"

#include "core/record_precision.hpp"

namespace vidette {

InputResults::InputResults(const Input& input, const JobServices& job,
                           std::shared_ptr<const OutputLease> lease, KnownClasses classes,
                           std::unique_ptr<ClipCutter> clips)
    : input_(input),
      job_(job),
      clips_(std::move(clips)),
      sinks_(input, std::move(lease), job.host, std::move(classes), clips_.get()) {}

void InputResults::take(Scene scene, const FrameTrace& trace, const MapFrame& frame) {
  JobStatistics& statistics = job_.statistics;
  roundAsRecorded(scene);
  if (std::ranges::count(scene.events, "offline", &Event::type) > 0) {
    statistics.addOutage(input_.id);
    sinks_.gap(scene);
    return job_.callbacks.deliver({scene});
  }
  {
    const StepClock::Scope timed(statistics.writing);
    sinks_.write({scene, frame, trace});
  }
  Result result{scene};
  if (scene.durationNs) {
    statistics.addWindow(scene);
    ++windows_;
    if (frames_ == 0) positionNs_ = scene.ptsNs.value_or(0) + *scene.durationNs;
  } else {
    newestTrack_ = statistics.addFrame(scene, newestTrack_);
    positionNs_ = scene.ptsNs.value_or(0);
    ++frames_;
    if (frame) result.crop = [&](const Box& box) { return sinks_.crop(box, frame); };
  }
  job_.callbacks.deliver(result);
  if (input_.settings->outputs.publish.empty()) trace.pass(StreamTelemetry::Point::Delivery);
}

void InputResults::close(const std::string& cutShort) {
  sinks_.close(cutShort);
  if (sinks_.hidNothing()) job_.statistics.addNothingHidden(input_.id);
}

}  // namespace vidette

#include "pipeline/job_monitor.hpp"

#include "core/timeline.hpp"
#include "util/wall_time.hpp"

namespace vidette {

JobMonitor::JobMonitor(const Job& job, std::function<JobReadings()> read, const OutputHost& host)
    : read_(std::move(read)) {
  if (!job.metrics.empty())
    host.tell({Notice::Kind::Note, "metrics are at " + metrics_.emplace(job.metrics, read_).url()});
  if (!job.telemetry.empty()) telemetry_.emplace(job.telemetry, "", false, host).write("");
}

JobMonitor::~JobMonitor() {
  if (telemetry_) telemetry_->drain();
}

void JobMonitor::tick() {
  if (!telemetry_ || steadyNowNs() < dueNs_) return;
  dueNs_ = (steadyNowNs() / kSecondNs + 1) * kSecondNs;
  std::string lines;
  for (const StreamTelemetry::Reading& source : read_().sources) lines += source.json() + "\n";
  telemetry_->post(std::move(lines));
}

}  // namespace vidette

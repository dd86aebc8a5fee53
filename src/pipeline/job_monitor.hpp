#pragma once

#include "monitor/metrics.hpp"
#include "outputs/table_file.hpp"

namespace vidette {

/// Serves a running job's metrics, and writes its telemetry, where the job asks for those.
class JobMonitor {
 public:
  JobMonitor(const Job& job, std::function<JobReadings()> read, const OutputHost& host);
  ~JobMonitor();
  JobMonitor(const JobMonitor&) = delete;
  JobMonitor& operator=(const JobMonitor&) = delete;

  /// Call it a few times a second.
  void tick();

 private:
  std::function<JobReadings()> read_;
  std::optional<MetricsServer> metrics_;
  std::optional<TableFile> telemetry_;
  std::int64_t dueNs_ = 0;
};

}  // namespace vidette

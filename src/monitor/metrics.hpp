#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/stream_telemetry.hpp"
#include "vidette/publisher.hpp"

namespace vidette {

/// What a running job has to report.
struct JobReadings {
  std::uint64_t frames = 0;
  std::vector<StreamTelemetry::Reading> sources{};
  std::vector<PublishStatus> brokers{};
};

/// Serves the machine's resources, and a job's readings, at /metrics, and its health at /healthz.
class MetricsServer {
 public:
  /// `address` is "[HOST:]PORT". `readJob` may be null, and is called on the server's threads.
  MetricsServer(const std::string& address, std::function<JobReadings()> readJob);
  ~MetricsServer();
  MetricsServer(const MetricsServer&) = delete;
  MetricsServer& operator=(const MetricsServer&) = delete;

  const std::string& url() const { return url_; }

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
  std::string url_;
};

}  // namespace vidette

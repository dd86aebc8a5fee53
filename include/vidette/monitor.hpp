#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vidette/export.h"

// These structs gain members over time, at their ends: initialise them by name, not by position.
// A value that is unavailable is nullopt. Rates are measured since the previous reading.

namespace vidette {

struct GpuReading {
  std::string name{};  ///< Such as "card0" or "nvidia0".
  std::string driver{};
  std::optional<double> busyPercent{};
  std::optional<double> memoryUsedBytes{};
  std::optional<double> memoryTotalBytes{};
  std::optional<double> powerWatts{};
  std::optional<double> celsius{};
  /// How busy each DRM engine is with the processes that this user can see.
  std::map<std::string, double> enginePercent{};
};

struct ResourceReading {
  std::optional<double> cpuPercent{};  ///< Of the whole machine.
  std::optional<double> memoryTotalBytes{};
  std::optional<double> memoryAvailableBytes{};
  std::optional<double> powerWatts{};         ///< Of the processor's packages.
  std::optional<double> celsius{};            ///< Of the hottest thermal zone.
  std::optional<double> processCpuPercent{};  ///< 100 is one full core.
  std::optional<double> processMemoryBytes{};
  std::optional<double> processThreads{};
  std::optional<double> processDescriptors{};
  std::vector<GpuReading> gpus{};
};

/// One line of JSON, without a line end.
VIDETTE_API std::string toJson(const ResourceReading& reading);

/// Reads what the machine and this process use. It needs no model and no GStreamer.
class VIDETTE_API ResourceMonitor {
 public:
  /// Rates start from now.
  ResourceMonitor();
  ~ResourceMonitor();
  ResourceMonitor(const ResourceMonitor&) = delete;
  ResourceMonitor& operator=(const ResourceMonitor&) = delete;

  ResourceReading read();

  /// Serves readings to Prometheus at "[HOST:]PORT" from now on. Returns the URL.
  std::string serve(const std::string& address);

 private:
  struct Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace vidette

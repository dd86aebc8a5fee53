#pragma once

#include <array>

#include "monitor/system_files.hpp"
#include "vidette/monitor.hpp"

namespace vidette {

/// Takes readings from the /proc and /sys below a root.
class ResourceProbe {
 public:
  explicit ResourceProbe(std::filesystem::path root = "/") : root_(std::move(root)) {}

  /// The first reading has no rates.
  ResourceReading read(std::int64_t nowNs);

 private:
  std::optional<double> cpuPercent();
  std::optional<double> processCpuPercent(double seconds);
  std::optional<double> powerWatts(double seconds);

  std::filesystem::path root_;
  Rises rises_;
  std::int64_t lastNs_ = 0;
};

/// A reading's name in JSON, and after "vidette_" in metrics.
template <typename Holder>
struct Quantity {
  const char* name;
  std::optional<double> Holder::* member;
};

inline constexpr std::array<Quantity<ResourceReading>, 9> kMachineQuantities{{
    {"cpu_percent", &ResourceReading::cpuPercent},
    {"memory_total_bytes", &ResourceReading::memoryTotalBytes},
    {"memory_available_bytes", &ResourceReading::memoryAvailableBytes},
    {"power_watts", &ResourceReading::powerWatts},
    {"temperature_celsius", &ResourceReading::celsius},
    {"process_cpu_percent", &ResourceReading::processCpuPercent},
    {"process_memory_bytes", &ResourceReading::processMemoryBytes},
    {"process_threads", &ResourceReading::processThreads},
    {"process_descriptors", &ResourceReading::processDescriptors},
}};

inline constexpr std::array<Quantity<GpuReading>, 5> kGpuQuantities{{
    {"busy_percent", &GpuReading::busyPercent},
    {"memory_used_bytes", &GpuReading::memoryUsedBytes},
    {"memory_total_bytes", &GpuReading::memoryTotalBytes},
    {"power_watts", &GpuReading::powerWatts},
    {"temperature_celsius", &GpuReading::celsius},
}};

}  // namespace vidette

#include "monitor/resources.hpp"

#include <unistd.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "monitor/gpus.hpp"
#include "monitor/metrics.hpp"
#include "util/wall_time.hpp"

namespace vidette {
namespace {

template <typename Holder, std::size_t Count>
void addQuantities(nlohmann::ordered_json& json, const Holder& holder,
                   const std::array<Quantity<Holder>, Count>& quantities) {
  for (const auto& [name, member] : quantities) {
    const std::optional<double> value = holder.*member;
    if (!value) continue;
    if (std::string_view(name).ends_with("bytes") || *value == std::round(*value)) {
      json[name] = std::llround(*value);
    } else {
      json[name] = std::round(10 * *value) / 10;
    }
  }
}

}  // namespace

ResourceReading ResourceProbe::read(std::int64_t nowNs) {
  constexpr double kKibibyte = 1024;
  const double seconds = static_cast<double>(nowNs - std::exchange(lastNs_, nowNs)) / 1e9;
  auto memory = fieldsIn(root_ / "proc/meminfo");
  auto process = fieldsIn(root_ / "proc/self/status");
  ResourceReading reading{.cpuPercent = cpuPercent(),
                          .memoryTotalBytes = leadingNumber(memory["MemTotal"], kKibibyte),
                          .memoryAvailableBytes = leadingNumber(memory["MemAvailable"], kKibibyte),
                          .powerWatts = powerWatts(seconds),
                          .processCpuPercent = processCpuPercent(seconds),
                          .processMemoryBytes = leadingNumber(process["VmRSS"], kKibibyte),
                          .processThreads = leadingNumber(process["Threads"]),
                          .gpus = readDrmCards(root_, rises_, seconds)};
  for (const auto& zone : entriesIn(root_ / "sys/class/thermal", "thermal_zone"))
    reading.celsius = std::max(reading.celsius, numberIn(zone / "temp", 1e-3));
  if (const std::size_t open = entriesIn(root_ / "proc/self/fd").size(); open > 0)
    reading.processDescriptors = static_cast<double>(open - 1);  // One is for the listing.
  if (root_ == "/") std::ranges::move(readNvidiaCards(), std::back_inserter(reading.gpus));
  rises_.endRound();
  return reading;
}

std::optional<double> ResourceProbe::cpuPercent() {
  std::istringstream line(firstLineOf(root_ / "proc/stat"));
  std::string name;
  line >> name;
  // User, nice, system, idle, waiting, two kinds of interrupt, stolen. Guests are within user.
  std::array<double, 8> ticks{};
  for (double& one : ticks) line >> one;
  if (name != "cpu") return std::nullopt;
  const double idle = ticks[3] + ticks[4];
  const auto busy =
      rises_.of("busy", ticks[0] + ticks[1] + ticks[2] + ticks[5] + ticks[6] + ticks[7]);
  const auto rested = rises_.of("idle", idle);
  if (!busy || !rested || *busy + *rested == 0) return std::nullopt;
  return 100 * *busy / (*busy + *rested);
}

std::optional<double> ResourceProbe::processCpuPercent(double seconds) {
  const std::string line = firstLineOf(root_ / "proc/self/stat");
  // The program's name comes first, and may hold anything.
  const auto fields = split(std::string_view(line).substr(line.rfind(')') + 1), ' ');
  constexpr std::size_t kUserTime = 12;
  if (fields.size() <= kUserTime + 1) return std::nullopt;
  const auto ticks = rises_.of("process", parseNumber(fields[kUserTime]).value_or(0) +
                                              parseNumber(fields[kUserTime + 1]).value_or(0));
  if (!ticks || seconds <= 0) return std::nullopt;
  return 100 * *ticks / static_cast<double>(sysconf(_SC_CLK_TCK)) / seconds;
}

std::optional<double> ResourceProbe::powerWatts(double seconds) {
  double joules = 0;
  bool any = false;
  bool all = seconds > 0;
  for (const auto& domain : entriesIn(root_ / "sys/class/powercap", "intel-rapl:")) {
    if (!firstLineOf(domain / "name").starts_with("package")) continue;
    const auto used = rises_.of(domain, numberIn(domain / "energy_uj", 1e-6));
    joules += used.value_or(0);
    any = true;
    all = all && used;
  }
  return any && all ? std::optional(joules / seconds) : std::nullopt;
}

std::string toJson(const ResourceReading& reading) {
  nlohmann::ordered_json json{{"schema", 1}, {"utc", WallTime::utc(utcNowNs()).after(0)}};
  addQuantities(json, reading, kMachineQuantities);
  for (const GpuReading& gpu : reading.gpus) {
    nlohmann::ordered_json own{{"name", gpu.name}, {"driver", gpu.driver}};
    addQuantities(own, gpu, kGpuQuantities);
    for (const auto& [engine, percent] : gpu.enginePercent)
      own["engine_percent"][engine] = std::round(10 * percent) / 10;
    json["gpus"].push_back(std::move(own));
  }
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

struct ResourceMonitor::Impl {
  ResourceProbe probe;
  std::unique_ptr<MetricsServer> server;
};

ResourceMonitor::ResourceMonitor() : impl_(std::make_unique<Impl>()) {
  read();
}

ResourceMonitor::~ResourceMonitor() = default;

ResourceReading ResourceMonitor::read() {
  return impl_->probe.read(steadyNowNs());
}

std::string ResourceMonitor::serve(const std::string& address) {
  impl_->server = std::make_unique<MetricsServer>(address, nullptr);
  return impl_->server->url();
}

}  // namespace vidette

#include "monitor/gpus.hpp"

#include <dlfcn.h>

#include <array>
#include <set>

#include "util/fail.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

std::string targetName(const fs::path& link) {
  std::error_code absent;
  return fs::read_symlink(link, absent).filename();
}

GpuReading readCard(const fs::path& card) {
  const fs::path device = card / "device";
  GpuReading gpu{.name = card.filename(),
                 .driver = targetName(device / "driver"),
                 .busyPercent = numberIn(device / "gpu_busy_percent"),
                 .memoryUsedBytes = numberIn(device / "mem_info_vram_used"),
                 .memoryTotalBytes = numberIn(device / "mem_info_vram_total")};
  for (const fs::path& sensors : entriesIn(device / "hwmon")) {
    for (const char* name : {"power1_average", "power1_input"}) {
      if (!gpu.powerWatts) gpu.powerWatts = numberIn(sensors / name, 1e-6);
    }
    if (!gpu.celsius) gpu.celsius = numberIn(sensors / "temp1_input", 1e-3);
  }
  return gpu;
}

/// What each open handle of a GPU has used. Processes can share one.
std::vector<std::map<std::string, std::string>> drmClients(const fs::path& root) {
  std::vector<std::map<std::string, std::string>> clients;
  std::set<std::string> seen;
  for (const fs::path& process : entriesIn(root / "proc")) {
    if (!parseNumber(process.filename().string())) continue;
    for (const fs::path& descriptor : entriesIn(process / "fd")) {
      std::error_code gone;
      if (!fs::read_symlink(descriptor, gone).string().starts_with("/dev/dri/")) continue;
      auto fields = fieldsIn(process / "fdinfo" / descriptor.filename());
      if (seen.insert(fields["drm-pdev"] + " " + fields["drm-client-id"]).second)
        clients.push_back(std::move(fields));
    }
  }
  return clients;
}

void addEngines(std::map<std::string, std::string> client, Rises& rises, double seconds,
                GpuReading& gpu) {
  const std::string owner = concat(gpu.name, " ", client["drm-client-id"], " ");
  const auto riseOf = [&](const std::string& key) {
    return client.contains(key) ? rises.of(owner + key, leadingNumber(client.at(key)))
                                : std::nullopt;
  };
  for (const auto& [key, value] : client) {
    const bool timed = key.starts_with("drm-engine-") && !key.starts_with("drm-engine-capacity-");
    if (!timed && !key.starts_with("drm-cycles-")) continue;
    const std::string engine = key.substr(std::string_view("drm-engine-").size());
    // Intel's newer driver counts cycles, not nanoseconds.
    const std::optional<double> whole =
        timed ? seconds * 1e9 : riseOf("drm-total-cycles-" + engine);
    const std::optional<double> busy = riseOf(key);
    if (!busy || !whole || *whole <= 0) continue;
    const auto units = client.find("drm-engine-capacity-" + engine);
    const double capacity = units != client.end() ? leadingNumber(units->second).value_or(1) : 1;
    double& percent = gpu.enginePercent[engine];
    percent = std::min(percent + 100 * *busy / *whole / std::max(capacity, 1.0), 100.0);
  }
}

/// Calls a function of NVIDIA's management library. True if it succeeds.
template <typename... Arguments>
bool callNvml(const char* name, Arguments... arguments) {
  static void* const kLibrary = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  void* function = kLibrary != nullptr ? dlsym(kLibrary, name) : nullptr;
  return function != nullptr &&
         reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

}  // namespace

std::vector<GpuReading> readDrmCards(const fs::path& root, Rises& rises, double seconds) {
  std::vector<GpuReading> gpus;
  std::vector<std::string> buses;
  for (const fs::path& card : entriesIn(root / "sys/class/drm", "card")) {
    const bool isConnector = card.filename().string().find('-') != std::string::npos;
    if (isConnector || targetName(card / "device/driver") == "nvidia") continue;
    gpus.push_back(readCard(card));
    buses.push_back(targetName(card / "device"));
  }
  if (gpus.empty()) return gpus;
  for (auto& client : drmClients(root)) {
    for (std::size_t i = 0; i < gpus.size(); ++i) {
      // A GPU that is not on PCI has only its driver to go by.
      if (client["drm-pdev"].empty() ? client["drm-driver"] == gpus[i].driver
                                     : client["drm-pdev"] == buses[i])
        addEngines(client, rises, seconds, gpus[i]);
    }
  }
  return gpus;
}

std::vector<GpuReading> readNvidiaCards() {
  static const bool kReady = callNvml("nvmlInit_v2");
  std::vector<GpuReading> gpus;
  unsigned count = 0;
  if (!kReady || !callNvml("nvmlDeviceGetCount_v2", &count)) return gpus;
  for (unsigned index = 0; index < count; ++index) {
    void* device = nullptr;
    if (!callNvml("nvmlDeviceGetHandleByIndex_v2", index, &device)) continue;
    GpuReading& gpu = gpus.emplace_back(concat("nvidia", index), "nvidia");
    std::array<unsigned, 2> busy{};             // The cores, then the memory.
    std::array<unsigned long long, 3> bytes{};  // Total, free and used.
    unsigned value = 0;
    if (callNvml("nvmlDeviceGetUtilizationRates", device, busy.data())) gpu.busyPercent = busy[0];
    if (callNvml("nvmlDeviceGetMemoryInfo", device, bytes.data())) {
      gpu.memoryTotalBytes = static_cast<double>(bytes[0]);
      gpu.memoryUsedBytes = static_cast<double>(bytes[2]);
    }
    if (callNvml("nvmlDeviceGetPowerUsage", device, &value)) gpu.powerWatts = value / 1000.0;
    if (callNvml("nvmlDeviceGetTemperature", device, 0, &value)) gpu.celsius = value;
  }
  return gpus;
}

}  // namespace vidette

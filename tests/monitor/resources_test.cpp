#include "monitor/resources.hpp"

#include "support/basics.hpp"
#include "util/fail.hpp"
#include "util/partial_file.hpp"

namespace vidette::test {
namespace {

namespace fs = std::filesystem;

TEST(ResourceProbe, WhatCannotBeReadIsAbsent) {
  const TempFolder folder;
  ResourceProbe probe(folder / "");
  probe.read(1);
  const std::string json = toJson(probe.read(2));
  EXPECT_TRUE(json.ends_with("Z\"}")) << json;
}

TEST(ResourceProbe, ReadsTheKernelsFiles) {
  const TempFolder folder;
  const auto write = [&](const std::string& name, const auto&... parts) {
    writeWholeFile(folder / name, concat(parts..., "\n"));
  };
  const auto symlink = [&](const std::string& name, const std::string& target) {
    fs::create_directories(fs::path(folder / name).parent_path());
    fs::create_symlink(target, folder / name);
  };
  write("proc/meminfo", "MemTotal:  2048 kB\nMemAvailable:   1024 kB");
  write("sys/class/thermal/thermal_zone0/temp", 41000);
  write("sys/class/thermal/thermal_zone1/temp", 55500);
  write("sys/class/powercap/intel-rapl:0/name", "package-0");
  write("sys/class/powercap/intel-rapl:0:0/name", "core");
  write("sys/0000:c1:00.0/gpu_busy_percent", 0);
  write("sys/0000:c1:00.0/hwmon/hwmon3/power1_input", 12500000);
  write("sys/class/drm/card1-DP-1/status", "connected");
  symlink("sys/class/drm/card1/device", "../../../0000:c1:00.0");
  symlink("sys/0000:c1:00.0/driver", "../amdgpu");
  for (const char* name : {"proc/7/fd/3", "proc/8/fd/3", "proc/8/fd/4"})
    symlink(name, "/dev/dri/renderD128");
  const auto moment = [&](std::int64_t step) {
    write("proc/stat", "cpu  ", 100 + 20 * step, " 0 ", 10 * step, " ", 60 * step, " ", 10 * step,
          " 0 0 0 0 0");
    write("proc/self/stat", "5 (a) b) S 1 1 1 0 -1 0 0 0 0 0 ", 200 * step, " ", 100 * step,
          " 0 0");
    write("sys/class/powercap/intel-rapl:0/energy_uj", 30'000'000 * step);
    for (const auto& [name, client] :
         {std::pair("7/fdinfo/3", 1), {"8/fdinfo/3", 1}, {"8/fdinfo/4", 2}})
      write(concat("proc/", name), "drm-pdev:\t0000:c1:00.0\ndrm-client-id:\t", client,
            "\ndrm-engine-gfx:\t", 400'000'000 * step, " ns\ndrm-engine-dec:\t", 400'000'000 * step,
            " ns\ndrm-engine-capacity-dec:\t2");
  };
  ResourceProbe probe(folder / "");
  moment(0);
  EXPECT_FALSE(probe.read(1'000'000'000).cpuPercent);
  moment(1);
  EXPECT_THAT(
      toJson(probe.read(3'000'000'000)),
      testing::EndsWith(
          R"("cpu_percent":30,"memory_total_bytes":2097152,"memory_available_bytes":1048576,)"
          R"("power_watts":15,"temperature_celsius":55.5,"process_cpu_percent":150,)"
          R"("gpus":[{"name":"card1","driver":"amdgpu","busy_percent":0,"power_watts":12.5,)"
          R"("engine_percent":{"dec":20.0,"gfx":40.0}}]})"));
}

}  // namespace
}  // namespace vidette::test

import json
import os
from pathlib import Path

import pytest
from support.cli import VIDETTE, command, vidette
from support.processes import Process, free_port, scrape

FAKE_NVML = """
extern "C" {
int nvmlInit_v2() { return 0; }
int nvmlDeviceGetCount_v2(unsigned* count) { *count = 1; return 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned, void**) { return 0; }
int nvmlDeviceGetUtilizationRates(void*, unsigned* rates) { rates[0] = 37; return 0; }
int nvmlDeviceGetMemoryInfo(void*, unsigned long long* b) { b[0] = 800; b[2] = 300; return 0; }
int nvmlDeviceGetPowerUsage(void*, unsigned*) { return 3; }
}
"""


def test_readings_are_printed_and_served_without_a_model():
    port = free_port()
    monitor = Process(VIDETTE, "monitor", "--every", "200ms", "--metrics", port, port=port).start()
    monitor.until(lambda: len(monitor.lines()) >= 2)
    metrics = scrape(port)
    assert monitor.stop() == 0
    reading = json.loads(monitor.lines()[1])
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    assert reading["memory_total_bytes"] == metrics["memory_total_bytes"]
    assert reading["memory_total_bytes"] == pytest.approx(total, rel=0.01)
    assert 0 <= reading["cpu_percent"] <= 100
    assert 1e6 < reading["process_memory_bytes"] < 3e8
    if not Path("/sys/class/powercap/intel-rapl:0").exists():
        assert "power_watts" not in reading
        assert "power_watts" not in metrics


def test_a_reading_that_the_nvidia_library_refuses_is_absent():
    Path("nvml.cpp").write_text(FAKE_NVML)
    command("g++", "-shared", "-fPIC", "nvml.cpp", "-o", "libnvidia-ml.so.1")
    environment = {**os.environ, "LD_LIBRARY_PATH": os.getcwd()}
    done = vidette("monitor", "--every", "100ms", "--duration", "1s", env=environment)
    assert json.loads(done.stdout.split("\n")[0])["gpus"][-1] == {
        "name": "nvidia0",
        "driver": "nvidia",
        "busy_percent": 37,
        "memory_used_bytes": 300,
        "memory_total_bytes": 800,
    }

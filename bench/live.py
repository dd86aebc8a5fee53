"""Delay for one live stream, and cost for many."""

import contextlib
import json
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from measuring import CORES, Figures, backend_for, measure, script

WINDOW_SECONDS = 10


@contextlib.contextmanager
def cameras(*clips: Path) -> Iterator[list[str]]:
    command = ["vidette", "serve-files", *map(str, clips), "--serve", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield [server.stdout.readline().strip() for _ in clips]
        finally:
            server.terminate()


def latency(clip: Path, model: Path, graph: Path) -> Figures:
    with cameras(clip) as (url,):
        outputs = ("--json", clip.with_suffix(".jsonl"), "--telemetry", "-", "--profile")
        done = measure(
            "vidette", "run", url, "--model", model, *outputs, "--duration", WINDOW_SECONDS + 5
        )
    reading = json.loads(done.output.splitlines()[-1])
    ours = reading["continuous"]["latency"]["decode_delivery"]
    backend = "openvino" if "(openvino" in done.messages else "onnxruntime"
    runs = (
        script("runtime.py", graph, backend, 416, 256, 1, threads, 150, 30)
        for threads in {1, CORES}
    )
    median, worst = min(tuple(map(float, run.output.split()[1:])) for run in runs)
    return {
        "decoded frame to record, median ms": ours["p50_ms"],
        "decoded frame to record, P99 ms": ours["p99_ms"],
        "frames that were not inferred": reading["counters"]["inference_skipped"],
        "the model alone at 30 fps, median ms": median,
        "the model alone at 30 fps, P99 ms": worst,
        "our P99 over the model's median": ours["p99_ms"] / median,
        "our P99 over the model's P99": ours["p99_ms"] / worst,
    }


def streams(clip: Path, model: Path) -> Figures:
    """Each camera is inferred on so seldom that 32 do not overload the machine."""
    backend_for(model)
    figures = {}
    with cameras(clip) as (url,):
        memory = {}
        for count in (1, 8, 32):
            outputs = ("--interval", 15, "--json", "-", "--workers", CORES)
            done = measure(
                "vidette", "run", *[url] * count, "--model", model, *outputs, "--duration", 15
            )
            idle = measure("vidette", "run", url, "--model", model, *outputs, "--duration", "10ms")
            frames = len(done.output.splitlines())
            figures[f"{count} cameras, CPU ms a frame"] = (
                1000 * (done.cpu_seconds - idle.cpu_seconds) / frames
            )
            memory[count] = figures[f"{count} cameras, peak MB"] = done.peak_megabytes
    figures["MB for each added camera"] = statistics.linear_regression(
        list(memory), list(memory.values())
    ).slope
    return figures


def sizing(small: Path, large: Path, model: Path) -> Figures:
    """A cluster's worker, with cameras that it keeps up with, at 5 inferences a second each."""
    figures = {}
    with cameras(small, large) as urls:
        for name, url, count, rate in (("360p15", urls[0], 8, 15), ("1080p30", urls[1], 2, 30)):
            one_core = ("--workers", 1, "--threads", 1)
            options = ("--model", model, "--interval", rate // 5, *one_core, "--json", "-")
            idle = measure("vidette", "run", url, *options, "--duration", "10ms")
            done = measure("vidette", "run", *[url] * count, *options, "--duration", 15)
            seconds = len(done.output.splitlines()) / rate
            figures[f"{name}, cores for a camera"] = (done.cpu_seconds - idle.cpu_seconds) / seconds
            figures[f"{name}, MB for a worker with {count}"] = done.peak_megabytes
            figures[f"{name}, kB of records a second"] = len(done.output) / seconds / 1000
    return figures

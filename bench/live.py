"""Delay for one live stream, and cost for many."""

import contextlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from measuring import CORES, Figures, measure, script

SETTLING_SECONDS, WINDOW_SECONDS = 5, 10


@contextlib.contextmanager
def cameras(*clips: Path) -> Iterator[list[str]]:
    command = ["vidette", "serve-files", *map(str, clips), "--serve", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield [server.stdout.readline().strip() for _ in clips]
        finally:
            server.terminate()


def cpu_share(program: object, *job: object) -> float:
    """The cores that a live job takes, once it has settled."""

    def spent() -> float:
        fields = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")")[-1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    command = [str(word) for word in (program, "run", *job)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        time.sleep(SETTLING_SECONDS)
        start = spent()
        time.sleep(WINDOW_SECONDS)
        seconds = spent() - start
        if process.poll() is not None:
            sys.exit(f"{program} has ended early")
        process.terminate()
    return seconds / WINDOW_SECONDS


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


def streams(clip: Path, model: Path, earlier: Path | None) -> Figures:
    """Cameras of 15 frames a second, each inferred on once a second."""
    count, rate = 32, 15
    figures = {}
    with cameras(clip) as (url,):
        options = ("--model", model, "--interval", rate, "--json", "-", "--workers", CORES)
        for name, program in (("", "vidette"), (", the earlier build", earlier)):
            if program:
                share = cpu_share(program, *[url] * count, *options)
                figures[f"{count} cameras{name}, CPU ms a frame"] = 1000 * share / count / rate
        one, all_of_them = (
            measure("vidette", "run", *[url] * n, *options, "--duration", 4).peak_megabytes
            for n in (1, count)
        )
    alone = measure("vidette", "run", clip, clip, clip, *options)
    figures["the same as files, CPU ms a frame"] = (
        1000 * alone.cpu_seconds / len(alone.output.splitlines())
    )
    figures[f"{count} cameras, peak MB"] = all_of_them
    figures["MB for each added camera"] = (all_of_them - one) / (count - 1)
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

"""Timing whole processes, in interleaved rounds."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
CORES = len(os.sched_getaffinity(0))
BF16 = ("--precision", "bf16")

Figures = dict[str, float]


@dataclass
class Usage:
    output: str
    messages: str
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def measure(*command: object) -> Usage:
    """Runs a whole process, start-up included."""
    arguments = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        with subprocess.Popen(arguments, stdout=output, stderr=errors) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status != 0:
            sys.exit(f"{' '.join(arguments)} failed:\n{errors.read()}")
        return Usage(
            output.read(),
            errors.read(),
            seconds,
            usage.ru_utime + usage.ru_stime,
            usage.ru_maxrss / 976.6,
        )


def has_bf16() -> bool:
    return "bf16" in Path("/proc/cpuinfo").read_text()


def ffmpeg(*arguments: object) -> Usage:
    return measure("ffmpeg", "-nostdin", "-v", "error", "-y", *arguments)


def report(rounds: int, one_round: Callable[[], Figures]) -> None:
    """Ratios are taken within a round, so that a slow spell of the machine hits both sides."""
    results = [one_round() for _ in range(rounds)]
    for name in results[0]:
        values = [result[name] for result in results]
        spread = f"({min(values):.2f} to {max(values):.2f})"
        print(f"{name:<58} {statistics.median(values):8.2f}   {spread}", flush=True)


def script(name: str, *arguments: object) -> Usage:
    return measure(sys.executable, BENCH / name, *arguments)


def any_shape_copy(model: Path, folder: Path) -> Path:
    """The graph that Vidette runs, so that peers and the limit can have it too."""
    copy = folder / f"any_{model.name}"
    script("../share/export/any_shape.py", model, copy)
    return copy


def backend_for(model: Path) -> str:
    """Also runs the model's trial, so that no timed run has to."""
    facts = dict(
        line.split()[:2] for line in measure("vidette", "inspect", model).output.splitlines()
    )
    return facts["backend"]

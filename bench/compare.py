"""Measures Vidette beside its peers and its limit. docs/performance.md has the method."""

import argparse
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

Figures = dict[str, float]


@dataclass
class Usage:
    output: str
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
            output.read(), seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 976.6
        )


def ffmpeg(*arguments: object) -> Usage:
    return measure("ffmpeg", "-nostdin", "-v", "error", "-y", *arguments)


def report(rounds: int, one_round: Callable[[], Figures]) -> None:
    """Ratios are taken within a round, so that a slow spell of the machine hits both sides."""
    results = [one_round() for _ in range(rounds)]
    for name in results[0]:
        values = [result[name] for result in results]
        spread = f"({min(values):.2f} to {max(values):.2f})"
        print(f"{name:<44} {statistics.median(values):8.2f}   {spread}", flush=True)


def preprocessing() -> Figures:
    figures = {}
    for form in ("NV12", "I420"):
        ours = float(measure("bench_preprocess", form).output)
        theirs = float(measure(sys.executable, BENCH / "opencv_preprocess.py", form).output)
        figures[f"{form} to tensor, Vidette, ms"] = ours
        figures[f"{form} to tensor, OpenCV, ms"] = theirs
        figures[f"{form} to tensor, times OpenCV's speed"] = theirs / ours
    return figures


def figures_of(*command: object) -> Figures:
    lines = measure(*command).output.splitlines()
    return {name: float(value) for name, value in (line.split("=") for line in lines)}


def run_vidette(clip: Path, model: Path) -> tuple[Usage, int]:
    records = clip.with_suffix(".jsonl")
    usage = measure(
        "vidette", "run", clip, "--model", model, "--backend", "onnxruntime", "--json", records
    )
    return usage, len(records.read_text().splitlines())


def throughput(clip: Path, model: Path) -> Figures:
    settings = {(1, 1), (CORES, 1), (1, CORES)}
    inference = min(
        float(measure("bench_inference", model, *pair, 150).output) for pair in settings
    )
    ours, frames = run_vidette(clip, model)
    video = min(
        ffmpeg("-threads", count, "-i", clip, "-f", "null", "-").cpu_seconds for count in {1, CORES}
    )
    loop = measure(sys.executable, BENCH / "python_loop.py", clip, model, clip.with_suffix(".txt"))
    limit = CORES / (video / frames + inference / 1000)
    return {
        "Vidette, fps": frames / ours.seconds,
        "Python loop, fps": frames / loop.seconds,
        "times the Python loop": loop.seconds / ours.seconds,
        "decoding alone, CPU ms": 1000 * video / frames,
        "inference alone, CPU ms": inference,
        "limit, fps": limit,
        "share of the limit, %": 100 * frames / ours.seconds / limit,
    }


def split_chain(clip: Path, model: Path) -> Figures:
    def seconds(*middle: str) -> float:
        elements = " ! ".join(["vdtsource location=CLIP", *middle, "vdtpublish", "fakesink"])
        words = elements.split()
        paths = {"location=CLIP": f"location={clip}", "model=MODEL": f"model={model}"}
        return measure("gst-launch-1.0", "-q", *(paths.get(word, word) for word in words)).seconds

    infer = "vdtinfer model=MODEL backend=onnxruntime"
    share = seconds(infer) / seconds("vdtpreprocess", infer, "vdtpostprocess")
    return {"split chain, % of the single element's speed": 100 * share}


def memory(clip: Path, model: Path) -> Figures:
    long = clip.with_name("long.mp4")
    ffmpeg("-stream_loop", 9, "-i", clip, "-c", "copy", long)
    return {
        "peak memory, MB": run_vidette(clip, model)[0].peak_megabytes,
        "peak memory at ten times the length, MB": run_vidette(long, model)[0].peak_megabytes,
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("video", type=Path, help="it is made into 1080p30 H.264 at 4 Mbit/s")
    parser.add_argument("model", type=Path, help="YOLOX at 416x416, as ONNX")
    parser.add_argument("--detections", type=Path, help="a MOTChallenge file to time tracking on")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument(
        "--only", choices=["preprocessing", "decoding", "throughput", "split", "memory"]
    )
    options = parser.parse_args()

    if options.only in (None, "preprocessing"):
        report(options.rounds, preprocessing)
    if options.only in (None, "decoding"):
        report(options.rounds, lambda: figures_of("bench_decode"))
    if options.detections:
        report(options.rounds, lambda: figures_of("bench_track", options.detections))
    if options.only in ("preprocessing", "decoding"):
        return
    with tempfile.TemporaryDirectory() as folder:
        clip = Path(folder, "clip.mp4")
        scale = ("-vf", "scale=1920:1080,setpts=N/30/TB", "-r", 30, "-pix_fmt", "yuv420p")
        ffmpeg("-i", options.video, "-an", *scale, "-c:v", "libx264", "-b:v", "4M", clip)
        if options.only in (None, "throughput"):
            report(options.rounds, lambda: throughput(clip, options.model))
        if options.only in (None, "split"):
            report(options.rounds, lambda: split_chain(clip, options.model))
        if options.only in (None, "memory"):
            report(1, lambda: memory(clip, options.model))


if __name__ == "__main__":
    main()

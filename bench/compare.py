"""Measures Vidette beside its peers and its limit. docs/performance.md has the method."""

import argparse
import shutil
import tempfile
from pathlib import Path

import live
import still
import yolov8
from measuring import (
    BENCH,
    BF16,
    CORES,
    Figures,
    Usage,
    any_shape_copy,
    backend_for,
    ffmpeg,
    has_bf16,
    measure,
    report,
    script,
)


def preprocessing() -> Figures:
    figures = {}
    for form in ("NV12", "I420"):
        ours = float(measure("bench_preprocess", form).output)
        theirs = float(script("opencv_preprocess.py", form).output)
        figures[f"{form} to tensor, Vidette, ms"] = ours
        figures[f"{form} to tensor, OpenCV, ms"] = theirs
        figures[f"{form} to tensor, times OpenCV's speed"] = theirs / ours
    return figures


def figures_of(*command: object) -> Figures:
    lines = measure(*command).output.splitlines()
    return {name: float(value) for name, value in (line.split("=") for line in lines)}


def run_vidette(
    clip: Path, model: Path, *more: object, program: object = "vidette"
) -> tuple[Usage, int]:
    records = clip.with_suffix(".jsonl")
    usage = measure(program, "run", clip, *more, "--model", model, "--json", records)
    return usage, len(records.read_text().splitlines())


def python_package(clip: Path, model: Path) -> Figures:
    """Twice each, in mirrored order, since the difference is smaller than the machine's drift."""
    python = shutil.which("python")  # The environment's own, which has the package.

    def ours() -> float:
        return measure(python, BENCH / "python_package.py", clip, model).seconds

    first, own = run_vidette(clip, model)[0].seconds, ours() + ours()
    ratio = (first + run_vidette(clip, model)[0].seconds) / own
    return {"vidette.run(), % of the command line's speed": 100 * ratio}


def decoding_ms(clip: Path, frames: int) -> float:
    runs = (ffmpeg("-threads", count, "-i", clip, "-f", "null", "-") for count in {1, CORES})
    return 1000 * min(run.cpu_seconds for run in runs) / frames


def against_earlier(clip: Path, short: Path, model: Path, earlier: Path) -> Figures:
    """Twice each, in mirrored order. The short clip lets each fill its cache first."""
    ways: dict[str, tuple[object, tuple[str, ...]]] = {"": (earlier, ()), "fp32": ("vidette", ())}
    if has_bf16():
        ways["bf16"] = ("vidette", BF16)
    seconds = dict.fromkeys(ways, 0.0)
    for program, flags in 2 * [*ways.values()]:
        run_vidette(short, model, *flags, program=program)
    for name, (program, flags) in [*ways.items(), *reversed(ways.items())]:
        seconds[name] += run_vidette(clip, model, *flags, program=program)[0].seconds
    before = seconds.pop("")
    return {f"{name}, times the earlier build": before / own for name, own in seconds.items()}


def throughput(clip: Path, short: Path, model: Path, graph: Path) -> Figures:
    backend = backend_for(model)
    loop = script("python_loop.py", clip, model, clip.with_suffix(".txt"))
    ours, frames = run_vidette(clip, model)
    inference = min(
        float(script("runtime.py", graph, backend, 416, 256, *pair, 150).output.split()[0])
        for pair in {(CORES, 1), (1, CORES)}
    )
    many, total = run_vidette(short, model, *[short] * 7)
    video = decoding_ms(clip, frames)
    shaped = script("python_loop.py", clip, graph, clip.with_suffix(".txt"), 256)
    drawing = float(measure("bench_draw").output)
    rate, limit = frames / ours.seconds, 1000 * CORES / (video + inference)
    return {
        f"Vidette on {backend}, fps": rate,
        "Python loop, fps": frames / loop.seconds,
        "times the Python loop": loop.seconds / ours.seconds,
        "Python loop with our graph and shape, fps": frames / shaped.seconds,
        "times that": shaped.seconds / ours.seconds,
        "decoding alone, CPU ms": video,
        "inference alone, CPU ms": inference,
        "limit, fps": limit,
        "share of the limit, %": 100 * rate / limit,
        "8 files at once, % of one file's rate": 100 * total / many.seconds / rate,
        "drawing 50 boxes, ms": drawing,
        "drawing 50 boxes, % of decoding": 100 * drawing / video,
    }


def split_chain(clip: Path, model: Path) -> Figures:
    def seconds(*middle: str) -> float:
        elements = " ! ".join(["vdtsource location=CLIP", *middle, "vdtpublish", "fakesink"])
        words = elements.split()
        paths = {"location=CLIP": f"location={clip}", "model=MODEL": f"model={model}"}
        return measure("gst-launch-1.0", "-q", *(paths.get(word, word) for word in words)).seconds

    infer = "vdtinfer model=MODEL backend=onnxruntime input-shape=native"
    share = seconds(infer) / seconds("vdtpreprocess", infer, "vdtpostprocess")
    return {"split chain, % of the single element's speed": 100 * share}


def memory(clip: Path, model: Path) -> Figures:
    long = clip.with_name("long.mp4")
    ffmpeg("-stream_loop", 9, "-i", clip, "-c", "copy", long)
    return {
        "peak memory, MB": run_vidette(clip, model)[0].peak_megabytes,
        "peak memory at ten times the length, MB": run_vidette(long, model)[0].peak_megabytes,
    }


def encoded(video: Path, target: Path, size: str, rate: int, *options: object) -> Path:
    scale = ("-vf", f"scale={size},setpts=N/{rate}/TB", "-r", rate, "-pix_fmt", "yuv420p")
    if not target.exists():
        ffmpeg("-i", video, "-an", *scale, "-c:v", "libx264", *options, target)
    return target


def main() -> None:
    parts = ["preprocessing", "decoding", "throughput", "split", "memory", "latency", "streams"]
    parts += ["python", "sizing", "still", "still-cameras"]
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("video", type=Path, help="it is made into 1080p30 H.264 at 4 Mbit/s")
    parser.add_argument("model", type=Path, help="YOLOX at 416x416, as ONNX")
    parser.add_argument("--detections", type=Path, help="a MOTChallenge file to time tracking on")
    parser.add_argument(
        "--yolov8", type=Path, help="a .pt file or an INT8 YOLOv8n .onnx, for Ultralytics"
    )
    parser.add_argument("--earlier", type=Path, help="another build's vidette, to compare with")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", choices=parts, nargs="*", default=parts)
    parser.add_argument("--folder", type=Path, help="keeps the clips for another run")
    options = parser.parse_args()
    video, model, rounds, earlier = options.video, options.model, options.rounds, options.earlier

    with tempfile.TemporaryDirectory() as temporary:
        folder = options.folder or Path(temporary)
        graph = any_shape_copy(model, folder)
        backend_for(model)

        def full_hd(name: str = "clip", *more: object) -> Path:
            return encoded(video, folder / f"{name}.mp4", "1920:1080", 30, "-b:v", "4M", *more)

        def short() -> Path:
            return full_hd("short", "-frames:v", 120)

        as_camera = ("-g", 30, "-bf", 0, "-preset", "veryfast", "-frames:v", 300)
        small = folder / "small.mp4"
        steps = {
            "preprocessing": preprocessing,
            "decoding": lambda: figures_of("bench_decode"),
            "throughput": lambda: throughput(full_hd(), short(), model, graph),
            "python": lambda: python_package(full_hd(), model),
            "sizing": lambda: live.sizing(
                encoded(video, small, "640:360", 15, *as_camera),
                full_hd("camera", *as_camera),
                model,
            ),
            "split": lambda: split_chain(full_hd(), model),
            "memory": lambda: memory(full_hd(), model),
            "latency": lambda: live.latency(full_hd("camera", *as_camera), model, graph),
            "streams": lambda: live.streams(
                encoded(video, small, "640:360", 15, *as_camera), model, earlier
            ),
            "still": lambda: still.file(
                still.mostly_still(video, folder / "still.mp4", "1920:1080", 30, 6), model
            ),
            "still-cameras": lambda: still.many_cameras(
                still.mostly_still(video, folder / "empty.mp4", "1280:720", 15, 0), model, earlier
            ),
        }
        for name in options.only:
            report(1 if name == "memory" else rounds, steps[name])
        if earlier and "throughput" in options.only:
            report(rounds, lambda: against_earlier(full_hd(), short(), model, earlier))
        if options.detections:
            report(rounds, lambda: figures_of("bench_track", options.detections))
        if options.yolov8:
            exports = yolov8.export(options.yolov8, short())
            report(rounds, lambda: yolov8.compare(short(), exports))


if __name__ == "__main__":
    main()

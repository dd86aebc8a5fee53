"""Records 20 cameras and analyses 16, while one restarts, one goes silent and one changes size."""

import argparse
import contextlib
import re
import signal
import statistics
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from measuring import Figures, backend_for, ffmpeg, measure, report
from nvr_rig import Nvr, Process, cameras, free_port

CAMERAS, ANALYSED = 20, 16
# More frames than two cores infer on, or the cameras would set the rate and not the NVR.
RATE = 25
RESTARTS, FALLS_SILENT, RESIZES = range(3)
FAULTY = 3
OUTAGE_SECONDS = 20


def cut(video: Path, target: Path, first: int, size: str = "640:360") -> Path:
    filters = f"trim=start_frame={first},scale={size},setpts=N/{RATE}/TB"
    codec = ("-c:v", "libx264", "-preset", "veryfast", "-g", 30, "-bf", 0, "-pix_fmt", "yuv420p")
    if not target.exists():
        ffmpeg(
            "-i", video, "-an", "-vf", filters, "-r", RATE, "-frames:v", 20 * RATE, *codec, target
        )
    return target


def resizing(video: Path, folder: Path) -> Path:
    """One stream whose size changes every 20 seconds."""
    halves = [cut(video, folder / f"{size[:3]}.ts", 0, size) for size in ("640:360", "480:270")]
    listing = folder / "halves.txt"
    listing.write_text("".join(f"file {half.name}\n" for half in halves))
    target = folder / f"cam{RESIZES}.ts"
    ffmpeg("-f", "concat", "-i", listing, "-c", "copy", target)
    return target


def rate_of_files(clips: list[Path], model: Path) -> float:
    """Without loading the model."""
    summary = measure("vidette", "run", *clips, "--model", model, "--json", "-").messages
    return float(re.findall(r"([\d.]+) fps", summary)[-1])


def frame_sizes(path: Path) -> list[int]:
    """A keyframe counts as 0, since it may gain headers on its way."""
    entries = ("-show_entries", "packet=size,flags", "-of", "csv=p=0")
    lines = measure("ffprobe", "-v", "error", *entries, path).output.split()
    return [0 if "K" in line else int(line.split(",")[0]) for line in lines]


def frames_out_of_place(clip: Path, folder: Path) -> tuple[int, int]:
    """Of those recorded, if they were the looped clip's, each once. And how many there are."""
    sent = frame_sizes(clip)
    kept = [size for path in sorted(folder.glob("*/*.mkv")) for size in frame_sizes(path)]
    starts = (index for index, size in enumerate(sent) if size == 0)
    return min(
        sum(size != sent[(start + index) % len(sent)] for index, size in enumerate(kept))
        for start in starts
    ), len(kept)


def watch(nvr: Nvr) -> None:
    with contextlib.suppress(Exception):  # It ends with the NVR.
        stream = nvr.open("live?" + "&".join(f"camera=cam{n}" for n in range(ANALYSED)))
        while stream.read(1 << 18):
            pass


def observe(nvr: Nvr, seconds: float, steps: dict[float, Callable[[], object]]) -> list[Any]:
    """Reads the status every five seconds, and takes each step at its time."""
    statuses = []
    start = time.monotonic()
    while (elapsed := time.monotonic() - start) < seconds:
        for due in [due for due in steps if due <= elapsed]:
            steps.pop(due)()
        statuses.append(nvr.get("status"))
        time.sleep(5)
    return statuses


def figures_of(statuses: list[Any]) -> Figures:
    first, last = statuses[0], statuses[-1]
    seconds = (last["now_ms"] - first["now_ms"]) / 1000
    rates = [
        (end["analyser"]["inferences"] - start["analyser"]["inferences"]) / seconds
        for start, end in zip(first["cameras"], last["cameras"], strict=True)
    ]
    healthy = rates[FAULTY:ANALYSED]
    delays = [
        camera["analyser"]["delay_p99_ms"]
        for status in statuses
        for camera in status["cameras"][FAULTY:ANALYSED]
        if camera["analyser"]["delay_p99_ms"]
    ]
    memory = [status["resources"]["process_memory_bytes"] / 2**20 for status in statuses]
    return {
        "inferences a second": sum(rates),
        "healthy cameras, fastest over slowest": max(healthy) / min(healthy),
        "P99 from packet to record, median of 10 s windows, ms": statistics.median(delays),
        "P99 from packet to record, worst window, ms": max(delays),
        "memory after warm-up, MiB": memory[0],
        "its growth by the end, MiB": memory[-1] - memory[0],
        "its growth at the peak, MiB": max(memory) - memory[0],
        "faulty cameras recorded and analysed at the end": sum(
            camera["recorder"]["recording"] and camera["analyser"]["per_s"] > 1
            for camera in last["cameras"][:FAULTY]
        ),
        "outages of healthy cameras": sum(
            camera["stream"]["outages"] for camera in last["cameras"][FAULTY:]
        ),
    }


def soak(video: Path, model: Path, folder: Path, minutes: float) -> Figures:
    clips = [cut(video, folder / f"cam{n}.mp4", 10 * n) for n in range(CAMERAS)]
    backend_for(model)
    as_files = [rate_of_files(clips[:ANALYSED], model)]
    ports = [free_port() for _ in range(FAULTY + 1)]
    sources = {
        f"cam{n}": {
            "location": f"rtsp://127.0.0.1:{ports[min(n, FAULTY)]}/cam{n}",
            "analysis": "full" if n < ANALYSED else "off",
        }
        for n in range(CAMERAS)
    }
    served = [[clips[RESTARTS]], [clips[FALLS_SILENT]], [resizing(video, folder)], clips[FAULTY:]]
    with contextlib.ExitStack() as stack:
        own = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=folder)))
        stacks = [stack.enter_context(contextlib.ExitStack()) for _ in ports]

        def switch_on(n: int) -> Process:
            return stacks[n].enter_context(cameras(own, ports[n], served[n]))

        def switch_off_and_on(n: int) -> None:
            stacks[n].close()
            switch_on(n)

        servers = [switch_on(n) for n in range(FAULTY + 1)]
        nvr = Nvr(own, {"sources": sources, "stages": str(model.resolve())})
        process = stack.enter_context(nvr.run())
        threading.Thread(target=watch, args=(nvr,), daemon=True).start()
        seconds, warm_up = 60 * minutes, 6 * minutes
        steps: dict[float, Callable[[], object]] = {
            0.3 * seconds: stacks[RESTARTS].close,
            0.3 * seconds + OUTAGE_SECONDS: lambda: switch_on(RESTARTS),
            0.5 * seconds: lambda: servers[FALLS_SILENT].send_signal(signal.SIGSTOP),
            0.5 * seconds + OUTAGE_SECONDS: lambda: switch_off_and_on(FALLS_SILENT),
        }
        figures = figures_of(observe(nvr, seconds, steps)[int(warm_up / 5) :])
        process.send_signal(signal.SIGINT)
        process.wait()
        for cameras_of_a_server in stacks:
            cameras_of_a_server.close()
        as_files.append(rate_of_files(clips[:ANALYSED], model))
        counts = [frames_out_of_place(c, own / "recordings" / c.stem) for c in clips[FAULTY:]]
    return {
        **figures,
        "the same clips as files, before, fps": as_files[0],
        "the same clips as files, after, fps": as_files[1],
        "share of their rate": figures["inferences a second"] / statistics.mean(as_files),
        "frames of healthy cameras lost or out of place": sum(wrong for wrong, _ in counts),
        "the least that one of them recorded, s": min(total for _, total in counts) / RATE,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path, help="of at least 700 frames")
    parser.add_argument("model", type=Path)
    parser.add_argument("--minutes", type=float, default=30, help="the first tenth is warm-up")
    parser.add_argument("--folder", type=Path, help="keeps the clips for another run")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = given.folder or Path(temporary)
        report(1, lambda: soak(given.video, given.model, folder, given.minutes))


if __name__ == "__main__":
    main()

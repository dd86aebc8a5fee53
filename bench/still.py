"""What a scene costs that is mostly still, as a file and from cameras."""

import csv
import io
from pathlib import Path

from live import cameras, cpu_share
from measuring import Figures, ffmpeg, measure


def mostly_still(video: Path, target: Path, size: str, rate: int, moving: int) -> Path:
    """A minute with noise, in whose middle the video plays for `moving` seconds."""
    rest = (60 - moving) / 2
    filters = [
        f"trim=end_frame={max(moving * rate, 3)},setpts=N/{rate}/TB,fps={rate},scale={size}",
        f"tpad=start_mode=clone:stop_mode=clone:start_duration={rest}:stop_duration={rest}",
        "noise=alls=6:allf=t",
    ]
    bits = "4M" if "1080" in size else "1M"
    camera = ("-preset", "veryfast", "-bf", 0, "-g", 2 * rate, "-sc_threshold", 0, "-b:v", bits)
    if not target.exists():
        ffmpeg("-i", video, "-an", "-vf", ",".join(filters), "-c:v", "libx264", *camera, target)
    return target


def file(clip: Path, model: Path) -> Figures:
    def run(flag: str) -> tuple[float, list[tuple[str, str]]]:
        lines = ("--line", "a=50%,0,50%,100%", "--line", "b=0,45%,100%,45%")
        done = measure("vidette", "run", clip, "--model", model, flag, *lines, "--events", "-")
        events = csv.DictReader(io.StringIO(done.output))
        return done.seconds, sorted((event["name"], event["direction"]) for event in events)

    (slow, expected), (fast, found) = run("--motion"), run("--skip-still")
    return {
        "--motion, s": slow,
        "--skip-still, s": fast,
        "--skip-still, times as fast": slow / fast,
        "crossings with --motion": len(expected),
        "the same crossings with --skip-still": found == expected,
    }


def many_cameras(clip: Path, model: Path, earlier: Path | None) -> Figures:
    with cameras(clip) as (url,):
        job = (*[url] * 32, "--model", model, "--json", "-")
        figures = {
            "32 still cameras, --motion, cores": cpu_share("vidette", *job, "--motion"),
            "32 still cameras, --skip-still, cores": cpu_share("vidette", *job, "--skip-still"),
        }
        gated, skipping = figures.values()
        figures["--skip-still, % of --motion"] = 100 * skipping / gated
        if earlier:
            before = cpu_share(earlier, *job, "--motion")
            figures["--skip-still, % of the earlier build's --motion"] = 100 * skipping / before
    return figures

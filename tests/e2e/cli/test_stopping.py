"""Stopping and bad input: outputs are valid, nothing hangs, and the cause is named."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import tiny_models
from support.cli import VIDETTE, parse_records, refusal, run, vidette
from support.media import clip, ffmpeg, frame_times, moving, picture, probe

NOISY = ("-vf", "noise=alls=30:allf=t", "-g", "10")


@pytest.mark.parametrize("frames", [1, 7])
def test_the_last_partial_batch_is_delivered(frames):
    model = tiny_models.finder("m.onnx", batch=4)
    records = run(clip("in.mp4", frames=frames), model, "--out", "out.mp4")
    assert [len(record["objects"]) for record in records] == [1] * frames
    assert len(frame_times("out.mp4")) == frames


def start(*arguments):
    return subprocess.Popen(
        [VIDETTE, "run", *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_leaves_valid_files(how):
    clip("in.mp4", before=("-f", "lavfi", "-i", "sine=duration=40"), frames=1000)
    model = tiny_models.finder("slow.onnx", delay=4)
    with start("in.mp4", "--model", model, "--json", "-", "--out", "out.mp4") as process:
        text = "".join(process.stdout.readline() for _ in range(15))
        process.send_signal(how)
        records = parse_records(text + process.stdout.read())
        assert "Stopped after" in process.stderr.read()
    assert process.returncode == 0
    assert 15 <= len(records) < 1000
    assert len(frame_times("out.mp4")) == len(records)
    sound = float(probe("out.mp4", "stream=duration", "a")["streams"][0]["duration"])
    assert sound == pytest.approx(len(records) / 25, abs=1)


def test_ctrl_c_at_any_early_moment_leaves_no_broken_file(finder):
    clip("in.mp4", before=("-f", "lavfi", "-i", "sine=duration=40"), frames=1000)
    for step in range(12):
        Path("out.mp4").unlink(missing_ok=True)
        with start("in.mp4", "--model", finder, "--json", "-", "--out", "out.mp4") as process:
            time.sleep(0.02 * step)
            process.send_signal(signal.SIGINT)
            records = parse_records(process.communicate(timeout=30)[0])
        assert process.returncode in (0, -signal.SIGINT)
        assert len(frame_times("out.mp4") if Path("out.mp4").exists() else []) == len(records)
        assert not list(Path().glob("*.partial"))


def test_a_closed_pipe_ends_the_run_quietly(finder):
    with start(clip("in.mp4", frames=1000), "--model", finder, "--json", "-") as process:
        process.stdout.readline()
        process.stdout.close()
        assert "error" not in process.stderr.read()
    assert process.returncode == 0


@pytest.mark.parametrize("name", ["in.mp4", "in.mkv", "in.avi"])
def test_a_truncated_video_gives_what_it_has_and_says_so(finder, name):
    clip(name, *NOISY, "-movflags", "faststart", frames=100)
    os.truncate(name, os.path.getsize(name) // 2)
    with start(name, "--model", finder, "--json", "-", "--out", "out.mp4") as process:
        text, messages = process.communicate(timeout=60)
    assert "cut short" in messages
    assert 35 <= len(parse_records(text)) == len(frame_times("out.mp4")) <= 55


def make_bad_input(name):
    if name == "sound.wav":
        ffmpeg("-f", "lavfi", "-i", "sine=duration=1", name)
    elif name == "no-index.mp4":
        os.truncate(clip(name, *NOISY), 5000)
    elif name == "no-frames.mkv":
        clip(name, frames=0)
    elif name == "cut.png":
        picture().save(name)
        os.truncate(name, 60)
    elif name == "empty":
        Path(name).mkdir()
    elif name != "absent.mp4":
        Path(name).write_text("" if name == "empty.mp4" else "Not a video.\n" * 50)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("sound.wav", "it has no video"),
        ("no-index.mp4", "no-index.mp4"),
        ("no-frames.mkv", "no-frames.mkv"),
        ("cut.png", "cut.png"),
        ("text.mp4", "text.mp4"),
        ("empty.mp4", "is an empty file"),
        ("absent.mp4", "No such file"),
        ("empty", "no videos or images"),
    ],
)
def test_one_bad_input_is_reported_and_the_rest_run(finder, name, cause):
    make_bad_input(name)
    done = vidette(
        "run", name, clip("good.mp4"), "--model", finder, "--json", "-", "--out", "out", status=1
    )
    (error,) = (line for line in done.stderr.splitlines() if line.startswith("error"))
    assert name in error
    assert cause in error
    assert len(parse_records(done.stdout)) == 10
    assert os.listdir("out") == ["good.mp4"]


def test_a_run_that_cannot_start_leaves_earlier_results_alone(finder):
    for name in ("out.jsonl", "out.mp4", "out.txt", "broken.mp4"):
        Path(name).write_text("precious")
    outputs = ("--json", "out.jsonl", "--out", "out.mp4", "--mot", "out.txt")
    refusal("run", "broken.mp4", "--model", finder, *outputs)
    refusal("run", clip("in.mp4"), "--model", "./absent.onnx", *outputs)
    assert {Path(name).read_text() for name in outputs[1::2]} == {"precious"}


def test_a_full_disk_is_named(finder):
    clip("in.mp4", *NOISY, frames=50)
    assert "No space left" in refusal("run", "in.mp4", "--model", finder, "--json", "/dev/full")
    Path("full.mkv").symlink_to("/dev/full")
    assert "No space left" in refusal("run", "in.mp4", "--model", finder, "--out", "full.mkv")


def test_no_file_stalls_while_many_open_at_once(finder):
    video = Path(moving("in.mkv", 2)).read_bytes()
    Path("clips").mkdir()
    for number in range(300):
        Path(f"clips/{number}.mkv").write_bytes(video)
    assert len(run("clips", finder, "--backend", "onnxruntime")) == 600

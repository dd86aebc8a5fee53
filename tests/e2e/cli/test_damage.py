"""A damaged file gives what it has, and says about how much is lost."""

import re
from pathlib import Path

import pytest
from support.cli import notes, parse_records, vidette
from support.media import ffmpeg

FRAMES = 200
H264 = ("-c:v", "libx264", "-preset", "veryfast", "-g", "10")
KINDS = {
    "h264.mp4": (*H264, "-movflags", "faststart"),
    "fragments.mp4": (*H264, "-movflags", "frag_keyframe+empty_moov"),
    "h264.mkv": H264,
    "h264.ts": H264,
    "h264.flv": H264,
    "h264.avi": (*H264, "-bf", "0"),
    "mjpeg.avi": ("-c:v", "mjpeg"),
    "mpeg2.mpg": ("-c:v", "mpeg2video", "-g", "10"),
    "vp9.webm": ("-c:v", "libvpx-vp9", "-deadline", "realtime", "-g", "10"),
}


def made(name):
    ffmpeg("-f", "lavfi", "-i", "testsrc2=s=320x240", "-frames:v", FRAMES, *KINDS[name], name)
    return bytearray(Path(name).read_bytes())


def frames_and_loss(name, model):
    done = vidette("run", name, "--model", model, "--interval", "100", "--json", "-")
    said = re.search(
        r"note: \S+: it is .*damaged.* (\d+) frames \([\d.]+ s\) are lost", done.stderr
    )
    assert said, done.stderr
    assert f"Lost to damage: about {said[1]} frames" in done.stderr
    return len(parse_records(done.stdout)), int(said[1])


@pytest.mark.parametrize("name", KINDS)
def test_zeros_in_the_middle(finder, name):
    data = made(name)
    assert notes(name, finder, "--interval", "100") == ""
    start, end = len(data) * 5 // 10, len(data) * 7 // 10
    data[start:end] = bytes(end - start)
    Path(name).write_bytes(data)
    frames, lost = frames_and_loss(name, finder)
    assert 80 <= frames < FRAMES
    assert frames + lost == pytest.approx(FRAMES, abs=12)


@pytest.mark.parametrize("name", ["h264.mp4", "h264.mkv", "h264.flv", "h264.avi", "vp9.webm"])
def test_a_missing_end(finder, name):
    data = made(name)
    Path(name).write_bytes(data[: len(data) // 2])
    frames, lost = frames_and_loss(name, finder)
    assert 70 <= frames <= 130
    assert frames + lost == pytest.approx(FRAMES, abs=5)


def test_a_pause_in_a_healthy_file_is_no_damage(finder):
    paused = ("-vf", "setpts='PTS+gte(N,20)*5/TB'", "-fps_mode", "passthrough")
    for name in ("in.mp4", "in.mkv", "in.ts"):
        ffmpeg("-f", "lavfi", "-i", "testsrc2=s=320x240", "-frames:v", 40, *paused, *H264, name)
        assert notes(name, finder, "--interval", "100") == ""

"""Kinds of video file: each gives the frames that it was made of, or says what it leaves out."""

import os
import threading
from pathlib import Path

import numpy as np
import pytest
import vidette as api
from PIL import Image
from support.cli import notes, only_box, refusal, run, vidette
from support.media import RED, clip, ffmpeg, frame_times, moving, picture, probe, red_at

H264 = ("-c:v", "libx264", "-crf", "10", "-pix_fmt", "yuv420p", "-g", "8")


def encoded(name, *options, frames=20):
    ffmpeg("-i", moving("moving.mkv", frames), *options, name)
    return name


def assert_moves(records, frames=20, rate=25):
    assert [r["pts_ns"] / 1e9 for r in records] == pytest.approx(np.arange(frames) / rate, abs=1e-3)
    for index, record in enumerate(records):
        only_box(record, red_at(index), 2.5)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("av1.mp4", ("-c:v", "libaom-av1", "-cpu-used", "8", "-crf", "10", "-pix_fmt", "yuv420p")),
        (
            "browser.webm",
            (
                "-c:v",
                "libvpx",
                "-b:v",
                "2M",
                "-pix_fmt",
                "yuv420p",
                "-metadata:s:v",
                "alpha_mode=1",
                "-live",
                "1",
            ),
        ),
        ("recorder.avi", (*H264, "-bf", "0", "-vtag", "DAVC")),
        ("program.mpg", (*H264, "-f", "vob")),
        ("transport.ts", H264),
        ("bare.h264", H264),
        (
            "bare.hevc",
            ("-c:v", "libx265", "-pix_fmt", "yuv420p", "-x265-params", "log-level=0:qp=10"),
        ),
        ("bare.mjpeg", ("-q:v", "2")),
        ("misnamed.bin", ("-q:v", "2", "-f", "mjpeg")),
        ("animated.gif", ()),
        ("animated.apng", ()),
        ("ten bits.mov", ("-c:v", "prores")),
        ("100%d.mkv", H264),
    ],
)
def test_every_frame_comes_at_its_time(finder, name, options):
    assert_moves(run(encoded(name, *options), finder, "--no-track"))


def test_our_own_av1_is_read(finder):
    vidette("run", clip("in.mp4"), "--model", finder, "--codec", "av1", "--out", "out.mp4")
    assert len(run("out.mp4", finder)) == 10


@pytest.mark.parametrize("reader", ["ffmpeg", "gstreamer"])
def test_a_phones_metadata_track_is_passed_over(finder, reader):
    Path("t.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nx\n")
    ffmpeg(
        "-i",
        encoded("a.mp4", *H264, "-bf", 0),
        "-i",
        "t.srt",
        "-c:v",
        "copy",
        "-c:s",
        "mov_text",
        "b.mp4",
    )
    data = Path("b.mp4").read_bytes().replace(b"sbtl", b"meta").replace(b"tx3g", b"mebx")
    Path("in.mov").write_bytes(data)
    assert_moves(run("in.mov", finder, "--no-track", "--reader", reader))


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_rotation_in_matroska(finder, degrees):
    clip("stored.mp4", image=picture().rotate(-degrees, expand=True))
    ffmpeg("-display_rotation", degrees, "-i", "stored.mp4", "-c", "copy", "in.mkv")
    only_box(run("in.mkv", finder)[0], RED, 1)


def test_a_bare_stream_takes_its_rate_from_fps(finder):
    name = encoded("in.mjpeg", "-q:v", "2")
    assert "25 fps is assumed" in notes(name, finder)
    assert_moves(run(name, finder, "--no-track", "--fps", "12.5"), rate=12.5)
    assert "fps is not used" in notes("moving.mkv", finder, "--fps", "10")


@pytest.mark.parametrize("reader", ["ffmpeg", "gstreamer"])
def test_a_second_video_track_is_mentioned_and_can_be_chosen(finder, reader):
    clip("a.mp4"), clip("b.mp4", image=picture((160, 160)), frames=4)
    ffmpeg("-i", "a.mp4", "-i", "b.mp4", "-map", "0", "-map", "1", "-c", "copy", "in.mp4")
    assert "it has 2 video tracks" in notes("in.mp4", finder, "--reader", reader)
    chosen = ("--reader", reader, "--video-track")
    assert notes("in.mp4", finder, *chosen, 1) == ""
    assert [record["width"] for record in run("in.mp4", finder, *chosen, 2)] == [160] * 4
    assert "no video track 3, only 2" in refusal("run", "in.mp4", "--model", finder, *chosen, 3)


def test_interlaced_video_has_no_combs(finder):
    moving("fields.mkv", 20, rate=50)
    woven = ("-vf", "interlace=lowpass=off", "-flags", "+ildct+ilme", "-pix_fmt", "yuv422p")
    ffmpeg("-i", "fields.mkv", *woven, "-c:v", "mpeg2video", "-q:v", "1", "in.ts")
    combs = []
    for frame in api.run("in.ts", finder):
        red = frame.image[54:82, :, 0].astype(int)
        combs.append(np.abs(red[::2] - red[1::2]).max())
    assert len(combs) == 10
    assert max(combs[1:]) < 60  # Woven, neighbouring rows differ by 165.


@pytest.mark.parametrize(("transfer", "white"), [("smpte2084", 0.58), ("arib-std-b67", 0.75)])
def test_hdr_is_tone_mapped(finder, transfer, white):
    """ITU-R BT.2408 gives the signals of diffuse white, and 0.38 for an 18% grey card."""
    luma = np.repeat(np.round(64 + 876 * np.array([0, 0.38, white, 1])), 16)
    planes = [np.tile(luma, 64), np.full(2 * 32 * 32, 512)]
    np.concatenate(planes).astype("<u2").tofile("in.yuv")
    tags = f"setparams=color_trc={transfer}:color_primaries=bt2020:colorspace=bt2020nc"
    raw = ("-f", "rawvideo", "-pix_fmt", "yuv420p10le", "-s", "64x64", "-i", "in.yuv")
    ffmpeg(*raw, "-vf", tags, "-c:v", "ffv1", "in.mkv")
    ((black, grey, diffuse, peak),) = [f.image[32, 8::16, 1] for f in api.run("in.mkv", finder)]
    assert black < 5
    assert 100 < grey < 135
    assert 200 < diffuse < peak


@pytest.mark.parametrize("reader", ["ffmpeg", "gstreamer"])
def test_standard_input(finder, reader):
    with open(encoded("in.mkv", *H264), "rb") as file:
        records = run("-", finder, "--no-track", "--reader", reader, stdin=file)
    assert {record["source"] for record in records} == {"stdin"}
    assert_moves(records)


def test_an_image_on_standard_input_is_drawn_on(finder):
    picture().save("in.png")
    with open("in.png", "rb") as file:
        only_box(run("-", finder, "--out", "out.png", stdin=file)[0], RED, 1)
    assert Image.open("out.png").size == (320, 200)


def test_a_named_pipe(finder):
    data = Path(encoded("in.ts", *H264)).read_bytes()
    os.mkfifo("pipe")
    writer = threading.Thread(target=Path("pipe").write_bytes, args=[data])
    writer.start()
    assert_moves(run("pipe", finder, "--no-track"))
    writer.join()


def test_a_silent_pipe_can_be_stopped(finder):
    silent, kept_open = os.pipe()
    done = vidette("run", "-", "--model", finder, "--duration", "0.5s", stdin=silent, status=1)
    os.close(silent), os.close(kept_open)
    assert "no source gave a frame" in done.stderr


def test_an_mp4_whose_index_comes_last_cannot_be_piped(finder):
    with open(clip("in.mp4", "-qp", "0", "-g", "1", "-vf", "noise=alls=50:allf=t"), "rb") as file:
        done = vidette("run", "-", "--model", finder, stdin=file, status=1)
    assert "index is at the end" in done.stderr


def test_only_a_playlist_opens_other_files(finder):
    clip("other.mp4")
    for name in ("list.ffconcat", "disguised.mp4"):
        Path(name).write_text("ffconcat version 1.0\nfile other.mp4\nfile other.mp4\n")
    assert len(run("list.ffconcat", finder)) == 20
    assert "names other files" in refusal("run", "disguised.mp4", "--model", finder)


@pytest.mark.parametrize("size", [(1, 1), (10, 12), (300, 2)])
def test_a_tiny_video_is_annotated(finder, size):
    clip("in.mkv", "-c:v", "ffv1", "-pix_fmt", "bgr0", image=Image.new("RGB", size), frames=3)
    vidette("run", "in.mkv", "--model", finder, "--out", "out.mp4")
    assert len(frame_times("out.mp4")) == 3


@pytest.mark.parametrize("reader", ["ffmpeg", "gstreamer"])
def test_sound_with_a_late_start_and_a_gap_does_not_stall_the_video(finder, reader):
    tone = ("-f", "lavfi", "-i", "sine=r=8000:d=3")
    clip(
        "in.mkv",
        "-af",
        "asetpts='PTS+(2+4*gte(T,1))/TB'",
        "-c:a",
        "pcm_alaw",
        before=tone,
        frames=250,
    )
    assert len(run("in.mkv", finder, "--out", "out.mp4", "--reader", reader, timeout=30)) == 250
    assert probe("out.mp4", "stream=codec_name", "a")["streams"] == [{"codec_name": "aac"}]


def test_sound_can_be_turned_off_and_unknown_sound_costs_no_video(finder):
    clip("in.mkv", "-c:a", "flac", "-shortest", before=("-f", "lavfi", "-i", "sine"))
    vidette("run", "in.mkv", "--model", finder, "--no-sound", "--out", "out.mp4")
    assert probe("out.mp4", "stream=codec_name", "a")["streams"] == []
    Path("odd.mkv").write_bytes(Path("in.mkv").read_bytes().replace(b"A_FLAC", b"A_WHAT"))
    assert "its sound is left out" in notes("odd.mkv", finder, "--out", "out.mp4")
    assert len(frame_times("out.mp4")) == 10

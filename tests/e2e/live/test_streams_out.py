"""Pushing and serving, played back by FFmpeg."""

import os
import shutil
import signal
import socket
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from support.cameras import BALL, Camera, media_server, watch
from support.cli import VIDETTE, command, refusal, vidette
from support.media import clip, ffmpeg, frame_times, moving, probe
from support.processes import Process, Run, free_port, listens, wait_until


def children_of(process):
    tasks = Path(f"/proc/{process.process.pid}/task").iterdir()
    return [int(word) for task in tasks for word in (task / "children").read_text().split()]


@pytest.mark.parametrize("scheme", ["rtsp", "rtmp"])
@pytest.mark.parametrize("codec", ["h264", "h265", "av1"])
def test_every_codec_is_pushed_and_plays(model, scheme, codec):
    rtmp = free_port()
    server = media_server(rtmp=rtmp).start()
    target = f"{scheme}://127.0.0.1:{rtmp if scheme == 'rtmp' else server.port}/live/cam"
    source = "videotestsrc is-live=true pattern=red ! video/x-raw,width=160,height=120"
    job = Run(source, *model, "--classes", "green", "--out", target, "--codec", codec)
    job.await_frames(1)
    name, seen = watch(f"rtsp://127.0.0.1:{server.port}/live/cam")
    job.finish()
    assert name == codec.replace("h265", "hevc")
    assert seen.shape == (120, 160, 3)
    assert np.abs(seen[60, 80] - (255, 0, 0)).max() <= 4


def test_a_push_outlasts_its_server(model):
    server = media_server()
    url = f"rtsp://127.0.0.1:{server.port}/out"
    job = Run(BALL.format(30), *model, "--out", url.replace("://", "://me:secret@"))
    job.until(lambda: f"cannot push to {url}" in job.messages())
    for _ in range(2):
        server.start()
        watch(url)
        server.kill()
    job.finish()
    assert "secret" not in job.messages()
    assert len(job.records()) > 0.9 * job.records()[-1]["sequence"]


def test_a_file_is_pushed_at_its_own_pace_and_fails_without_a_server(model):
    url = f"rtsp://127.0.0.1:{free_port()}/out"
    start = time.monotonic()
    assert "cannot push to" in refusal("run", moving("in.mkv", 60), *model, "--out", url)
    assert time.monotonic() - start > 2


def test_serving_draws_restarts_its_server_and_never_leaves_it_behind(model):
    camera, port = Camera().start(), free_port()
    job = Run(camera.url, BALL.format(20), *model, "--serve", f"{port}/annotated")
    url = f"rtsp://127.0.0.1:{port}/annotated/127.0.0.1_{camera.server.port}_cam"
    job.until(lambda: url in job.messages())
    seen = watch(url)[1]
    assert np.abs(seen[180, 300] - 90).max() < 8
    assert (np.abs(seen[30:46, 66:100] - 90).max(axis=2) > 40).mean() > 0.3  # The label.
    watch(f"rtsp://127.0.0.1:{port}/annotated/videotestsrc")

    assert f"0100007F:{port:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text()
    stranger = ("-f", "lavfi", "-i", "testsrc=d=1", "-f", "rtsp", "-rtsp_transport", "tcp", url)
    assert "401" in command("ffmpeg", "-nostdin", *stranger, status=None).stderr

    (server,) = children_of(job)
    os.kill(server, signal.SIGKILL)
    job.until(lambda: "started again" in job.messages())
    watch(url)
    job.kill()
    wait_until(lambda: not listens(port), 10)


def test_a_port_that_is_taken_is_an_error(model):
    with socket.create_server(("127.0.0.1", free_port())) as taken:
        port = taken.getsockname()[1]
        assert "address already in use" in refusal("run", BALL.format(5), *model, "--serve", port)
        assert "the port is taken" in refusal("run", BALL.format(5), *model, "--metrics", port)


def test_files_are_served_as_cameras_over_and_over():
    tone = ("-f", "lavfi", "-i", "sine=440:d=1")
    clip("with sound.mp4", "-c:a", "aac", "-g", 12, frames=25, before=tone)
    clip("small.mkv", "-c:v", "libx265", "-x265-params", "log-level=none:keyint=5")
    Path("broken.mp4").write_text("not a video")
    files = ("with sound.mp4", "broken.mp4", "small.mkv", moving("other.mkv"))
    server = Process(VIDETTE, "serve-files", *files, "--serve", 0).start()
    server.until(lambda: len(server.lines()) == 3)
    urls = server.lines()
    assert [url.rsplit("/")[-1] for url in urls] == ["with_sound", "small", "other"]
    assert [watch(url, 30)[0] for url in urls] == ["h264", "hevc", "h264"]

    start = time.monotonic()
    # FFmpeg gives the first frame no time if it joins right at a keyframe.
    ffmpeg("-rtsp_transport", "tcp", "-i", urls[0], "-ss", 0.1, "-t", 4, "-c", "copy", "copy.mkv")
    assert time.monotonic() - start > 3
    times = frame_times("copy.mkv")
    assert np.diff(times[:-3]) == pytest.approx(0.04, abs=0.002)
    assert probe("copy.mkv", "stream=codec_name", "a:0")["streams"][0]["codec_name"] == "aac"
    assert server.stop() == 1
    assert "broken.mp4" in server.messages()
    assert not listens(int(urls[0].split(":")[2].split("/")[0]))


@pytest.mark.parametrize("switch", ["MTX_MOQ", "MTX_NOT_INVENTED_YET"])
def test_a_newer_server_opens_no_other_port(model, monkeypatch, switch):
    """The stand-in has one more protocol, which is on unless its variable turns it off."""
    extra, real = free_port(), shutil.which("mediamtx")
    Path("bin").mkdir()
    Path("bin/mediamtx").write_text(f"""#!{sys.executable}
import os, socket, sys
if os.environ.get("{switch}") != "no":
    more = socket.socket(type=socket.SOCK_DGRAM)
    more.bind(("127.0.0.1", {extra}))
    more.set_inheritable(True)
os.execv("{real}", sys.argv)
""")
    Path("bin/mediamtx").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path("bin").resolve()), prepend=":")
    done = vidette("run", moving("in.mkv"), *model, "--serve", free_port(), status=None)
    if switch == "MTX_MOQ":
        assert done.returncode == 0, done.stderr
    else:
        assert done.returncode == 1
        assert f"ports that were not asked for (udp {extra})" in done.stderr

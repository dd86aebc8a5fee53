"""Recording through faults."""

import fcntl
import os
import random
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from datetime import datetime
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from support.cameras import Camera
from support.cli import command, refusal
from support.media import RED, clip, ffmpeg, first_frame, frame_times, picture, probe
from support.nvr import Mounts, Nvr, check_segments, files, noise, now_ms, segments, unanalysed


def hashes(path):
    """Of each decoded frame."""
    options = ("-map", "0:v", "-fps_mode", "passthrough", "-f", "framemd5", "-")
    lines = command("ffmpeg", "-v", "error", "-i", path, *options).stdout.splitlines()
    return [line.split()[-1] for line in lines if not line.startswith("#")]


def test_segments_hold_each_frame_once_as_it_came_and_a_clip_spans_them(model):
    source = ("-f", "lavfi", "-i", "testsrc2=s=160x120:r=25", "-frames:v", 500)
    ffmpeg(*source, "-c:v", "libx264", "-preset", "veryfast", "-g", 25, "-bf", 2, "in.mp4")
    camera = Camera().play("in.mp4")
    nvr = Nvr(model[1], unanalysed(camera.url)).start()
    start, _ = nvr.await_footage("cam", 6)
    keyframes = nvr.get("keyframes", camera="cam", from_=start, to=start + 4500)["times_ms"]
    assert np.diff(keyframes) == pytest.approx([1000] * 4, abs=60)
    covered = nvr.clip("clip.mp4", "cam", start + 1500, start + 4500)
    assert covered == pytest.approx([keyframes[1], keyframes[4] + 1000], abs=60)
    nvr.finish()

    order = {frame: index for index, frame in enumerate(hashes("in.mp4"))}
    listed = check_segments()
    recorded = [order[frame] for row in listed for frame in hashes(row["path"])][:-3]
    assert len(listed) >= 3
    assert recorded == list(range(recorded[0], recorded[0] + len(recorded)))
    assert [order[frame] for frame in hashes("clip.mp4")] == recorded[25:125]


@pytest.mark.parametrize("kills", [4, pytest.param(50, marks=pytest.mark.long)])
def test_a_kill_loses_under_two_seconds_and_the_quota_holds(model, kills):
    camera = Camera().play(noise(4))
    nvr = Nvr(model[1], {"cam": camera.url}, quota="12MiB", segment="3s")
    chance = random.Random(kills)
    losses = []
    for _ in range(kills):
        nvr.start()
        if chance.random() < 0.2:
            nvr.kill()  # While it mends what the last kill left.
            nvr.start()
        nvr.until(lambda: nvr.camera("cam")["recorder"]["recording"])
        time.sleep(chance.uniform(0, 4))
        killed = time.time()
        nvr.kill()
        last = max(path for path in files() if path.stat().st_size > 0)
        times = frame_times(last)
        start = datetime.strptime(f"{last.parent.name} {last.stem}", "%Y-%m-%d %H-%M-%S.%f%z")
        losses.append(killed - start.timestamp() - (times[-1] - times[0]))
        stored = [path for path in Path("recordings").rglob("*") if path.is_file()]
        assert sum(path.stat().st_size for path in stored) <= 12 << 20
    nvr.start().finish()
    print(f"lost: median {np.median(losses):.2f} s, at most {max(losses):.2f} s")
    assert max(losses) < 2
    assert not any(row["active"] for row in check_segments())


def test_a_full_disk_costs_the_oldest_footage_and_recording_goes_on(model):
    mounts = Mounts()
    disk = mounts.add_disk("disk", "10m")
    camera = Camera().play(noise(12))
    nvr = Nvr(model[1], unanalysed(camera.url), prefix=mounts.prefix, recordings="disk").start()

    start, _ = nvr.await_footage("cam", 1)
    nvr.until(lambda: nvr.spans("cam")[0][0] > start)
    assert nvr.camera("cam")["recorder"]["lost_frames"] == 0

    def fill():
        subprocess.run("head -c 10M /dev/zero >>hog", shell=True, cwd=disk, capture_output=True)
        return "disk is full" in nvr.camera("cam")["recorder"]["problem"]

    nvr.until(fill)
    nvr.until(lambda: "cam is not being recorded" in nvr.messages())
    assert nvr.open("/healthz").status == 503
    (disk / "hog").unlink()
    freed = now_ms()
    nvr.until(lambda: any(end > freed + 2500 for _, end in nvr.spans("cam")))
    assert nvr.spans("cam")[-1][0] < freed + 2000
    nvr.finish()
    shutil.copytree(disk, "copy")
    assert check_segments("copy")


def test_it_copes_with_deleted_files_and_a_lost_or_damaged_catalog(model):
    camera = Camera().start()
    nvr = Nvr(model[1], unanalysed(camera.url), segment="1s").start()
    start, _ = nvr.await_footage("cam", 3.5)
    assert "another program is recording" in refusal("nvr", "cameras.yaml", "--listen", "off")
    gone = nvr.until(lambda: [row for row in segments()[1:] if not row["active"]])[0]
    gone["path"].unlink()
    nvr.clip("gap.mkv", "cam", start, start + 2800)
    assert max(np.diff(frame_times("gap.mkv"))) == pytest.approx(1.05, abs=0.1)
    nvr.until(lambda: gone["path"] not in [row["path"] for row in segments()])
    shutil.rmtree("recordings/cam")
    nvr.until(lambda: len(list(Path("recordings").glob("cam/*/*.mkv"))) >= 3)
    nvr.kill()

    camera.stop()
    nvr.start().finish()
    before = [(row["path"], row["start_ns"]) for row in check_segments()]
    for spoil in (Path.unlink, lambda path: path.write_bytes(os.urandom(8192))):
        for path in Path("recordings").glob("catalog.db-*"):
            path.unlink()
        spoil(Path("recordings/catalog.db"))
        nvr.start().finish()
        assert [(row["path"], row["start_ns"]) for row in check_segments()] == before
    assert "the catalog is damaged" in nvr.messages()


def test_retention_spares_what_is_being_read_and_what_is_not_its_own(model):
    nvr = Nvr(model[1], unanalysed(Camera().start().url), segment="1s", retention="3s").start()
    nvr.await_footage("cam", 2.2)
    held, replaced, expired = nvr.until(lambda: len(files()) >= 3 and files()[:3])
    with held.open() as reading:
        fcntl.flock(reading, fcntl.LOCK_SH)
        foreign = Path(clip(held.with_name("00-00-00.000Z.mkv")))
        shutil.copy(foreign, replaced)
        nvr.until(lambda: not expired.exists())
        assert held.exists()
    nvr.until(lambda: not held.exists())
    assert foreign.exists()
    assert replaced.exists()


@pytest.mark.parametrize(("video", "sound"), [("h264", "pcm_mulaw"), ("h265", "aac")])
def test_sound_is_recorded_as_it_is_and_clips_play_anywhere(model, video, sound):
    ffmpeg("-f", "lavfi", "-i", "sine=440:d=2", "tone.wav")
    nvr = Nvr(model[1], unanalysed(Camera().start(video, ("tone.wav", sound)).url)).start()
    start, _ = nvr.await_footage("cam", 4.5)
    nvr.clip("as-is.mkv", "cam", start + 600, start + 3600)
    nvr.clip("browser.mp4", "cam", start + 600, start + 3600, codec="h264")
    own = [video.replace("h265", "hevc"), sound]
    for path, codecs in (("as-is.mkv", own), ("browser.mp4", ["h264", "aac"])):
        streams = [probe(path, "stream=codec_name", kind)["streams"][0] for kind in "va"]
        assert [stream["codec_name"] for stream in streams] == codecs
        assert np.abs(first_frame(path) - np.asarray(picture())).mean() < 3
        ffmpeg("-i", path, "-ar", 8000, "-f", "s16le", "sound.raw")
        samples = np.fromfile("sound.raw", np.int16)
        assert len(samples) / 8000 == pytest.approx(len(frame_times(path)) / 20, abs=0.4)
        assert np.abs(np.fft.rfft(samples[4000:12000])).argmax() == pytest.approx(440, abs=2)


def test_with_a_ten_second_gop_a_clip_starts_on_a_keyframe_and_a_kill_loses_little(model):
    clip("in.mp4", "-x264-params", "keyint=100:scenecut=0:bframes=0", frames=200, rate="10")
    nvr = Nvr(model[1], unanalysed("in.mp4")).start()
    start, _ = nvr.await_footage("cam", 5)
    assert nvr.clip("clip.mp4", "cam", start + 3000, start + 4000)[0] == start
    assert probe("clip.mp4", "frame=key_frame")["frames"][0]["key_frame"] == 1
    assert frame_times("clip.mp4")[-1] >= 4
    assert first_frame("clip.mp4")[RED[1] + 9, RED[0] + 9] == pytest.approx([255, 0, 0], abs=6)
    killed = now_ms()
    nvr.kill()
    nvr.start()
    assert killed - segments()[0]["end_ns"] / 1e6 < 2000


def test_a_camera_that_comes_back_in_another_size_is_recorded_and_exported(model):
    camera = Camera().start()
    nvr = Nvr(model[1], {"cam": camera.url}).start()
    start, _ = nvr.await_footage("cam", 1)
    camera.stop()
    nvr.until(lambda: not nvr.camera("cam")["stream"]["online"])
    back = now_ms()
    camera.start(image=picture((480, 320)))
    nvr.until(
        lambda: nvr.spans("cam")[-1][1] > back + 2000 and nvr.camera("cam")["stream"]["online"]
    )
    end = nvr.await_footage("cam", 1)[1]
    nvr.clip("both.mp4", "cam", start, end)
    times = frame_times("both.mp4")
    assert all(before < after for before, after in pairwise(times))
    assert times[-1] - times[0] == pytest.approx((end - start) / 1000, abs=1)
    assert "offline" in [event["type"] for event in nvr.events()]
    nvr.finish()
    widths = [probe(row["path"], "stream=width")["streams"][0]["width"] for row in check_segments()]
    assert (widths[0], widths[-1]) == (320, 480)


def test_a_catalog_of_a_later_version_is_left_alone(model):
    Nvr(model[1], {}).start().finish()
    with closing(sqlite3.connect("recordings/catalog.db")) as catalog, catalog:
        catalog.execute("UPDATE schemas SET version = 99 WHERE name = 'vidette'")
    assert "have version 99" in refusal("nvr", "cameras.yaml")

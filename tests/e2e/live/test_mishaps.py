"""The archive through what happens to disks, clocks, logs and models."""

import contextlib
import os
import shutil
import signal
import sqlite3
import subprocess
import time
from itertools import pairwise
from pathlib import Path

import pytest
from support import tiny_models
from support.cameras import KEYFRAMES, Camera
from support.cli import unavailable
from support.media import clip, frame_times, picture
from support.nvr import Mounts, Nvr, check_segments, files, noise, now_ms, unanalysed
from support.processes import listens


@pytest.fixture
def still():
    return clip("still.mp4", "-g", 5, "-bf", 0, frames=20, rate="10")


@pytest.fixture
def set_clock():
    """Sets the system clock of what is started with its `prefix`."""
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    if library is None:
        unavailable("setting the clock needs libfaketime")

    def change(offset):
        Path("offset.new").write_text(f"{offset}\n")
        Path("offset.new").rename("offset")

    change("+0")
    change.prefix = (
        *("env", f"LD_PRELOAD={library}", f"FAKETIME_TIMESTAMP_FILE={Path('offset').resolve()}"),
        *("FAKETIME_CACHE_DURATION=1", "FAKETIME_DONT_FAKE_MONOTONIC=1", "NO_FAKE_STAT=1"),
        "FAKETIME_FORCE_MONOTONIC_FIX=0",
    )
    return change


def await_more(nvr, count, folder="recordings"):
    before = set(files(folder))
    nvr.until(lambda: len(set(files(folder)) - before) >= count)


def test_no_setting_of_the_clock_costs_footage_or_events(model, still, set_clock):
    set_clock(f"-{int(time.time()) - 600}")  # It starts in 1970.
    nvr = Nvr(model[1], {"cam": still}, prefix=set_clock.prefix, segment="1s", retention="7d")
    nvr.start()
    event = nvr.until(nvr.events)[0]
    kept = set()
    for offset, year in (("+0", 0), ("+365d", 1), ("+0", 0)):
        kept |= set(files())
        set_clock(offset)
        await_more(nvr, 3)
        if year:
            nvr.kill()
            nvr.start()
    assert "clock was set forward by 365 days" in nvr.messages()
    assert event in nvr.events()
    assert nvr.spans("cam")[0][0] < 3_600_000
    nvr.finish()
    assert kept <= {row["path"] for row in check_segments()}


def test_a_clip_has_both_passes_over_a_time_that_came_twice(model, still, set_clock):
    nvr = Nvr(model[1], unanalysed(still), prefix=set_clock.prefix, segment="1s").start()
    start, _ = nvr.await_footage("cam", 4)
    set_clock(-4)
    await_more(nvr, 7)
    nvr.get("cameras/cam", method="PATCH", body={"record": False})
    nvr.clip("all.mp4", "cam", start - 5000, now_ms())
    times = frame_times("all.mp4")
    assert len(times) == sum(len(frame_times(path)) for path in files())
    assert all(0 < after - before < 0.5 for before, after in pairwise(times))


def test_a_folder_that_is_away_for_a_moment_loses_nothing(model, still):
    nvr = Nvr(model[1], {"cam": still}, segment="1s", retention="7d").start()
    event = nvr.until(nvr.events)[0]
    start, _ = nvr.await_footage("cam", 2)
    Path("recordings").rename("elsewhere")
    nvr.until(lambda: "is unavailable" in nvr.get("status")["storage"]["problem"])
    time.sleep(1.5)
    assert not Path("recordings").exists()
    Path("elsewhere").rename("recordings")
    await_more(nvr, 2)
    assert nvr.camera("cam")["recorder"]["lost_frames"] == 0
    assert nvr.spans("cam")[0][0] == start
    assert event in nvr.events()

    shutil.rmtree("recordings", ignore_errors=True)
    await_more(nvr, 2)
    nvr.finish()
    assert check_segments()


def test_it_waits_for_a_disk_that_is_not_mounted(model, still, monkeypatch):
    monkeypatch.setenv("VIDETTE_CACHE", str(Path("cache").resolve()))
    mounts = Mounts()
    disk = mounts.add_disk("disk", "20m")
    Path("recordings").mkdir()
    mounts.run("mount", "--bind", "disk", "recordings")
    nvr = Nvr(model[1], {"cam": still}, prefix=mounts.prefix, segment="1s").start()
    event = nvr.until(nvr.events)[0]
    start, _ = nvr.await_footage("cam", 2)
    nvr.finish()

    mounts.run("umount", "recordings")
    nvr.start()
    nvr.until(lambda: "nothing is mounted" in nvr.camera("cam")["recorder"]["problem"])
    assert list(Path("recordings").iterdir()) == []
    mounts.run("mount", "--bind", "disk", "recordings")
    await_more(nvr, 2, disk)
    assert nvr.spans("cam")[0][0] == start
    assert event in nvr.events()


def test_it_starts_on_a_full_disk_and_makes_room_from_the_oldest(model):
    mounts = Mounts()
    disk = mounts.add_disk("disk", "24m")
    nvr = Nvr(model[1], unanalysed(noise(12)), prefix=mounts.prefix, recordings="disk")
    nvr.start().until(lambda: sum(path.stat().st_size for path in files(disk)) > 9e6)
    nvr.finish()
    old = files(disk)
    subprocess.run("head -c 24M /dev/zero >hog", shell=True, cwd=disk, capture_output=True)
    nvr.start()
    await_more(nvr, 1, disk)
    assert not old[0].exists()
    assert old[-1].exists()
    nvr.until(lambda: "the catalog can be used again" in nvr.messages())
    assert nvr.get("filters")


def test_a_catalog_that_another_program_holds_does_not_stop_recording(model):
    nvr = Nvr(model[1], unanalysed(noise(8)), quota="8MiB", segment="1s").start()
    first = nvr.until(files)[0]
    with contextlib.closing(sqlite3.connect("recordings/catalog.db", timeout=30)) as catalog:
        catalog.execute("BEGIN IMMEDIATE")
        nvr.until(lambda: not first.exists())
        await_more(nvr, 2)
    assert nvr.camera("cam")["recorder"]["lost_frames"] == 0
    nvr.finish()
    assert check_segments()


def test_events_and_protection_keep_footage_past_the_retention(model, still):
    empty = clip("empty.mp4", "-g", 5, image=picture(red=(0, 0, 0, 0)), frames=20, rate="10")
    cameras = {"busy": still, "quiet": {"location": empty, "analysis": "off"}}
    nvr = Nvr(model[1], cameras, segment="1s", retention="4s", event_retention="1h").start()
    start, _ = nvr.await_footage("quiet", 1.5)
    span = {"camera": "quiet", "from": start, "to": start + 100, "note": "<b>theft</b>"}
    made = nvr.get("protected", status=201, method="POST", body=span)
    assert nvr.get("protected")["spans"] == [{**made, **span}]
    assert "no camera" in nvr.refusal("protected", 404, method="POST", body={**span, "camera": "x"})
    protected, unprotected = sorted(Path("recordings/quiet").glob("*/*.mkv"))[:2]
    event = nvr.until(lambda: nvr.events(type="object"))[0]
    nvr.until(lambda: not unprotected.exists() and now_ms() > event["time_ms"] + 8000)
    assert protected.exists()
    assert any(first <= event["time_ms"] < last for first, last in nvr.spans("busy"))
    assert event in nvr.events()
    nvr.get(f"protected/{made['id']}", method="DELETE")
    nvr.until(lambda: not protected.exists())


def test_settings_that_would_delete_much_say_so_first_and_events_go_with_footage(model, still):
    nvr = Nvr(model[1], {"cam": still}, segment="1s").start()
    start, end = nvr.await_footage("cam", 5)
    assert nvr.until(lambda: nvr.events(to=end))
    assert nvr.fetch("records", camera="cam", from_=start, to=end)
    nvr.finish()
    old = files()
    nvr = Nvr(model[1], unanalysed(still), segment="1s", retention="1s").start()
    await_more(nvr, 2)
    assert "the retention will delete" in nvr.messages()
    assert all(path.exists() for path in old)
    nvr.until(lambda: not any(path.exists() for path in old))
    nvr.until(lambda: not nvr.events(to=end))
    nvr.until(lambda: not nvr.fetch("records", camera="cam", from_=start, to=end))


def test_a_stalled_log_holds_up_nothing_and_loses_no_message(model, still):
    nvr = Nvr(model[1], unanalysed(still), segment="1s")
    reader, writer = os.pipe2(os.O_NONBLOCK)
    with contextlib.suppress(BlockingIOError):
        while True:
            os.write(writer, b"\n" * 4096)
    os.set_blocking(writer, True)
    nvr.process = subprocess.Popen(nvr.arguments, stderr=writer)
    nvr.until(lambda: listens(nvr.port) and files())

    def spoil():
        files()[-1].unlink()
        await_more(nvr, 1)
        return nvr.get("status")["notices"]

    nvr.until(spoil)
    told = bytearray()

    def catch_up():
        with contextlib.suppress(BlockingIOError):
            told.extend(os.read(reader, 1 << 20))
        return b"was deleted while it was written" in told

    nvr.until(catch_up)
    assert nvr.stop(signal.SIGTERM) == 0
    os.close(reader)
    os.close(writer)


def test_a_model_that_hangs_is_reported_and_started_again():
    green = picture()
    green.paste((0, 255, 0), (200, 20, 300, 120))
    camera = Camera().start(image=green)
    fine = clip("fine.mp4", *KEYFRAMES["h264"], frames=40, rate="10")
    nvr = Nvr(tiny_models.hanging_finder("hangs.onnx"), {"bad": camera.url, "good": fine}).start()
    nvr.until(lambda: "hangs: it has not answered" in nvr.messages())
    camera.stop()
    camera.start()
    since = now_ms()
    for name in ("bad", "good"):
        nvr.until(lambda name=name: nvr.fetch("records", camera=name, from_=since, to=now_ms() + 1))
    assert nvr.camera("good")["recorder"]["lost_frames"] == 0

    camera.stop()
    camera.start(image=green)
    nvr.until(lambda: nvr.camera("bad")["stream"]["online"])
    await_more(nvr, 3)
    assert nvr.stop(signal.SIGTERM) == 0, nvr.messages()
    assert not any(row["active"] for row in check_segments())

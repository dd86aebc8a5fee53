"""Clips that are long, slowly fetched, or of sound that changes."""

import signal
import time
from pathlib import Path

import numpy as np
import pytest
from support.media import clip, ffmpeg, frame_times, probe
from support.nvr import ABSENT, Nvr, files, now_ms, store_footage, unanalysed


def test_a_long_clip_is_made_as_it_is_read_however_slowly(model):
    source = ("-f", "lavfi", "-i", "nullsrc=s=640x480:r=20,noise=alls=99:allf=t", "-frames:v", 20)
    ffmpeg(*source, "-c:v", "libx264", "-preset", "ultrafast", "-g", 10, "-qp", 12, "dense.mp4")
    Path("tmp").mkdir()
    nvr = Nvr(model[1], unanalysed("dense.mp4"), prefix=("env", "TMPDIR=tmp"), segment="1s").start()
    nvr.until(lambda: sum(path.stat().st_size for path in files()) > 45e6)
    nvr.get("cameras/cam", method="PATCH", body={"record": False})
    frames = sum(len(frame_times(path)) for path in files())
    for kind, pause in (("mp4", 6), ("mkv", 0)):
        query = {"camera": "cam", "from": now_ms() - 600_000, "to": now_ms(), "format": kind}
        with nvr.open("/api/clip", **query) as reply:
            start = reply.read(1000)
            time.sleep(pause)
            assert not list(Path("tmp").rglob("*clip*"))
            whole = start + reply.read()
        assert len(whole) == int(reply.headers["Content-Length"]) > 40e6
        Path(f"clip.{kind}").write_bytes(whole)
        assert len(frame_times(f"clip.{kind}")) == frames
        ffmpeg("-xerror", "-sseof", -1, "-i", f"clip.{kind}", "-f", "null", "-")
        rest = nvr.fetch("clip", status=206, headers={"Range": "bytes=30000000-"}, **query)
        assert rest == whole[30_000_000:]
    with nvr.open("/api/clip", **query):
        assert nvr.stop(signal.SIGTERM) == 0, nvr.messages()


@pytest.mark.parametrize("kind", ["mp4", "mkv"])
def test_a_clip_keeps_sound_that_comes_or_changes(model, kind):
    starts = []
    for pitch, rate, codec in ((0, 0, ""), (440, 8000, "pcm_mulaw"), (1500, 48000, "aac")):
        tone = ("-f", "lavfi", "-i", f"sine={pitch}:r={rate}:d=8") if pitch else ()
        sound = ("-c:a", codec) if pitch else ()
        file = clip(f"{pitch}.mkv", "-g", 5, "-bf", 0, *sound, frames=80, rate="10", before=tone)
        nvr = Nvr(model[1], unanalysed(file), segment="1s").start()
        count = len(files())
        nvr.until(lambda count=count: len(files()) >= count + 4)
        starts.append(nvr.spans("cam")[-1][1] - 1200)
        if pitch != 1500:
            nvr.finish()
    origin, _ = nvr.clip(f"clip.{kind}", "cam", starts[0] - 60_000, now_ms())
    filled = ("-af", "aresample=8000:async=1:first_pts=0", "-ac", 1)
    ffmpeg("-i", f"clip.{kind}", *filled, "-f", "s16le", "sound.raw")
    samples = np.fromfile("sound.raw", np.int16)
    silent, low, high = (samples[8 * (start - origin) :][:4000] for start in starts)
    assert np.abs(silent).max() < 10
    pitches = [2 * np.abs(np.fft.rfft(part)).argmax() for part in (low, high)]
    assert pitches == pytest.approx([440, 1500], abs=6)


@pytest.mark.parametrize("kind", ["mp4", "mkv"])
@pytest.mark.parametrize("seconds", [0.2, 3])
def test_a_clip_across_a_gap_states_its_length_and_is_named_in_local_time(model, kind, seconds):
    start = 1_772_352_000_000  # 2026-03-01 08:00 UTC
    store_footage("cam", start, 4, "red")
    store_footage("cam", start + 60_000, seconds, "blue")
    nvr = Nvr(model[1], unanalysed(ABSENT)).start()
    nvr.until(lambda: len(nvr.spans("cam")) == 2)
    nvr.clip(f"clip.{kind}", "cam", start, start + 90_000)
    length = float(probe(f"clip.{kind}", "format=duration")["format"]["duration"])
    assert length == pytest.approx(60 + seconds, abs=0.3)
    for zone, time_of_day in (("", "08-00-00Z"), ("Asia/Kolkata", "13-30-00+0530")):
        query = {"camera": "cam", "from": start, "to": start + 1000, "format": kind, "tz": zone}
        with nvr.open("/api/clip", **query) as reply:
            assert f'"cam_2026-03-01_{time_of_day}.{kind}"' in reply.headers["Content-Disposition"]

"""The examples, built against an installation that has been moved."""

import os
from pathlib import Path

import numpy as np
from PIL import Image
from support.cameras import Camera, watch
from support.cli import BUILD, command, only_box, parse_records
from support.media import frame_times, moving, picture, probe, red_at
from support.nvr import Nvr
from support.processes import Process, listens, wait_until


def test_every_folder_builds_and_works(examples, model, monkeypatch):
    command("cmake", "--install", BUILD, "--prefix", "first")
    prefix = Path("first").rename("second").resolve()
    monkeypatch.setenv("CMAKE_PREFIX_PATH", f"{prefix}:{os.environ['CONDA_PREFIX']}")
    monkeypatch.delenv("GST_PLUGIN_PATH")
    monkeypatch.setenv("GST_REGISTRY", str(Path("registry.bin").resolve()))
    for project in examples.glob("*/CMakeLists.txt"):
        command("cmake", "-G", "Ninja", "-S", project.parent, "-B", project.parent.name)
        command("cmake", "--build", project.parent.name, "--parallel", 1, timeout=300)
        assert str(BUILD) not in Path(project.parent.name, "build.ninja").read_text()

    records = parse_records(
        command("existing-app/player", moving("in.mkv"), model[1], "fakesink").stdout
    )
    assert [record["objects"][0]["tracking_id"] for record in records] == [1] * 20
    only_box(records[0], red_at(0), 3)

    assert "encoded with" in command("sdk/transcode", "in.mkv", "out.mp4", "h265").stdout
    assert probe("out.mp4", "stream=codec_name")["streams"][0]["codec_name"] == "hevc"
    assert len(frame_times("out.mp4")) == 20

    camera = Camera().start()
    health = Process("sdk/telemetry", model[1], camera.url).start()
    health.until(lambda: f"{camera.url}: online" in health.out.read_text())
    health.kill()

    nvr = Nvr(model[1], {"cam": camera.url}).start()
    nvr.await_footage("cam", 3)
    frames = int(command("sdk/playback", "recordings", "cam").stdout.split()[0])
    assert 40 <= frames <= len(frame_times("clip.mp4")) < frames + 20
    assert np.abs(np.asarray(Image.open("last.jpg"), int) - picture()).mean() < 3
    nvr.finish()

    dashboard = Process("sdk/dashboard", 0).start()
    (url,) = dashboard.until(dashboard.lines)
    seen = watch(url)[1]
    assert seen.shape == (540, 960, 3)
    assert (seen[25:55, 25:120] > 200).all(axis=2).mean() > 0.05  # The first title.
    dashboard.stop()
    wait_until(lambda: not listens(int(url.split(":")[2].split("/")[0])))

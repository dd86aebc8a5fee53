"""Follows each guide as it is written. The right answers come from how the street is drawn."""

import hashlib
import json
import os
import re
import runpy
import urllib.request
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support.cameras import Camera
from support.cli import ROOT, VIDETTE, command, table
from support.media import ffmpeg, first_frame, frame_times
from support.nvr import check_segments, files
from support.processes import Process, free_port
from support.receiver import Receiver
from support.server import serving

STREET = runpy.run_path(ROOT / "docs/pictures/streets.py")
RATE, FRAMES, WIDTH = STREET["RATE"], STREET["FRAMES"], STREET["WIDTH"]
SCENES = [list(STREET["figures"](0, frame)) for frame in range(FRAMES)]
WEIGHTS = {"yolox-nano": "detect/yolox_nano.onnx", "yunet": "face/yunet_n_320_320.onnx"}


class Guide:
    """Takes a page's commands in order. `local` has what stands in for each outside address."""

    def __init__(self, name, local):
        self.page = (ROOT / f"docs/guides/{name}.md").read_text()
        self.blocks = re.findall("```(sh|yaml)\n(.*?)```", self.page, re.DOTALL)
        self.local = local

    def _next(self, more=""):
        """Saves the files that come before the next command."""
        language, text = self.blocks.pop(0)
        for shown, real in self.local.items():
            text = text.replace(shown, real)
        assert set(re.findall(r"://(?:\S*@)?([\w.]+)", text)) <= {"127.0.0.1"}, text
        if language == "sh":
            return "bash", "-c", f"exec env {text.strip()} {more}"
        Path(text.split()[1]).write_text(text)
        return self._next(more)

    def run(self, count=1):
        return [command(*self._next()) for _ in range(count)][-1]

    def start(self, more="", port=None):
        """For a command that goes on until Ctrl-C."""
        return Process(*self._next(more), port=port).start()

    def use(self, camera):
        self.local["camera/live"] = camera.url.removeprefix("rtsp://")


@pytest.fixture
def guide(request, shared, monkeypatch, _in_own_folder):
    """The guide that the test is named after, with the catalog's models on a local server."""
    catalog = json.loads((ROOT / "share/catalog.json").read_text())
    entries, local = [entry for entry in catalog if entry["name"] in WEIGHTS], {}
    with serving(shared / "models") as server:
        for entry in entries:
            file = WEIGHTS[entry["name"]]
            local[entry["url"]] = f"{server.url}/{file}"
            digest = hashlib.sha256((shared / "models" / file).read_bytes()).hexdigest()
            entry.update(url=local[entry["url"]], sha256=digest)
        Path("../catalog.json").write_text(json.dumps(entries))
        monkeypatch.setenv("VIDETTE_CATALOG", str(Path("../catalog.json").resolve()))
        monkeypatch.setenv("VIDETTE_CACHE", f"{os.environ['VIDETTE_CACHE']}/guides")
        monkeypatch.setenv("PATH", str(VIDETTE.parent), prepend=os.pathsep)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        followed = Guide(request.node.name.removeprefix("test_").replace("_", "-"), local)
        yield followed
    assert followed.blocks == []


def passings(x):
    """The time and the figure, whenever one passes that x. A jump back to the start is none."""
    return [
        (frame / RATE, now)
        for frame, (earlier, later) in enumerate(pairwise(SCENES), 1)
        for then, now in zip(earlier, later, strict=True)
        if (then.x < x) != (now.x < x) and abs(now.x - then.x) < WIDTH / 2
    ]


def camera_from(seconds, **login):
    """It starts at that keyframe of the street."""
    ffmpeg("-ss", seconds, "-i", "street.mp4", "-c", "copy", "later.mp4")
    return Camera(**login).play("later.mp4")


def whole_people(frame):
    return [f for f in SCENES[frame] if f.label == "person" and 50 < f.x < WIDTH - 50]


def frames_of(path, step):
    ffmpeg("-i", path, "-vf", f"framestep={step}", "-fps_mode", "passthrough", f"{path}-%03d.bmp")
    shown = sorted(Path().glob(f"{path}-*.bmp"))
    assert len(shown) == FRAMES / step
    return [np.asarray(Image.open(file), int) for file in shown]


def sharpness(pixels):
    """The greatest step between neighbours."""
    return max(abs(np.diff(pixels, axis=axis)).max() for axis in (0, 1))


def test_every_guide_has_a_test():
    names = [page.stem.replace("-", "_") for page in ROOT.glob("docs/guides/*.md")]
    assert names
    assert [name for name in names if f"test_{name}" not in globals()] == []


def test_count_traffic(guide):
    guide.run(4)
    ways = {1: "east", -1: "west"}
    truth = Counter((ways[figure.way], figure.label) for _, figure in passings(WIDTH / 2))
    rows = table("counts.csv")
    assert {(row["direction_name"], row["label"]): int(row["count"]) for row in rows} == truth
    for (way, label), count in truth.items():
        assert f"| middle | {way} | {label} | {count} |" in guide.page
    assert Image.open("preview.png").width == WIDTH
    assert "middle" in Path("report.html").read_text()

    guide.use(camera_from(0))
    run = guide.start("--events -")  # To see when something has been counted.
    run.until(lambda: any("crossing" in line for line in run.lines()))
    assert run.stop() == 0
    counted = sum(int(row["count"]) for row in table("traffic.csv") if row["name"] == "gate")
    assert counted == sum("crossing" in line for line in run.lines())


def test_raise_an_alarm(guide):
    guide.run(3)
    entries = [
        seconds
        for edge, inwards in ((320, 1), (520, -1))
        for seconds, figure in passings(edge)
        if figure.way == inwards and figure.y < 310
    ]
    alarms = [row for row in table("events.csv") if row["type"] == "rule"]
    assert len(entries) == 3
    times = [float(row["time_s"]) - 2 for row in alarms]
    assert times == pytest.approx(sorted(entries), abs=0.7)
    for row in alarms:
        assert row["snapshot"] == f"pictures/street_event_{row['id']}.jpg"
        assert Image.open(row["snapshot"]).width == WIDTH
        assert 10 <= len(frame_times(f"clips/street_event_{row['id']}.mp4")) / RATE <= 12.1

    with Receiver() as phone:
        # The format is otherwise chosen by the host's name.
        guide.local["https://ntfy.example/my-secret-topic"] = phone.url + "#format=ntfy"
        guide.use(camera_from(8))
        run = guide.start()
        run.until(lambda: phone.taken)
        assert run.stop() == 0
    ((path, headers, picture),) = phone.taken
    assert "visitor" in path + str(headers)
    assert picture.startswith(b"\xff\xd8")


def test_anonymise_video(guide, shared):
    guide.run(2)
    pairs = zip(frames_of("street.mp4", 10), frames_of("private.mp4", 10), strict=True)
    for index, (before, after) in enumerate(pairs):
        places = [np.s_[4:190, 680:956]]
        for person in whole_people(10 * index):
            x, y = round(person.x), round(person.y - 94 * person.scale)
            places.append(np.s_[y - 8 : y + 8, x - 8 : x + 8])  # The head.
        for place in places:
            assert sharpness(after[place]) < sharpness(before[place]) / 2, (index, place)
        assert abs(after - before)[:80, :600].mean() < 4
    assert Image.open("check.jpg").width > 1000

    Path("footage").mkdir()
    portrait = Image.open(shared / "data/images/grace_hopper.bmp").convert("RGB")
    portrait.save("footage/portrait.png")
    ffmpeg("-f", "lavfi", "-i", "color=gray:320x200:d=0.2", "footage/wall.mp4")
    summary = guide.run().stderr
    assert "wall.mp4" in summary
    assert "portrait.png" not in summary
    before, after = np.asarray(portrait, int), first_frame("shareable/portrait.png")
    eyes, uniform = np.s_[170:220, 200:330], np.s_[450:, :]
    assert sharpness(after[eyes]) < sharpness(before[eyes]) / 4
    assert abs(after - before)[uniform].mean() < 2


def test_your_own_model(guide):
    facts = [line.split()[:2] for line in guide.run(3).stdout.splitlines()]
    (shown,) = re.findall("```text\n(.*?)```", guide.page, re.DOTALL)
    assert [line for line in shown.splitlines() if line.split()[:2] not in facts] == []

    guide.run()
    assert Image.open("model-choices.jpg").width > 1000
    guide.run(2)
    kept = json.loads(Path("model.json").read_text())["input"]
    as_trained = {"channel_order": "BGR", "scale": 1, "resize": "letterbox-top-left"}
    assert {key: kept[key] for key in as_trained} == as_trained

    assert len(frame_times("annotated.mp4")) == FRAMES
    feet = [[] for _ in SCENES]
    for row in table("found.csv"):
        x, y, width, height = (float(row[key]) for key in ("x", "y", "width", "height"))
        if row["label"] == "person":
            feet[int(row["sequence"])].append((x + width / 2, y + height))
    found = [
        any(abs(x - person.x) < 20 and abs(y - person.y) < 20 for x, y in feet[frame])
        for frame in range(FRAMES)
        for person in whole_people(frame)
    ]
    assert np.mean(found) > 0.85  # Now and then one walks behind another.


def test_record_cameras(guide):
    def get(route):
        with urllib.request.urlopen(f"http://127.0.0.1:{page_port}/{route}", timeout=60) as reply:
            return reply.read()

    def crossings():
        return json.loads(get("api/events?type=crossing"))["events"]

    guide.run()
    camera_port, page_port = free_port(), free_port()
    guide.local[":8554"] = f":{camera_port}"
    camera = guide.start(f"--serve {camera_port}", camera_port)
    assert camera.until(camera.lines) == [f"rtsp://127.0.0.1:{camera_port}/street"]
    nvr = guide.start(f"--listen {page_port}", page_port)
    crossing = nvr.until(crossings)[0]
    assert (crossing["camera"], crossing["zone"]) == ("street", "middle")
    assert crossing["direction_name"] in ("east", "west")
    assert b"<title>Vidette" in get("")
    assert (nvr.stop(), camera.stop()) == (0, 0)
    assert guide.run().stdout.split() == [row["path"].name for row in check_segments()] != []
    # It starts with one of the street's own keyframes.
    recorded = first_frame(files()[0])
    assert any(abs(recorded - keyframe).max() <= 2 for keyframe in frames_of("street.mp4", 30))

    guide.use(camera_from(0, user="admin", password="secret"))
    nvr = guide.start(f"--listen {page_port}", page_port)
    nvr.until(lambda: json.loads(get("api/events?camera=gate&class=person"))["events"])
    assert nvr.stop() == 0
    assert {row["path"].parts[1] for row in check_segments()} == {"street", "gate"}

"""The package on a program's own frames and detections."""

import inspect
import re
from pathlib import Path

import numpy as np
import pytest
import vidette as package
from support import tiny_models
from support.cli import run, vidette
from support.media import RED, moving, picture, red_at
from vidette._job import RunOptions

SITE = {
    "lines": {"gate": "100,0,100,100%"},
    "zones": {"yard": [(80, 0), (140, 0), (140, 200), (80, 200)]},
}


def test_a_tracker_on_a_models_frames_equals_a_run(finder):
    walk = moving("walk.mkv", 40, rate=10)
    options = {"directions": {"gate": ["east", "west"]}, "dwell": "1s", "anchor": "foot", **SITE}
    model, tracker = package.Model(finder), package.Tracker(fps=10, **options)
    own = [tracker.update(model(np.asarray(picture(red=red_at(index))))) for index in range(40)]
    with package.run(walk, finder, **options) as frames:
        whole = list(frames)
    assert [frame["objects"] for frame in own] == [frame["objects"] for frame in whole]
    events = package.to_pandas(own, "events")
    assert list(events["type"]) == ["enter", "occupancy", "crossing", "dwell", "leave", "occupancy"]
    assert {"name": "gate", "kind": "east", "count": 1} in frames.summary["events"]
    assert frames.summary["classes"] == [{"label": "red", "detections": 40, "tracks": 1}]


def test_a_tracker_takes_boxes_and_bridges_frames_without_detection():
    tracker = package.Tracker(
        size=(320, 200), rules={"over": {"line": "gate", "direction": "in"}}, **SITE
    )
    frames = [
        tracker.update(None, pts=i / 10)
        if i % 2
        else tracker.update([[4 * i, 50, 4 * i + 60, 90]], [0.8], labels=["car"], pts=i / 10)
        for i in range(40)
    ]
    assert [list(frame.tracking_ids) for frame in frames] == [[1]] * 40
    assert frames[-1]["zones"][-1] == {"name": "gate", "in": 1, "out": 0}
    assert [
        event["label"]
        for frame in frames
        for event in frame.get("events", [])
        if event["type"] == "rule"
    ] == ["car"]


@pytest.mark.parametrize(
    ("options", "arguments", "words"),
    [
        ({}, ([[0, 0, 9, 9]],), "fps"),
        ({"fps": 5, **SITE}, ([[0, 0, 9, 9]],), "size"),
        ({"fps": 5}, ([[50, 50, 9, 9]],), "left, top, right and bottom"),
        ({"fps": 5}, ([[0, 0, 9, np.nan]],), "left, top, right and bottom"),
        ({"fps": 5}, ([[0, 0, 9, 9]], [0.5, 0.6]), "for 1 boxes"),
        ({"fps": 5}, ([[0, 0, 9, 9]], [87]), "0 to 1"),
        ({"fps": 5, "zone": {}}, ([],), "no option 'zone'"),
    ],
)
def test_a_tracker_refuses_what_it_would_get_wrong(options, arguments, words):
    with pytest.raises(package.UsageError, match=words):
        package.Tracker(**options).update(*arguments)


def test_a_model_takes_chains_paths_and_lists(finder):
    picture().save("a.png")
    embedder = tiny_models.colour_embedder("colour.onnx")
    model = package.Model(
        finder, then=[{"model": embedder, "on": ["red"]}, finder], min_size={"red": 9}
    )
    assert [model("a.png")] == [
        {key: own for key, own in record.items() if key != "pts_ns"}
        for record in run("a.png", finder, "--then", embedder, "--on", "red", "--then", finder)
    ]
    blank = np.zeros((50, 50, 3), np.uint8)
    assert [len(frame.boxes) for frame in model([Path("a.png"), blank, picture()])] == [1, 0, 1]
    assert len(model(np.stack([blank] * 2))) == 2
    with pytest.raises(package.Error, match=r"absent\.png"):
        model(["a.png", "absent.png"])


def test_a_frame_plots_itself_and_makes_a_table(finder):
    picture().save("a.png")
    frame = package.Model(finder)("a.png")
    plot, (x, y, width, height) = frame.plot(), RED
    changed = (plot != frame.image).any(2)
    assert changed[y + height - 1, x + width // 2]
    assert not changed[y + height // 2, x + width // 2]
    assert (frame.plot(frame.image[..., ::-1], bgr=True) == plot[..., ::-1]).all()
    rows = package.run(moving("walk.mkv", 5), finder).to_pandas()
    assert list(rows["x"]) == pytest.approx([red_at(index)[0] for index in range(5)], abs=1.5)
    assert list(package.to_pandas([]).dtypes.items()) == list(rows.dtypes.items())


def test_records_are_counted_again_and_a_job_can_be_checked(finder):
    package.run(moving("walk.mkv", 40, rate=10), finder, json="r.json").wait()
    summary = package.run(
        "r.json", ignore=[(0, 150), (99, 150), (0, 199)], report="r.html", **SITE
    ).wait()
    assert {"name": "gate", "kind": "in", "count": 1} in summary["events"]
    assert Path("r.html").exists()
    with pytest.raises(package.Error, match=r"absent\.mp4"):
        package.check("absent.mp4", finder)


def test_every_flag_of_the_command_line_is_an_argument():
    flags = set(re.findall(r"^\s+(?:-\w,\s*)?--([a-z-]+)", vidette("run", "--help").stdout, re.M))
    arguments = {*RunOptions.__annotations__, *inspect.signature(package.run).parameters}
    otherwise = {
        "line": "lines",
        "zone": "zones",
        "no-track": "track",
        "no-sound": "sound",
        "restart": "resume",
        "backend-option": "backend_options",
    }
    # The summary has the profile, check() checks, and notes go to the logger.
    apart = {"help", "profile", "check", "verbose", "quiet", "log-times"}
    assert len(flags) > 80
    assert {otherwise.get(flag, flag.replace("-", "_")) for flag in flags - apart} <= arguments

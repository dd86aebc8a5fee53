"""Speeds on roads whose geometry and traffic are known."""

import json
from pathlib import Path

import numpy as np
import pytest
import vidette as package
from PIL import Image
from support.cli import refusal, run, table, vidette
from support.media import ffmpeg
from support.road import Road

ROADS = {
    "gantry": Road(),
    "low pole": Road(height=5, tilt=14, focal=1400),
    "across": Road(size=(1920, 1080), height=10, tilt=25, turn=15, focal=1500),
}


def measured(road, speeds, fps, jitter, seed=0):
    """The rows of --tracks for cars that pass one after another."""
    tracker = package.Tracker(fps, road.size)
    with open("road.jsonl", "w") as file:
        for number, kmh in enumerate(speeds):
            for box in road.passage(kmh, fps, seed + number, jitter) + [None] * 3 * fps:
                frame = tracker.update([] if box is None else [[*box, 0.9, 2]])
                file.write(json.dumps(frame) + "\n")
    vidette("run", "road.jsonl", "--ground", road.ground(), "--tracks", "t.csv")
    return [float(row["speed_kmh"]) for row in table("t.csv") if row["speed_kmh"]]


@pytest.mark.parametrize("fps", [15, 30])
@pytest.mark.parametrize("road", ROADS)
def test_speeds_are_within_three_percent_with_jitter(road, fps):
    speeds = [20, -35, 50, -65, 80, -100]
    assert measured(ROADS[road], speeds, fps, 0.02) == pytest.approx(np.abs(speeds), rel=0.03)


def test_a_drawn_road_gives_speeds_in_records_tables_and_rules(finder):
    road = Road(size=(640, 640), height=10, tilt=30, focal=600)
    boxes = road.passage(54, 20, jitter=0.01)
    for index, box in enumerate(boxes):
        picture = Image.new("RGB", road.size, (90, 90, 90))
        if box is not None:
            picture.paste("red", tuple(box.round().astype(int)))
        picture.save(f"{index}.png")
    ffmpeg("-framerate", 20, "-i", "%d.png", "-c:v", "ffv1", "road.mkv")
    records = run("road.mkv", finder, "--ground", road.ground(), "--tracks", "t.csv")
    assert float(table("t.csv")[-1]["speed_kmh"]) == pytest.approx(54, rel=0.03)
    speeds = [
        own["speed_kmh"] for record in records for own in record["objects"] if "speed_kmh" in own
    ]
    assert np.median(speeds) == pytest.approx(54, rel=0.03)
    rules = {"fast": {"faster-than": "28mph"}, "too fast": {"faster-than": 65}}
    job = {"sources": "road.mkv", "stages": str(finder), "ground": road.ground(), "rules": rules}
    Path("job.json").write_text(json.dumps(job | {"outputs": {"events": "e.csv"}}))
    vidette("run", "job.json")
    assert [row["name"] for row in table("e.csv")] == ["fast"]


def test_a_parked_car_is_not_fast():
    road, random = Road(), np.random.default_rng(1)
    tracker = package.Tracker(25, road.size, ground=road.ground())
    frames = [tracker.update([road.box(2, 20, random, 0.02)]) for _ in range(200)]
    assert np.nanmax([frame.speeds[0] for frame in frames]) < 2


GOOD = Road().ground([(-4, 14), (4, 14), (4, 40), (-4, 40), (0, 20), (3, 28)]).split()


@pytest.mark.parametrize(
    ("ground", "words"),
    [
        ("0,0=0,0 100,0=5,0 100,100=5,5", "has 3 points"),
        ("0,0=0,0 100,0=5,0 200,0=5,5 100,100=0,5", "three are in a row"),
        ("0,0=0,0 100,0=5,0 100,100=9,0 0,100=0,5", "in metres"),
        ("0,0=0,0 100,0=5,0 100,100=5,5 100,100=0,5", "three are in a row"),
        ("0,0=0,0 100,0=5,0 100,100=0,5 0,100=5,5", "swapped"),
        ("0,0=52.5,13.4 99,0=52.5,13.4001 99,99=52.5001,13.4001 0,99=52.5001,13.4", "degrees"),
        ("0,0=0,0 0.9,0=5,0 0.9,0.9=5,5 0,0.9=0,5", "like 50%"),
        ("0,0 100,0 100,100 0,100", "x,y=X,Y"),
        (" ".join([*GOOD[:5], GOOD[5].replace("=3,28", "=3,38")]), "without point 6"),
    ],
)
def test_ground_that_cannot_be_right_is_refused(ground, words):
    assert words in refusal("run", "absent.mp4", "--ground", ground, status=2)

"""Stored records as an input."""

import gzip
import json
import shutil
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support.cli import parse_records, refusal, run, table, vidette
from support.media import ffmpeg, first_frame, moving
from support.road import drive, write_records

GATE = ("--line", "gate=50%,0,50%,100%")
ENDS = ("--zone", "west=0,0,200,0,200,600,0,600", "--zone", "east=800,0,1000,0,1000,600,800,600")
PETS_ZONES = {
    "west": (0, 100, 250, 576),
    "middle": (330, 100, 480, 576),
    "east": (600, 100, 768, 576),
}


def polygon(left, top, right, bottom):
    return f"{left},{top},{right},{top},{right},{bottom},{left},{bottom}"


def counted(path, *keys):
    return {
        tuple(row[key] for key in keys): int(row["count"])
        for row in table(path)
        if row["count"] != "0"
    }


def test_a_recount_equals_a_direct_run_and_movements_agree_with_the_labels(shared, yolox):
    video = shared / "data/video/vtest.avi"
    site = ["--line", "gate=384,0,384,576", "--dwell", "3s", "--stationary", "2s", "--every", "20s"]
    site += ["--ground", "100,500=0,0 700,500=14,0 650,150=18,25 150,150=-4,25"]
    site += [f"--zone={name}={polygon(*edges)}" for name, edges in PETS_ZONES.items()]
    site += ["--classes", "person", "--min-size", "20", "--ignore", polygon(0, 0, 768, 60)]
    kinds = ("json", "csv", "mot", "events", "counts", "movements", "tracks")

    def outputs(name):
        return [word for kind in kinds for word in (f"--{kind}", f"{name}.{kind}")]

    vidette("run", video, "--model", yolox, *site, *outputs("direct"), timeout=300)
    vidette("run", "direct.json", *site, *outputs("again"))
    for kind in kinds:
        assert Path(f"again.{kind}").read_text().split("\n") == Path(
            f"direct.{kind}"
        ).read_text().split("\n")
    assert len(table("again.events")) > 200

    routes = {}
    for _, person, x, y, width, height in np.loadtxt(
        shared / "data/mot/PETS09-S2L1/gt.txt", delimiter=",", usecols=range(6)
    ):
        for name, (left, top, right, bottom) in PETS_ZONES.items():
            if left <= x + width / 2 <= right and top <= y + height / 2 <= bottom:
                routes.setdefault(person, []).append(name)
    truth = Counter(
        pair for route in routes.values() for pair in pairwise(route) if pair[0] != pair[1]
    )
    found = Counter()
    for row in table("again.movements"):
        found[row["from"], row["to"]] += int(row["count"])
    assert sum(truth.values()) > 40
    assert {
        pair: (found[pair], truth[pair])
        for pair in found | truth
        if abs(found[pair] - truth[pair]) > 1
    } == {}


def test_old_events_are_dropped_and_a_turned_video_is_counted_alike(finder):
    ffmpeg("-i", moving("walk.mkv", 40, rate=10), "-crf", 5, "-pix_fmt", "yuv420p", "flat.mp4")
    ffmpeg("-display_rotation", 90, "-i", "flat.mp4", "-c", "copy", "turned.mp4")
    vidette(
        "run", "turned.mp4", "--model", finder, "--line", "old=0,220,100%,220", "--json", "r.jsonl"
    )
    line = ("--line", "new=0,200,100%,200", "--interval", 1)
    direct = run("turned.mp4", finder, *line)
    assert parse_records(vidette("run", "r.jsonl", *line, "--json", "-").stdout) == direct
    assert [event["name"] for record in direct for event in record.get("events", [])] == ["new"]


def test_zones_get_counts_occupancy_stays_routes_and_movements():
    def there_and_back(time):
        return ("bus", 970 - abs(940 - 100 * time), 100) if time < 18.8 else None

    write_records("r.jsonl", [drive(0), drive(2, -100, 500), there_and_back], 30)
    tables = ("--counts", "c.csv", "--movements", "m.csv", "--tracks", "t.csv")
    done = vidette(
        "run", "r.jsonl", *GATE, "--directions", "gate=eastward,westward", *ENDS, *tables
    )
    assert "eastward" in done.stderr
    assert counted("m.csv", "from", "to", "label") == {
        ("west", "east", "car"): 1,
        ("east", "west", "car"): 1,
        ("west", "east", "bus"): 1,
        ("east", "west", "bus"): 1,
    }
    bus = next(row for row in table("t.csv") if row["label"] == "bus")
    assert (bus["zones"], bus["route"]) == ("west|east", "west|east|west")
    rows = {(row["name"], row["direction"], row["label"]): row for row in table("c.csv")}
    assert rows["gate", "out", "bus"]["direction_name"] == "westward"
    # The bus is in the east from 800 to 970 and back to 790.
    assert float(rows["east", "leave", "bus"]["dwell_mean_s"]) == pytest.approx(3.5, abs=0.15)
    assert float(rows["east", "enter", "bus"]["occupancy_mean"]) == pytest.approx(
        3.5 / 30, abs=0.01
    )
    assert rows["east", "enter", "bus"]["occupancy_max"] == "1"


def test_periods_can_start_on_the_clock():
    write_records("r.jsonl", [drive(0), drive(20)], 40)
    clock = ("--every", "15s", "--on-clock", "--start-time", "2026-03-01T08:00:07+05:45")
    vidette("run", "r.jsonl", *GATE, *clock, "--counts", "c.csv")
    assert [
        (row["time"][14:19], row["duration_s"], row["count"]) for row in table("c.csv")[::2]
    ] == [
        ("00:07", "8.000", "1"),
        ("00:15", "15.000", "0"),
        ("00:30", "15.000", "1"),
        ("00:45", "2.000", "0"),
    ]


def test_a_track_that_an_old_record_leaves_out_for_a_while_is_one():
    write_records("r.jsonl", [lambda time: None if 6 < time < 20 else ("car", 100, 100)], 30)
    vidette("run", "r.jsonl", *ENDS, "--tracks", "t.csv", "--counts", "c.csv")
    assert len(table("t.csv")) == 1
    assert counted("c.csv", "name", "direction") == {("west", "enter"): 1}


def test_classes_sizes_and_areas_choose_among_the_records():
    write_records(
        "r.jsonl", [drive(0), drive(0, y=100, label="bus"), drive(0, y=500, label="van")], 10
    )

    def crossers(*choice):
        vidette("run", "r.jsonl", *GATE, "--counts", "c.csv", *choice)
        return {label for (label,) in counted("c.csv", "label")}

    assert crossers("--classes", "bus,van") == {"bus", "van"}
    assert crossers("--class-confidence", "bus=0.95") == {"car", "van"}
    assert crossers("--min-size", "10%,car=30") == {"car"}
    assert crossers("--ignore", polygon(0, 450, 1000, 600)) == {"bus", "car"}
    assert "The nearest is 'bus'" in vidette("run", "r.jsonl", "--classes", "buss").stderr


def test_records_as_people_save_them_count_the_same():
    text = Path(write_records("r.jsonl", [drive(0)], 10)).read_bytes()
    lines = text.splitlines(keepends=True)
    variants = {
        "windows.jsonl": b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n\r\n"),
        "packed.jsonl.gz": gzip.compress(text),
        "named.json": text.rstrip(),
        "torn.jsonl": text + b'{"schema":1,"sou',
        "holed.jsonl": b"".join(lines[:9]) + lines[9][:30] + b"\0" * 99 + b"".join(lines[10:]),
    }
    for name, content in variants.items():
        Path(name).write_bytes(content)
        done = vidette("run", name, *GATE, "--counts", "c.csv")
        assert counted("c.csv", "source", "direction") == {("road.mp4", "in"): 1}
        assert ("could not be read" in done.stderr) == (name in ("torn.jsonl", "holed.jsonl"))


def test_records_that_cannot_be_counted_say_why(finder):
    walk = moving("walk.mkv", 40, rate=10)
    vidette("run", walk, "--model", finder, *GATE, "--events-only", "--json", "sparse.jsonl")
    vidette("run", walk, "--model", finder, "--no-track", "--json", "untracked.jsonl")
    Path("empty.jsonl").touch()
    Path("other.jsonl").write_text('{"level":"info"}\n' * 20)
    for name, words in (
        ("sparse", "--events-only"),
        ("untracked", "no tracking ids"),
        ("empty", "no records"),
        ("other", "line 1"),
    ):
        assert words in refusal("run", f"{name}.jsonl", *GATE)
    write_records("r.jsonl", [drive(0)], 1)
    assert "Set 'video' to its path" in refusal("run", "r.jsonl", "--out", "o.mp4")
    assert "320x200" in refusal("run", "r.jsonl", "--video", walk, "--out", "o.mp4")
    assert "overwrite" in refusal("run", "untracked.jsonl", "--out", walk)


def test_several_sources_and_runs_in_one_file_are_kept_apart():
    for source in ("a", "b", "a"):
        write_records("r.jsonl", [drive(0)], 10, source=source)
    vidette("run", "r.jsonl", *GATE, "--events", "e.csv")
    assert [(row["source"], row["direction"]) for row in table("e.csv")] == [
        ("a", "in"),
        ("b", "in"),
        ("a", "in"),
    ]
    assert "'only'" in refusal("run", "r.jsonl", "--mot", "m.txt")
    vidette("run", "r.jsonl", "--only", "b", "--mot", "m.txt")


def test_given_the_video_it_draws_and_hides_again(finder):
    walk = moving("walk.mkv", 40, rate=10)
    site = ("--line", "gate=100,0,100,100%", "--codec", "h264")
    vidette(
        "run",
        walk,
        "--model",
        finder,
        *site,
        "--json",
        "r.jsonl",
        "--out",
        "direct.mp4",
        "--snapshots",
        "a",
    )
    Path("moved").mkdir()
    for name in (walk, "r.jsonl"):
        shutil.move(name, "moved")
    vidette("run", "moved/r.jsonl", *site, "--out", "again.mp4", "--snapshots", "b")
    for index in (0, 39):
        direct, again = (
            np.asarray(first_frame(name, "-vf", f"select=eq(n\\,{index})"), int)
            for name in ("direct.mp4", "again.mp4")
        )
        assert np.abs(direct - again).mean() < 0.5
    assert Path("b/r_1.jpg").read_bytes() == Path("a/walk_1.jpg").read_bytes()
    vidette("run", "moved/r.jsonl", "--pixelate", "red", "--out", "hidden.mp4")
    vidette("run", "moved/walk.mkv", "--model", finder, "--pixelate", "red", "--out", "direct.mp4")
    hidden, direct, plain = (
        np.asarray(first_frame(name), int)[40:96, 10:90]
        for name in ("hidden.mp4", "direct.mp4", "moved/walk.mkv")
    )
    assert np.abs(hidden - direct).mean() < 1 < 10 < np.abs(hidden - plain).mean()
    assert "no model is run" in vidette("run", "moved/r.jsonl", "--tiles").stderr
    assert "no model is run" not in vidette("run", "moved/r.jsonl", "--confidence", 0.5).stderr


def test_memory_does_not_grow_with_the_records():
    def peak(seconds):
        write_records(f"{seconds}.jsonl", [lambda time: drive(0)(time % 10)] * 4, seconds)
        outputs = ("--tracks", "t.csv", "--counts", "c.csv", "--every", "1m", "--report", "r.html")
        done = vidette("run", f"{seconds}.jsonl", *GATE, *outputs, "--profile")
        return int(done.stderr.split("Peak memory: ")[1].split()[0])

    assert peak(3000) < peak(300) + 4


def test_rows_that_are_added_to_an_older_table_fit_its_header():
    header = "source,time_s,time,duration_s,name,direction,label,count\n"
    Path("c.csv").write_text(header)
    done = vidette(
        "run", write_records("r.jsonl", [drive(0)], 10), *GATE, "--counts", "c.csv", "--append"
    )
    assert "earlier version" in done.stderr
    assert Path("c.csv").read_text().splitlines()[1] == "road.mp4,0.000,,10.000,gate,in,car,1"


def test_preview_draws_the_grid_the_shapes_and_the_paths(finder):
    walk = moving("walk.mkv", 40, rate=10)
    vidette("run", walk, "--model", finder, "--json", "r.jsonl")
    site = ("--line", "gate=250,0,250,100%", "--ignore", polygon(20, 120, 120, 190))
    pictures = {}
    for name, source in (
        ("records", ("r.jsonl",)),
        ("video", (walk,)),
        ("model", (walk, "--model", finder)),
    ):
        vidette("preview", *source, *site, "--out", f"{name}.png")
        pictures[name] = np.asarray(Image.open(f"{name}.png").convert("RGB"), int)
    drawn = pictures["records"]
    assert drawn.shape == (200, 320, 3)
    assert (drawn == pictures["model"]).all()
    assert np.abs(drawn[50, 70] - (255, 0, 0)).max() < 30  # The frame at 1 s.
    assert drawn[170, 250, 0] - drawn[170, 250, 2] > 80
    assert drawn[185, 30, 0] - drawn[185, 30, 1] > 30
    assert np.abs(drawn - pictures["video"])[66:70, 170:190].max() > 30  # The path.
    assert "outside" in vidette("preview", walk, "--line", "far=900,0,900,90").stderr
    assert "overwrite" in refusal("preview", "video.png", "--out", "video.png", status=2)


def test_a_job_file_can_count_its_own_records(finder):
    job = {"stages": {"model": str(finder), "confidence": 0.5}, "lines": {"gate": "100,0,100,100%"}}
    for name, source in (("direct", moving("walk.mkv", 40, rate=10)), ("again", "direct.jsonl")):
        Path("job.yaml").write_text(
            json.dumps(job | {"sources": {"road": source}, "outputs": {"json": f"{name}.jsonl"}})
        )
        vidette("run", "job.yaml")
    assert Path("again.jsonl").read_text() == Path("direct.jsonl").read_text()


def test_a_preview_names_the_video_that_is_missing():
    write_records("r.jsonl", [drive(0)], 1)
    assert "'road.mp4' was not found" in vidette("preview", "r.jsonl").stderr

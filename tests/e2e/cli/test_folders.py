"""Folders and numbered pictures."""

import os
import shutil
from pathlib import Path

import pytest
from support.cli import VIDETTE, command, notes, only_box, parse_records, refusal, run, table
from support.media import clip, ffmpeg, frame_times, picture, red_at

GATE = ("--line", "gate=100,0,100,200", "--counts", "counts.csv")


def frames(pattern, numbers=range(1, 31)):
    Path(pattern).parent.mkdir(parents=True, exist_ok=True)
    for index, number in enumerate(numbers):
        picture(red=red_at(index)).save(pattern % number)


def crossings():
    return sum(int(row["count"]) for row in table("counts.csv"))


@pytest.mark.parametrize(
    ("pattern", "source"),
    [("f/%06d.jpg", "f/%06d.jpg"), ("f/a%d.png", "f/a%d.png"), ("f/%d.png", "f")],
)
def test_frames_are_tracked_and_counted(finder, pattern, source):
    frames(pattern)
    records = run(source, finder, "--fps", "10", *GATE, "--out", "out.mp4")
    assert [record["pts_ns"] for record in records] == [n * 10**8 for n in range(30)]
    assert {found["tracking_id"] for record in records for found in record["objects"]} == {1}
    only_box(records[-1], red_at(29), 3)
    assert crossings() == 1
    assert len(frame_times("out.mp4")) == 30


def test_each_folder_of_frames_is_a_video(finder):
    frames("all/one/%d.png", range(3))
    frames("all/v1.2/%d.png", range(4))
    run("all", finder, "--fps", "5", "--out", "out")
    assert frame_times("out/one.mp4") == pytest.approx([0, 0.2, 0.4])
    assert len(frame_times("out/v1.2.mp4")) == 4


def test_gaps_and_bad_frames_are_said(finder):
    frames("%03d.png", [5, 6, 7, 20, 21])
    Path("006.png").write_bytes(b"")
    said = notes("%03d.png", finder)
    assert "from 5 to 21, only 5 have a file" in said
    assert "lost 1 of its 5 frames" in said
    assert "006.png" in said
    assert [record["pts_ns"] // 40_000_000 for record in run("%03d.png", finder)] == [0, 2, 3, 4]
    assert "no file fits" in refusal("run", "%04d.png", "--model", finder)


def test_counting_in_images_points_to_fps(finder):
    frames("f/%d.png", range(2))
    assert "set fps" in notes("f", finder, *GATE)


def test_a_folder_says_what_it_leaves_out(finder):
    frames("in/%d.png", [0])
    frames("elsewhere/%d.png", [0])
    ffmpeg("-f", "lavfi", "-i", "sine=d=0.1", "in/tone.wav")
    for name in ("notes.txt", ".hidden.png", "list.m3u8", *(f"x{n}.xml" for n in range(7))):
        Path("in", name).write_text("x")
    os.symlink("../elsewhere", "in/link")
    os.mkfifo("in/pipe.mp4")
    assert len(run("in", finder)) == 1
    said = notes("in", finder)
    for part in (
        "8 files whose names",
        "in/notes.txt",
        "and 3 more",
        "link to a folder: in/link",
        "in/.hidden.png",
        "in/list.m3u8",
        "in/pipe.mp4",
        "takes audio: in/tone.wav",
    ):
        assert part in said


def test_an_unreadable_subfolder_and_a_bad_file_spare_the_rest(finder):
    frames("disk/%d.png", [1, 3])
    Path("disk/2.mp4").write_bytes(b"\0" * 5000)
    os.mkdir("disk/lost+found", 0)
    ordinary = ("setpriv", "--bounding-set", "-dac_override,-dac_read_search") * (os.getuid() == 0)
    done = command(*ordinary, VIDETTE, "run", "disk", "--model", finder, "--json", "-", status=1)
    assert len(parse_records(done.stdout)) == 2
    assert "disk/lost+found (Permission denied)" in done.stderr
    assert "cannot read disk/2.mp4" in done.stderr


def test_names_that_are_not_utf8_stay_distinct(finder):
    os.mkdir("in")
    for name in (b"in/caf\xe9.mp4", b"in/caf\xe8.mp4"):
        shutil.copy(clip("a.mp4", frames=1), os.fsdecode(name))
    records = run("in", finder, "--out", "out")
    assert {record["source"] for record in records} == {r"in/caf\xE9.mp4", r"in/caf\xE8.mp4"}
    assert sorted(os.listdir(b"out")) == [b"caf\xe8.mp4", b"caf\xe9.mp4"]

from pathlib import Path

import pytest
from support.cli import refusal, vidette
from support.media import ffmpeg, moving, red_at
from support.scoring import read_mot

WALK = "".join(f"{frame},-1,{10.5 + frame},20,30,80,0.9,-1,-1,-1\n" for frame in range(1, 6))


def tracks(text, encoding="utf-8"):
    Path("det.txt").write_bytes(text.encode(encoding))
    return vidette("track", "det.txt", "--fps", "10").stdout


def test_a_walker_keeps_one_id():
    assert [line.split(",")[:2] for line in tracks(WALK).splitlines()] == [
        [str(n), "1"] for n in range(1, 6)
    ]


def test_files_as_people_save_them():
    expected = tracks(WALK)
    assert tracks("frame,id,x,y,w,h,score\n\n" + WALK.replace("\n", "\r\n"), "utf-16") == expected
    assert tracks(WALK.replace(",", ";").replace(".", ",")) == expected
    assert tracks(WALK.replace(",", "  ")) == expected
    assert tracks("".join(reversed(WALK.splitlines(keepends=True)))) == expected


def test_a_huge_gap_costs_no_time():
    assert tracks(WALK + "99999999,-1,1,1,9,9,1\n").endswith(
        "99999999,2,1.00,1.00,9.00,9.00,1.0000,-1,-1,-1\n"
    )


@pytest.mark.parametrize(
    "line", ["6,-1,1,2,3", "6,-1,a,2,3,4,1", "6.5,-1,1,2,3,4,1", "6,-1,1,2,nan,4,1"]
)
def test_a_bad_line_is_named(line):
    Path("det.txt").write_text(WALK + line)
    assert f"line 6: found '{line}'" in refusal("track", "det.txt", "--fps", "10")


def test_wrong_usage():
    Path("det.txt").write_text(WALK)
    assert "overwrite" in refusal("track", "det.txt", "--fps", "10", "--mot", "det.txt", status=2)
    assert "frame rate" in refusal("track", "det.txt", "--fps", "0", status=2)


def refined(*walks):
    """Each walk is its frames, and its x in a frame."""
    rows = (f"{frame},-1,{x(frame)},20,30,80,0.9\n" for frames, x in walks for frame in frames)
    Path("det.txt").write_text("".join(rows))
    vidette("track", "det.txt", "--fps", "10", "--refine", "--mot", "out.txt")
    return read_mot("out.txt")


def steadily(frame):
    return 100 + 5 * frame


def test_refining_fills_a_short_gap_from_both_sides():
    rows = refined((range(1, 21), steadily), (range(31, 51), steadily))
    assert rows[:, :2].tolist() == [[frame, 1] for frame in range(1, 51)]
    assert rows[:, 2] == pytest.approx(steadily(rows[:, 0]), abs=1)


def test_refining_joins_over_a_longer_gap_and_leaves_it_empty():
    rows = refined((range(1, 21), steadily), (range(45, 71), steadily))
    assert set(rows[:, 1]) == {1}
    assert not set(rows[:, 0]) & set(range(21, 45))
    assert rows[-1, 0] == 70


@pytest.mark.parametrize(
    ("frames", "x"),
    [
        (range(45, 71), lambda frame: steadily(frame) + 150),
        (range(45, 71), lambda frame: steadily(90 - frame)),
        (range(65, 91), steadily),
    ],
    ids=["elsewhere", "the other way", "too late"],
)
def test_refining_keeps_strangers_apart(frames, x):
    assert set(refined((range(1, 21), steadily), (frames, x))[:, 1]) == {1, 2}


def test_a_run_refines_a_video(finder):
    blackout = "drawbox=c=black:t=fill:enable='between(n,15,24)'"
    ffmpeg("-i", moving("walk.mkv", 40, rate=10), "-vf", blackout, "-c:v", "ffv1", "in.mkv")
    vidette("run", "in.mkv", "--model", finder, "--classes", "red", "--mot", "out.txt", "--refine")
    rows = read_mot("out.txt")
    assert rows[:, :2].tolist() == [[frame, 1] for frame in range(1, 41)]
    assert rows[:, 2] == pytest.approx([red_at(index)[0] for index in range(40)], abs=2)


def test_refining_keeps_the_frames_between_rare_inferences(finder):
    arguments = ("--classes", "red", "--interval", 4, "--mot", "out.txt", "--refine")
    vidette("run", moving("walk.mkv", 11, rate=2), "--model", finder, *arguments)
    assert read_mot("out.txt")[:, :2].tolist() == [[frame, 1] for frame in range(1, 12)]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("walk.mkv",), "'mot' is not set"),
        (("walk.mkv", "--mot", "out.txt", "--no-track"), "no tracks to refine"),
        (("videotestsrc is-live=true ! videoconvert", "--mot", "out.txt"), "is live"),
    ],
)
def test_what_cannot_be_refined(finder, arguments, words):
    moving("walk.mkv", 2)
    assert words in refusal("run", *arguments, "--refine", "--model", finder, status=2)

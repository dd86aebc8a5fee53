from pathlib import Path

import pytest
from support.cli import refusal, vidette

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

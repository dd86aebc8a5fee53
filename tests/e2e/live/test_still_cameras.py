"""--skip-still on cameras."""

from datetime import datetime
from itertools import pairwise

import pytest
from support.cameras import BALL, Camera
from support.nvr import Nvr
from support.processes import Run, event_types
from support.still_scenes import RATE, X264, parked, walker, yard

LINE = "50%,0,50%,100%"
X265 = ("libx265", "-preset", "ultrafast", "-x265-params", "keyint=50:scenecut=0:log-level=none")


@pytest.mark.parametrize("codec", [(*X264, "-g", 50, "-bf", 0), X265], ids=["h264", "h265"])
def test_a_walker_is_followed_from_the_edge_and_has_its_true_times(model, codec):
    camera = Camera().play(yard("yard.mp4", 400, parked, walker(260, 320), codec=codec))
    job = Run(camera.url, *model, "--skip-still", "--line", f"gate={LINE}")
    job.await_event("crossing")
    job.finish()
    records = job.frames()
    seen = [
        (record, one) for record in records for one in record["objects"] if one["label"] == "red"
    ]
    first, entering = seen[0]
    assert entering["x"] < 40
    before = [record for record in records if record["sequence"] < first["sequence"]]
    assert len(before) < 0.7 * first["sequence"]
    ids = {one["tracking_id"] for r in records for one in r["objects"] if one["label"] == "blue"}
    assert ids == {1}
    assert "offline" not in event_types(job.records())
    for (a, _), (b, _) in pairwise(seen):
        assert b["pts_ns"] - a["pts_ns"] == pytest.approx(
            (b["sequence"] - a["sequence"]) * 1e9 / RATE, abs=2e7
        )
    dated = [datetime.fromisoformat(record["utc"]).timestamp() for record in (first, seen[-1][0])]
    assert dated[1] - dated[0] == pytest.approx(
        (seen[-1][0]["pts_ns"] - first["pts_ns"]) / 1e9, abs=1
    )


def test_frames_that_come_decoded_are_all_used_with_a_note(model):
    job = Run(BALL.format(20), *model, "--skip-still")
    job.await_frames(10)
    job.finish()
    assert "every frame is decoded" in job.messages()


def test_the_nvr_records_all_and_counts_what_crosses(model):
    video = yard("yard.mp4", 400, walker(210, 270), codec=(*X264, "-g", 50, "-bf", 0))
    source = {"location": Camera().play(video).url, "lines": {"gate": LINE}}
    nvr = Nvr(model[1], {"yard": source}, {"skip-still": True}).start()
    (crossing,) = nvr.until(lambda: [one for one in nvr.events() if one["type"] == "crossing"])
    start, end = nvr.await_footage("yard", 6)
    assert start < crossing["time_ms"] < end + 3000
    assert nvr.camera("yard")["analyser"]["inferences"] < 80
    nvr.finish()

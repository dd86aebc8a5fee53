"""Results that travel beside the video: vdtmetamux, vdtbypass, vdtfilter and vdtcrop."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support.cli import box, only_box
from support.media import moving, picture, red_at
from support.pipelines import Gst, failure_of, launch, pipeline_of, play, records_of, split

HALF = "videoscale method=nearest-neighbour ! video/x-raw,width=160,height=100"


def beside(source, *branches, mux=""):
    forks = " ".join(f"t. ! queue ! {branch} ! mux.data_{i}" for i, branch in enumerate(branches))
    return f"{source} ! tee name=t {forks} t. ! queue ! vdtmetamux name=mux {mux}"


@pytest.mark.parametrize("kind", ["text", "video"])
def test_a_smaller_branch_is_scaled_onto_the_video(source, finder, kind):
    branch = f"{split(finder)} ! text/x-raw" if kind == "text" else f'vdtinfer model="{finder}"'
    records = records_of(beside(source, f"{HALF} ! {branch}"))
    assert len(records) == 20
    for index, record in enumerate(records):
        only_box(record, red_at(index), 1)


def test_a_branch_that_skips_frames_stalls_nothing(finder):
    source = f"vdtsource location={moving('in.mkv', 60)}"
    branch = f'videorate drop-only=true ! video/x-raw,framerate=1/1 ! vdtinfer model="{finder}"'
    records = records_of(
        beside(source, branch, mux="max-frames=4").replace("queue", "queue max-size-buffers=2")
    )
    assert len(records) == 60
    found = [index for index, record in enumerate(records) if record["objects"]]
    assert len(found) >= 2
    for index in found:
        only_box(records[index], red_at(index), 0.01)


def test_a_branch_that_gives_nothing_stalls_nothing(source):
    assert (
        len(
            records_of(
                beside(
                    source, "valve drop=true drop-mode=forward-sticky-events", mux="max-frames=2"
                )
            )
        )
        == 20
    )


@pytest.fixture
def nested():
    image = picture(red=(40, 40, 160, 120))
    image.paste((0, 255, 0), (80, 60, 120, 100))
    image.paste((0, 0, 255), (260, 20, 280, 60))
    image.save("in.png")
    return "vdtsource location=in.png"


def test_branches_add_to_the_same_parent_without_doubling_it(nested, finder):
    first = f'{nested} ! vdtinfer model="{finder}" classes=red'
    chained = split(finder, "inference-region=roi-list", post="classes=green")
    (record,) = records_of(
        beside(first, f"{chained} ! text/x-raw", f'vdtinfer model="{finder}" classes=blue')
    )
    red, blue = record["objects"]
    only_box(red, (80, 60, 40, 40), 0.6)
    assert box(blue) == [260, 20, 20, 40]
    assert len({red["id"], blue["id"], red["objects"][0]["id"]}) == 3


def test_stored_records_go_back_onto_their_video(source, finder):
    stored = records_of(f'{source} ! vdtinfer model="{finder}" ! vdttrack')
    stored[3]["custom"] = {"note": ["kept"]}
    Path("stored.jsonl").write_text("".join(json.dumps(record) + "\n" for record in stored))
    text = "filesrc location=stored.jsonl blocksize=100 ! text/x-raw,format=utf8 ! mux."
    assert records_of(f"{text} {source} ! vdtmetamux name=mux") == stored
    Path("stored.jsonl").write_text('{"schema": 1, "objects": 7}\n')
    assert "objects" in failure_of(f"{text} {source} ! vdtmetamux name=mux ! fakesink")


def test_the_bypass_gets_the_results_on_its_own_pixels(source, finder):
    description = (
        f'vdtbypass name=net model="{finder}" {source} ! tee name=t t. ! queue ! {HALF} ! '
        "net.sink_model t. ! queue name=full ! net.sink_bypass"
    )
    records = records_of(f"{description} net.src_model ! fakesink net.src_bypass")
    assert len(records) == 20
    for index, record in enumerate(records):
        only_box(record, red_at(index), 1)

    memories = {"full": [], "end": []}

    def note(pad, info):
        memories[pad.get_parent().name].append(info.get_buffer().peek_memory(0))
        return Gst.PadProbeReturn.OK

    with pipeline_of(f"{description} net.src_bypass ! fakesink name=end") as pipeline:
        for name in memories:
            pipeline.get_by_name(name).get_static_pad("sink").add_probe(
                Gst.PadProbeType.BUFFER, note
            )
        assert play(pipeline) is None
    assert len(memories["end"]) == 20
    assert list(map(hash, memories["full"])) == list(map(hash, memories["end"]))


def test_each_side_of_the_bypass_works_alone(source, finder):
    net = f'vdtbypass name=net model="{finder}" {source}'
    only_box(records_of(f"{net} ! net.sink_model net.src_model")[5], red_at(5), 0.01)
    assert len(records_of(f"{net} ! net.sink_bypass net.src_bypass")) == 20


def test_a_filter_sets_aside_and_a_later_one_brings_back(nested, finder):
    def labels(filters):
        return [
            found["label"]
            for found in records_of(f'{nested} ! vdtinfer model="{finder}" ! {filters}')[0][
                "objects"
            ]
        ]

    assert labels("vdtfilter classes=red,blue ! vdtfilter min-size=30") == ["red"]
    assert labels("vdtfilter filter-class=1") == ["green"]
    assert labels("vdtfilter confidence-threshold=0.95") == []
    assert labels("vdtfilter classes=red ! vdtfilter reset-enable=true classes=blue") == ["blue"]


def test_each_object_becomes_a_picture(nested, finder):
    launch(
        f'{nested} ! vdtinfer model="{finder}" ! vdtcrop aspect-ratio=0/1 ! videoconvert ! '
        "pngenc ! multifilesink location=crop%d.png"
    )
    crops = {
        Image.open(path).size: np.array(Image.open(path).convert("RGB"))
        for path in Path().glob("crop*.png")
    }
    assert set(crops) == {(160, 120), (40, 40), (20, 40)}
    assert (crops[40, 40] == (0, 255, 0)).all()
    assert (crops[20, 40] == (0, 0, 255)).all()


def test_what_is_found_in_a_crop_goes_under_its_object(nested, finder):
    (record,) = records_of(
        f'vdtbypass name=net model="{finder}" classes=green {nested} ! vdtinfer model="{finder}" ! '
        "vdtfilter classes=red ! tee name=t "
        "t. ! queue ! vdtcrop ! net.sink_model t. ! queue ! net.sink_bypass net.src_bypass"
    )
    (red,) = record["objects"]
    only_box(red, (80, 60, 40, 40), 0.6)

"""Pipelines from other frameworks, with only their elements renamed."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import tiny_models
from support.cli import only_box
from support.media import moving, picture, red_at
from support.pipelines import PUBLISH, failure_of, launch, published, records_of

RED = "videotestsrc num-buffers=3 pattern=red ! video/x-raw,format=RGB,width=64,height=64"


def out(index):
    return PUBLISH.replace("out", str(index))


def test_a_preprocessor_and_a_model_feed_a_tracker(finder):
    start = f"vdtsource location={moving('in.mkv')} ! vdtpreprocess"
    rest = f'! vdtinfer model="{finder}" ! queue ! vdttrack'
    records = records_of(f"{start} tensor-width=320 tensor-height=320 {rest}")
    assert len(records) == 20
    for i, record in enumerate(records):
        only_box(record, red_at(i), 1)
        assert record["objects"][0]["tracking_id"] == 1
    assert "Set model-info" in failure_of(f"{start} inference-interval=2 {rest} ! fakesink")


@pytest.mark.parametrize("before", ["", "vdtpreprocess !"])
def test_muxed_streams_without_a_name_get_one(finder, before):
    core = f'vdtstreammux name=mux output-mode=container ! {before} vdtinfer model="{finder}"'
    ends = [f"{RED} ! mux.sink_{i} demux.src_{i} ! queue ! vdttrack ! {out(i)}" for i in (0, 3)]
    launch(" ".join([f"{core} ! vdtstreamdemux name=demux", *ends]))
    for i in (0, 3):
        found = [(r["source"], r["objects"][0]["label"]) for r in published(f"{i}.jsonl")]
        assert found == [(f"stream-{i}", "red")] * 3


def test_tensors_are_demuxed_and_decoded_for_each_stream(finder):
    core = f'vdtstreammux name=mux ! vdtpreprocess ! vdtinfer model="{finder}" batch-size=2'
    streams = {0: (20, (320, 200), 25), 1: (7, (640, 360), 10)}
    ends = [
        f"vdtsource location={moving(f'{i}.mkv', *form)} ! tee name=t{i} "
        f"t{i}. ! queue ! mux.sink_{i} t{i}. ! queue ! vdtmetamux name=m{i} ! {out(i)} "
        f"demux.src_{i} ! queue ! vdtpostprocess ! text/x-raw ! m{i}."
        for i, form in streams.items()
    ]
    launch(" ".join([f"{core} ! vdtstreamdemux name=demux", *ends]))
    for index, (count, _size, _rate) in streams.items():
        records = published(f"{index}.jsonl")
        assert [record["source"] for record in records] == [f"{index}.mkv"] * count
        for i, record in enumerate(records):
            only_box(record, red_at(i), 1)


@pytest.mark.parametrize("backend", ["tensorflow", "onnxrt"])
def test_gstinferences_names_for_backends(finder, backend):
    records = records_of(f'{RED} ! vdtinfer model="{finder}" backend={backend}')
    assert records[0]["objects"][0]["label"] == "red"


def test_vdtclassify_gives_all_of_a_top_k_that_was_asked_for(finder):
    picture().save("in.png")
    model = tiny_models.fixed("c.onnx", {"scores": np.array([[0.7, 0.2, 0.06, 0.04]])})
    info = {"family": "classification", "input": {"normalization": "0..1"}}

    def scores(properties="", **output):
        Path("c.json").write_text(json.dumps({**info, "output": output}))
        chain = f'vdtdetect model="{finder}" ! vdtclassify model={model} {properties}'
        (record,) = records_of(f"vdtsource location=in.png ! {chain}")
        return [own["confidence"] for own in record["objects"][0]["classifications"]]

    assert scores(top_k=3) == scores("results=3") == [0.7, 0.2, 0.06]
    assert scores("confidence-threshold=0.1", top_k=3) == [0.7, 0.2]
    assert scores() == [0.7]

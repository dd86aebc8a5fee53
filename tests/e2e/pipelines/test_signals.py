"""Decoding in the application, through the process-* signals."""

import json
import shlex
import sys

import numpy as np
import pytest
from onnx import TensorProto
from support import tiny_models
from support.cli import BUILD, ROOT, command, only_box, parse_records
from support.media import ffmpeg, moving, picture, red_at
from support.pipelines import PUBLISH, Vidette, pipeline_of, play, published, split

BULK = PUBLISH.replace("method", "bulk=true method")


@pytest.fixture
def decoded(finder):
    def decode(signal, handler, model=finder, source="in.png", post="", error=None):
        picture().save("in.png")
        with pipeline_of(
            f"vdtsource location={source} ! {split(model, post=post)} ! {BULK}"
        ) as pipeline:
            pipeline.get_by_name("post").connect(signal, handler)
            failure = play(pipeline)
        assert error in failure if error else failure is None
        return None if error else published()[0]

    return decode


def giving(*entries):
    def handler(_element, _frame, _mlparam, results):
        for entry in entries:
            results.append(entry)
        return True

    return handler


def test_the_examples_in_python_and_c_find_the_rectangle(examples, finder):
    flags = shlex.split(command("pkg-config", "--cflags", "--libs", "gstreamer-1.0").stdout)
    library = (f"-I{ROOT}/include", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lvidette")
    command(
        "gcc",
        "-Wall",
        "-Wextra",
        "-Werror",
        examples / "callbacks/decode.c",
        *flags,
        *library,
        "-o",
        "decode",
    )
    moving("in.mkv", 5)
    for program in ([sys.executable, examples / "callbacks/decode.py"], ["./decode"]):
        records = parse_records(command(*program, "in.mkv", finder).stdout)
        assert len(records) == 5
        for index, record in enumerate(records):
            only_box(record, red_at(index), 0.01)
    assert records[0]["objects"][0]["extra"] == {"class": 0}


def test_tensors_are_lent_and_outlive_the_pipeline(decoded):
    seen = {}

    def handler(_element, frame, mlparam, _results):
        seen.update(
            tensor=frame.get_tensor(0),
            again=frame.get_tensor(0),
            count=len(frame),
            fields=mlparam.to_string(),
        )
        return True

    decoded("process-object-detection", handler)
    assert np.shares_memory(seen["tensor"], seen["again"])
    assert (seen["count"], seen["tensor"].shape) == (1, (1, 7, 3))
    assert seen["tensor"][0, :5, 0] == pytest.approx([112, 140, 96, 64, 0.9])
    for field in (
        "input-tensor-width=(uint)320",
        "input-region-y=(int)60",
        "input-region-height=(int)200",
        "timestamp=(guint64)0",
        "sequence-num-entries=(uint)1",
    ):
        assert field in seen["fields"]


def test_detections_keep_their_colour_landmarks_and_parameters(decoded):
    eye = Vidette.Keypoint("eye", 50, x=0.5, y=0.25)
    found = Vidette.Detection(
        "face", 80, 0x102030FF, 0.25, 0.1, 0.75, 0.5, [eye], {"age": 31, "mood": "fine"}
    )
    record = decoded("process-object-detection", giving(found))
    only_box(record, (80, 20, 160, 80), 0.01)
    (face,) = record["objects"]
    assert (face["confidence"], face["extra"]) == (0.8, {"age": 31, "mood": "fine"})
    assert face["color"] == "0x102030FF"
    assert (face["keypoints"][0]["x"], face["keypoints"][0]["y"]) == (160, 50)


def test_classifications_are_sorted_and_cut(decoded):
    entries = [
        Vidette.Classification(name, score) for name, score in (("a", 30), ("b", 90), ("c", 60))
    ]
    record = decoded("process-image-classification", giving(*entries), post="results=2")
    assert [found["label"] for found in record["classifications"]] == ["b", "c"]


def test_sound_classifications(decoded):
    ffmpeg("-f", "lavfi", "-i", "sine=d=1:r=16000", "in.wav")
    model = tiny_models.fixed(
        "ear.onnx", {"odd": np.zeros((1, 2, 2, 2, 2), np.float32)}, (1, 16000)
    )
    record = decoded(
        "process-audio-classification", giving(Vidette.Classification("hum", 70)), model, "in.wav"
    )
    assert [(found["label"], found["confidence"]) for found in record["classifications"]] == [
        ("hum", 0.7)
    ]


def test_poses(decoded):
    head, foot = (
        Vidette.Keypoint("head", 90, x=0.5, y=0.1),
        Vidette.Keypoint("foot", 90, x=0.25, y=0.9),
    )
    record = decoded(
        "process-pose-estimation",
        giving(Vidette.Pose("walker", 90, [head, foot], [Vidette.KeypointLink(foot, head)])),
    )
    only_box(record, (80, 20, 80, 160), 0.01)
    assert record["objects"][0]["links"] == [[1, 0]]


def test_segmentation_and_depth(decoded):
    record = decoded(
        "process-segmentation", giving(Vidette.Segmentation(["sky", "sky", "sea", ""], [], 2, 2))
    )
    assert {
        found["label"]: found["mask"]["area"] for found in record["segmentation"]["classes"]
    } == {"sky": 32000, "sea": 16000}
    record = decoded(
        "process-depth-estimation", giving(Vidette.DepthMap(np.arange(6.0).reshape(2, 3), [], 2, 3))
    )
    assert record["depth"]["values"] == [0, 1, 2, 3, 4, 5]


def test_tensors_are_written_for_the_next_model(finder):
    op = tiny_models.Builder()
    op("Identity", "boxes", name="output0")
    form = (TensorProto.FLOAT, [1, 7, 1])
    op.save("next.onnx", {"boxes": form}, {"output0": form}, tiny_models.COLOURS)

    def first_column(_element, frame, _mlparam, output):
        output.get_tensor(0)[:] = frame.get_tensor(0)[:, :, :1]
        return True

    with pipeline_of(
        f"vdtsource location={moving('in.mkv', 1)} ! {split(finder)} ! vdtinfer model=next.onnx ! "
        f"vdtpostprocess module=yolov8 ! {PUBLISH}"
    ) as pipeline:
        pipeline.get_by_name("post").connect("process-tensors", first_column)
        assert play(pipeline) is None
    only_box(published()[0], red_at(0), 0.01)


def test_a_set_module_wins(decoded):
    record = decoded(
        "process-image-classification",
        giving(Vidette.Classification("no", 99)),
        post="module=yolov8",
    )
    assert (record["classifications"], record["objects"][0]["label"]) == ([], "red")


def test_a_handler_that_fails_or_gives_nonsense_is_an_error(decoded):
    decoded("process-object-detection", lambda *_: False, error="process-object-detection failed")
    decoded(
        "process-segmentation",
        giving(Vidette.Segmentation(["a"], [], 3, 3)),
        error="3 columns and 3 rows",
    )


def test_each_frames_results_are_signalled(source, finder):
    records = []
    with pipeline_of(f'{source} ! vdtinfer name=net model="{finder}" ! fakesink') as pipeline:
        pipeline.get_by_name("net").connect(
            "new-inference-string", lambda _, text: records.append(json.loads(text))
        )
        assert play(pipeline) is None
    assert [record["objects"][0]["x"] for record in records] == [red_at(i)[0] for i in range(20)]

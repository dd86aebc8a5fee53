"""Classes in the user's own words."""

import json
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto
from PIL import Image
from support.cli import box, command, iou, notes, refusal, run, table, vidette
from support.media import clip, picture
from support.pipelines import records_of, split
from support.tiny_models import Builder, fixed

PIECES = ["!", "<|startoftext|>", "<|endoftext|>", "a</w>", "red</w>", "sky</w>", "r", "e", "d</w>"]
BOXES = {"a red": (16, 16, 32, 64), "a sky": (80, 32, 32, 32)}


def text_half():
    """Embeds the words red and sky as the first and the second axis."""
    Path("vocab.json").write_text(json.dumps({piece: i for i, piece in enumerate(PIECES)}))
    Path("merges.txt").write_text("#version: 0.2\nr e\nre d</w>\ns k\nsk y</w>\n")
    op = Builder()
    ids = op("Cast", "input_ids", to=TensorProto.INT64)
    op("ReduceSum", op("Gather", 3 * np.eye(9)[:, 4:6], ids), [1], keepdims=0, name="embedding")
    op.save(
        "text.onnx",
        {"input_ids": (TensorProto.FLOAT, ["n", 6])},
        {"embedding": (TensorProto.FLOAT, ["n", 2])},
    )


@pytest.fixture
def owl(_in_own_folder):
    text_half()
    picture((128, 128)).save("in.png")
    centred = [(x + w / 2, y + h / 2, w, h) for x, y, w, h in BOXES.values()]
    outputs = {
        "class_embeds": np.array([[[9 + np.log(9), 0, -9], [0, 9, -9]]]),
        "pred_boxes": np.array([centred]) / 128,
    }
    Path("owl.json").write_text('{"family": "owlvit"}')
    return fixed("owl.onnx", outputs, (1, 3, 128, 128))


def found_in(record):
    return [(o["label"], o["class_id"], o["confidence"], tuple(box(o))) for o in record["objects"]]


def test_prompts_are_the_classes_everywhere(owl):
    expected = [("A  Red", 1, 0.9, BOXES["a red"]), ("a sky", 0, 0.5, BOXES["a sky"])]
    assert found_in(run("in.png", owl, "--prompts", "a sky, A  Red")[0]) == expected
    chosen = 'prompts="a sky,A  Red"'
    for elements in (f"vdtdetect model={owl} {chosen}", split(owl, post=chosen)):
        assert found_in(records_of(f"vdtsource location=in.png ! {elements}")[0]) == expected
    Path("words.txt").write_text("a sky\nA  Red\n")
    assert found_in(run("in.png", owl, "--labels", "words.txt")[0]) == expected


def test_they_are_tracked_counted_and_hidden(owl):
    noise = np.random.default_rng(0).integers(0, 256, (128, 128, 3), np.uint8)
    job = {
        "sources": str(clip("in.mp4", image=Image.fromarray(noise))),
        "stages": [{"model": owl, "prompts": ["a red", "a sky"]}],
        "zones": {"all": "0,0,128,0,128,128,0,128"},
        "rules": {"alarm": {"classes": ["a red"], "zone": "all"}},
        "outputs": {"events": "events.csv"},
    }
    Path("job.yaml").write_text(json.dumps(job))
    vidette("run", "job.yaml")
    alarms = [row for row in table("events.csv") if row["type"] == "rule"]
    assert [(row["label"], row["tracking_id"]) for row in alarms] == [("a red", "1")]

    Image.fromarray(noise).save("in.png")
    run("in.png", owl, "--prompts", "a red,a sky", "--blur", "a red", "--out", "out.png")
    hidden = np.asarray(Image.open("out.png").convert("RGB"))
    assert hidden[20:70, 20:44].std() < noise.std() / 3


def test_text_is_encoded_once(owl):
    before = run("in.png", owl, "--prompts", "a red")
    Path("vocab.json").unlink()
    assert run("in.png", owl, "--prompts", "a red") == before
    assert "vocab.json" in refusal("run", "in.png", "--model", owl, "--prompts", "a sky")


def test_an_embedder_that_reads_text_classifies(finder):
    text_half()
    picture().save("in.png")
    Path("e.json").write_text('{"family": "embedding", "input": {"normalization": "-1..1"}}')
    model = fixed("e.onnx", {"embedding": np.array([[1, 0.99]])}, (1, 3, 32, 32))
    (record,) = run("in.png", finder, "--then", model, "--prompts", "sky,red")
    share = 1 / (1 + np.exp(-117.33 * 0.01 / np.hypot(1, 0.99)))
    found = [(own["label"], own["confidence"]) for own in record["objects"][0]["classifications"]]
    assert found == [
        ("red", pytest.approx(share, abs=1e-3)),
        ("sky", pytest.approx(1 - share, abs=1e-3)),
    ]
    assert "has one prompt" in notes("in.png", model, "--prompts", "red")
    assert "embedding" in run("in.png", model)[0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "needs prompts"),
        (("--prompts", "a red,A RED"), "is given twice"),
        (("--prompts", "a a a a red"), "is too long: the model reads 4 tokens"),
        (("--prompts", "a red", "--labels", "coco"), "leave the labels out"),
        (("--prompts", "a red", "--classes", "red"), "has no class 'red'"),
    ],
)
def test_wrong_prompts_are_refused(owl, arguments, cause):
    assert cause in refusal("run", "in.png", "--model", owl, *arguments, status=2)


def test_other_models_take_no_prompts(finder):
    assert "takes no prompts" in refusal(
        "run", "x.png", "--model", finder, "--prompts", "a", status=2
    )


@pytest.mark.long
def test_real_models_find_a_tripod_and_tell_vehicles_apart(shared, yolox):
    options = {"timeout": 900}
    grab = ("ffmpeg", "-v", "error", "-i", shared / "data/video/vtest.avi", "-frames:v", 1, "a.png")
    command(*grab)
    found = run("a.png", "owlvit-base", "--prompts", "a tripod,a forklift", **options)[0]["objects"]
    assert (found[0]["label"], iou(box(found[0]), (460, 340, 68, 142)) > 0.6) == ("a tripod", True)
    words = ("--then", "siglip-base", "--prompts", "a red bus,a blue bus,a yellow bus")
    (record,) = run(shared / "data/images/bus.jpg", yolox, "--classes", "bus", *words, **options)
    assert record["objects"][0]["classifications"][0]["label"] == "a blue bus"

"""Each kind of description is read, in order of trust, and `inspect` says which one counted."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import tiny_models
from support.cli import only_box, refusal, run, vidette
from support.media import RED, picture

LOGITS = np.log(np.float32([[0.02, 0.6, 0.3, 0.08]])) + 5
IMAGENET = '{"input": {"normalization": "imagenet"}}'


def facts(model, *arguments):
    """From each name to its value and its origin."""
    rows = vidette("inspect", model, *arguments).stdout.splitlines()
    return {
        row[:14].strip(): re.fullmatch(r"(.*?)(?: +\((.*)\))?", row[15:]).groups() for row in rows
    }


def classifier(output=LOGITS):
    picture().save("in.png")
    return tiny_models.fixed("m.onnx", {"logits": output}, (1, 3, "h", "w"))


def classes(model, *arguments):
    found = run("in.png", model, *arguments)[0]["classifications"]
    return [(entry["label"], round(entry["confidence"], 3)) for entry in found]


def test_the_amd_model_info():
    model = classifier()
    Path("names.txt").write_text("a\nb\nc\nd\n")
    described = {
        "task_type": "classification",
        "adapter": "classification",
        "input": {
            "name": "images",
            "shape": [1, 3, 200, 224],
            "format": "NCHW",
            "letterbox": False,
        },
        "output": {"num_classes": 4, "top_k": 3},
        "labels": "names.txt",
    }
    Path("m.json").write_text(json.dumps(described))
    assert classes(model) == [("b", 0.6), ("c", 0.3)]
    assert classes(model, "--confidence", "0") == [("b", 0.6), ("c", 0.3), ("d", 0.08)]
    assert facts(model)["size"] == ("224x200", "m.json")
    assert facts(model)["normalization"] == ("0..1", "m.json")


def test_probabilities_get_no_second_softmax():
    model = classifier(np.float32([[0.02, 0.6, 0.3, 0.08]]))
    assert classes(model, "--model-info", IMAGENET) == [("1", 0.6), ("2", 0.3)]
    table = vidette(
        "run", "in.png", "--model", model, "--model-info", IMAGENET, "--csv", "-"
    ).stdout
    assert table.splitlines()[1] == "in.png,0,0,0.000000,,m,1,1,0.6000,,,,,,,,,"


def test_an_embedding_is_not_taken_for_classes():
    assert "could be classification" in refusal(
        "run", "in.png", "--model", classifier(), "--model-info", IMAGENET
    )


def test_gstreamers_modelinfo():
    model = classifier()
    text = (
        "[modelinfo]\nversion=1.0\ngroup-id=classification-generic-out\n"
        "[images]\nid=in\ntype=float32\ndims=1,3,96,128\ndir=input\nranges=-1.0,1.0\n"
    )
    Path("m.onnx.modelinfo").write_text(text)
    assert facts(model)["normalization"] == ("-1..1", "m.onnx.modelinfo")
    assert facts(model)["size"][0] == "128x96"
    assert classes(model)[0] == ("1", 0.6)
    Path("m.onnx.modelinfo").write_text(text.replace("1.0\ngroup", "2.0\ngroup"))
    assert "has the version '2.0'" in refusal("run", "in.png", "--model", model)


def test_hugging_face_configs():
    model = classifier()
    config = {
        "model_type": "x",
        "architectures": ["XForImageClassification"],
        "id2label": dict(enumerate("abcd")),
    }
    processor = {
        "size": {"shortest_edge": 256},
        "do_center_crop": True,
        "crop_size": 224,
        "resample": 3,
    }
    Path("config.json").write_text(json.dumps(config))
    Path("preprocessor_config.json").write_text(
        json.dumps({**processor, "image_mean": [0.5] * 3, "do_normalize": False})
    )
    found = {name: value for name, (value, _) in facts(model).items()}
    expected = {
        "size": "224x224",
        "crop fraction": "0.875",
        "filter": "smooth-bicubic",
        "normalization": "0..1",
    }
    assert found | expected == found


def test_the_first_source_of_each_fact_wins(finder):
    Path("m.onnx").write_bytes(finder.read_bytes())

    def labels(*arguments):
        return facts("m.onnx", *arguments)["labels"]

    assert labels() == ("3: red, green, blue", "the model's metadata")
    Path("metadata.yaml").write_text("task: detect\nnames:\n  0: a\n  1: b\n  2: c\n")
    assert labels() == ("3: a, b, c", "metadata.yaml")
    Path("info.json").write_text('{"labels": ["d", "e", "f"]}')
    assert labels("--model-info", "info.json") == ("3: d, e, f", "info.json")
    Path("names").write_text("g\nh\ni")
    assert labels("--model-info", "info.json", "--labels", "names") == ("3: g, h, i", "names")


def test_json_labels_colour_and_filter(finder):
    image = picture()
    image.paste((0, 0, 255), (200, 20, 260, 90))
    image.save("in.png")
    Path("labels.json").write_text('[{"id": 0, "label": "otter", "color": "0x00FF00FF"}]')
    (record,) = run("in.png", finder, "--labels", "labels.json", "--out", "out.png")
    only_box(record, RED, 0.01)
    assert record["objects"][0]["color"] == "0x00FF00FF"
    assert Image.open("out.png").getpixel((64, 100)) == (0, 255, 0)


def test_a_misspelt_key_is_refused(finder):
    assert "has the key 'meen'" in refusal(
        "run", "x.png", "--model", finder, "--model-info", '{"input": {"meen": 1}}'
    )


def test_a_written_model_info_says_the_same(finder):
    given = (
        '{"input": {"resize": "center-crop", "crop_fraction": 0.9, "normalization": "imagenet"}}'
    )
    before = facts(finder, "--model-info", given, "--write-info", "info.json")
    after = facts(finder, "--model-info", "info.json")
    assert {name: fact[0] for name, fact in after.items()} == {
        name: fact[0] for name, fact in before.items()
    }
    assert after["normalization"] == ("imagenet", "info.json")


@pytest.mark.parametrize(
    ("name", "resample"), [("smooth-bilinear", Image.BILINEAR), ("smooth-bicubic", Image.BICUBIC)]
)
def test_the_dumped_input_is_what_pillow_makes(finder, name, resample):
    noise = Image.fromarray(np.random.default_rng(0).integers(40, 216, (500, 1000, 3), np.uint8))
    noise.save("in.png")
    info = json.dumps({"input": {"filter": name, "normalization": "imagenet"}})
    vidette(
        "inspect", finder, "--model-info", info, "--sample", "in.png", "--dump-input", "out.png"
    )
    expected = Image.new("RGB", (320, 320), (114, 114, 114))
    expected.paste(noise.resize((320, 160), resample), (0, 80))
    assert (
        abs(
            np.asarray(Image.open("out.png").convert("RGB")).astype(int) - np.asarray(expected)
        ).max()
        <= 1
    )


def test_a_model_that_cannot_be_decoded_still_shows_its_tensors():
    done = vidette(
        "inspect", tiny_models.fixed("m.onnx", {"odd": np.zeros((2, 3, 4, 5))}), status=1
    )
    assert "odd float32[2,3,4,5]" in done.stdout
    assert "fits no known family" in done.stderr


def test_labels_pasted_from_elsewhere(finder):
    picture().save("in.png")
    Path("names").write_text('// Mine\n[{"id": 0.0, "label": "rot"}]\n')
    assert run("in.png", finder, "--labels", "names")[0]["objects"][0]["label"] == "rot"
    Path("names").write_text('```json\n["a", "b", "c"]\n```\n')
    assert "Markdown" in refusal("run", "in.png", "--model", finder, "--labels", "names")


def normalised(model, pixel=(64, 128, 192)):
    vidette("inspect", model, "--write-info", "info.txt")
    given = json.loads(Path("info.txt").read_text())["input"]
    return (np.array(pixel) * given["scale"] - given["mean"]) / given["std"]


PIXEL, MEAN, STD = np.array([64, 128, 192]), [0.485, 0.456, 0.406], [0.48, 0.47, 0.46]
PROCESSOR = {"size": 224, "image_mean": MEAN, "image_std": STD}


@pytest.mark.parametrize(
    ("name", "config", "expected"),
    [
        ("preprocessor", {**PROCESSOR, "include_top": True}, (PIXEL / 255 - MEAN) / STD / STD),
        (
            "preprocessor",
            {**PROCESSOR, "rescale_offset": True, "rescale_factor": 1 / 127.5},
            (PIXEL / 127.5 - 1 - MEAN) / STD,
        ),
        ("preprocessor", {**PROCESSOR, "do_flip_channel_order": True}, PIXEL / 255),
        ("processor", {"image_processor": PROCESSOR}, (PIXEL / 255 - MEAN) / STD),
    ],
)
def test_the_steps_of_transformers_processors(name, config, expected):
    Path("config.json").write_text(
        '{"model_type": "x", "architectures": ["ForImageClassification"]}'
    )
    Path(f"{name}_config.json").write_text(json.dumps(config))
    assert normalised(classifier()) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("metadata", "output", "family", "resize"),
    [
        (
            {"task": "semantic"},
            np.ones((1, 64, 64), np.uint8),
            "semantic-segmentation",
            "letterbox",
        ),
        ({"task": "depth"}, np.ones((1, 1, 64, 64)), "depth", "stretch"),
        ({"task": "detect", "head": "RTDETRDecoder"}, np.zeros((1, 300, 6)), "rt-detr", "stretch"),
        (
            {"task": "detect", "description": "Ultralytics rt-detr-l model trained on C:\\o'k"},
            np.full((1, 300, 7), 0.1),
            "rt-detr",
            "stretch",
        ),
    ],
)
def test_ultralytics_other_tasks(metadata, output, family, resize):
    metadata = {**metadata, "names": "{0: 'a', 1: 'b', 2: 'c'}"}
    found = facts(tiny_models.fixed("m.onnx", {"output0": output}, (1, 3, 64, 64), metadata))
    chosen = [found[name][0] for name in ("family", "resize", "normalization")]
    assert chosen == [family, resize, "0..1"]

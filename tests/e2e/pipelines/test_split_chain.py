"""vdtpreprocess ! vdtinfer ! vdtpostprocess, and what it can give."""

from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto
from PIL import Image
from support import tiny_models
from support.cli import box, only_box, parse_records, run
from support.media import RED, ffmpeg, moving, picture, red_at
from support.pipelines import PUBLISH, failure_of, launch, published, records_of, split


@pytest.mark.parametrize(
    "model",
    [
        "detect/yolox_nano.onnx",
        "agpl/yolov8n_256_quant_pc_ii_seg_coco-st.tflite",
        "agpl/yolov8n_256_quant_pc_uf_pose_coco-st.tflite",
        "classify/mobilenet_v2_1.0_224_quant.tflite",
        "segment/deeplabv3_257_mv_gpu.tflite",
    ],
)
def test_the_chain_the_element_and_the_command_agree_on_real_video(shared, street, model):
    model = shared / "models" / model
    backend = "onnxruntime" if model.suffix == ".onnx" else "litert"
    chain = records_of(
        f'vdtsource location="{street}" ! ' + split(model, infer=f"backend={backend}")
    )
    single = records_of(
        f'vdtsource location="{street}" ! vdtinfer model="{model}" backend={backend} '
        "input-shape=native"
    )
    assert len(chain) == 8
    assert (
        chain
        == single
        == run(street, model, "--backend", backend, "--no-track", "--input-shape", "native")
    )


def test_they_agree_on_sound(shared):
    sound, model = shared / "data/audio/Dog1.wav", shared / "models/audio/yamnet.tflite"
    chain = records_of(f'vdtsource location="{sound}" ! ' + split(model, infer="backend=litert"))
    assert chain == run(sound, model, "--backend", "litert")
    assert "Dog" in {event["label"] for record in chain for event in record.get("events", [])}


@pytest.mark.parametrize("batch", [1, 4])
def test_text_is_the_record_and_each_batch_item_finds_its_frame(source, batch):
    model = tiny_models.finder("finder.onnx", (320, 320), batch=batch)
    records = parse_records(launch(f"{source} ! {split(model)} ! text/x-raw ! fdsink").stdout)
    assert len(records) == 20
    for index, record in enumerate(records):
        only_box(record, red_at(index), 0.01)


def test_frames_that_the_interval_skips_still_get_a_record(source, finder):
    records = records_of(f"{source} ! {split(finder, pre='inference-interval=3')}")
    assert [record["inferred"] for record in records] == [i % 3 == 0 for i in range(20)]


def test_each_object_is_decoded_and_mapped_back(finder):
    image = picture(red=(40, 40, 160, 120))
    image.paste((0, 255, 0), (80, 60, 120, 100))
    image.save("in.png")
    first = f'vdtsource location=in.png ! vdtinfer model="{finder}" classes=red'
    (record,) = records_of(
        f"{first} ! " + split(finder, "inference-region=roi-list", post="classes=green")
    )
    (parent,) = record["objects"]
    only_box(parent, (80, 60, 40, 40), 0.6)


def test_a_batch_of_streams_gives_each_its_own_record(source, finder):
    moving("wide.mkv", 7, (640, 200))
    records = records_of(
        f"{source} ! mux.sink_0 vdtsource location=wide.mkv ! mux.sink_1 vdtstreammux name=mux ! "
        f"{split(finder)}"
    )
    for name, count in (("in.mkv", 20), ("wide.mkv", 7)):
        own = [record for record in records if record["source"] == name]
        assert len(own) == count
        for index, record in enumerate(own):
            only_box(record, red_at(index), 0.01)


@pytest.mark.parametrize("between", ["", "vdtpostprocess module=tensor ! "])
def test_one_model_feeds_another(source, finder, between):
    op = tiny_models.Builder()
    op("Gather", "images", [2, 1, 0], axis=1, name="swapped")
    form = (TensorProto.FLOAT, [1, 3, 320, 320])
    op.save("swap.onnx", {"images": form}, {"swapped": form})
    Path("swap.json").write_text('{"family": "raw", "input": {"resize": "letterbox"}}')
    records = records_of(
        f"{source} ! vdtpreprocess ! vdtinfer model=swap.onnx ! "
        f'{between}vdtinfer model="{finder}" ! vdtpostprocess'
    )
    for index, record in enumerate(records):
        only_box(record, red_at(index), 0.01)
    assert [record["objects"][0]["label"] for record in records] == ["blue"] * 20


def test_tensors_that_do_not_fit_are_named(source, finder):
    error = failure_of(
        f'{source} ! vdtpreprocess ! vdtinfer model="{finder}" ! vdtinfer model="{finder}" ! '
        "vdtpostprocess ! fakesink"
    )
    assert "[1,7,3]" in error
    assert "320" in error


def test_the_mask_is_clear_but_for_the_results_in_their_colour(finder):
    picture().save("in.png")
    Path("labels.json").write_text('[{"id": 0, "label": "r", "color": "0x00FF00FF"}]')
    launch(
        f"vdtsource location=in.png ! {split(finder, post='labels=labels.json')} ! "
        "video/x-raw,format=RGBA ! pngenc ! filesink location=mask.png"
    )
    mask = np.array(Image.open("mask.png"))
    x, y, width, height = RED
    assert mask.shape == (200, 320, 4)
    assert mask[y + height // 2, x].tolist() == [0, 255, 0, 255]
    assert mask[y + height // 2, x + width // 2, 3] == 0
    assert not mask[y + height + 3 :, :, 3].any()


def test_enlarged_video_equals_the_commands(shared):
    model = shared / "models/superres/espcn_x3.onnx"
    Image.open(shared / "data/images/parrot.jpg").resize((100, 80)).save("in.png")
    run("in.png", model, "--out", "command.png", "--backend", "onnxruntime")
    launch(
        f"vdtsource location=in.png ! {split(model, infer='backend=onnxruntime')} ! videoconvert ! "
        "pngenc ! filesink location=chain.png"
    )
    chain, command = (
        np.array(Image.open(name).convert("RGB"), int) for name in ("chain.png", "command.png")
    )
    assert chain.shape == (240, 300, 3)
    assert np.abs(chain - command).mean() < 1  # Their colour is scaled by different filters.


def test_stabilisation_holds_a_box_until_it_has_moved_far(source, finder):
    records = records_of(f"{source} ! {split(finder, post='bbox-stabilization=true')}")
    # 60 pixels wide and 4 a frame: the overlap falls under 0.7 on the third step.
    assert [box(record["objects"][0])[0] for record in records[:7]] == [20, 20, 20, 32, 32, 32, 44]


def test_the_results_are_upright_for_a_rotated_video(finder):
    moving("flat.mkv", 2)
    ffmpeg("-i", "flat.mkv", "-crf", 5, "-pix_fmt", "yuv420p", "flat.mp4")
    ffmpeg("-display_rotation", 90, "-i", "flat.mp4", "-c", "copy", "turned.mp4")
    records = records_of(f"vdtsource location=turned.mp4 ! {split(finder)}")
    only_box(records[0], (48, 320 - 80, 40, 60), 1)


def test_upstreams_decoder_reads_our_tensors_and_drives_our_tracker(finder):
    moving("square.mkv", 10, (320, 320))
    Path("names.txt").write_text("red\ngreen\nblue\n")
    launch(
        f'vdtsource location=square.mkv ! vdtinfer model="{finder}" ! '
        f"yolov8tensordec label-file=names.txt ! vdttrack ! vdtoverlay ! {PUBLISH}"
    )
    records = published()
    for index, record in enumerate(records):
        only_box(record, red_at(index), 3)
    assert [(r["objects"][0]["label"], r["objects"][0]["tracking_id"]) for r in records] == [
        ("red", 1)
    ] * 10

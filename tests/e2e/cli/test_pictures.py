"""Geometry and pixels: a red rectangle is found, and drawn, where it is."""

from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto
from PIL import Image, ImageOps
from support import tiny_models
from support.cli import only_box, run
from support.media import RED, clip, ffmpeg, first_frame, frame_times, picture, probe


def assert_shows_upright_picture(pixels, size=(320, 200)):
    assert pixels.shape[1::-1] == size
    assert pixels[56:104, 72:152].reshape(-1, 3).mean(0) == pytest.approx([255, 0, 0], abs=5)
    assert pixels[130:, 180:].reshape(-1, 3).mean(0) == pytest.approx([90, 90, 90], abs=2)


@pytest.mark.parametrize("red", [(300, 100, 250, 200), (0, 0, 1000, 483), (900, 400, 100, 83)])
@pytest.mark.parametrize("resize", ["letterbox", "letterbox-top-left", "stretch"])
def test_odd_padding_and_boxes_at_the_edge(red, resize):
    model = tiny_models.finder("finder.onnx", (640, 640))
    Path("finder.json").write_text(f'{{"input": {{"resize": "{resize}"}}}}')
    picture((1000, 483), red).save("in.png")
    only_box(run("in.png", model)[0], red, 0.8)


def test_a_box_that_reaches_into_the_padding_is_clipped():
    output = np.zeros((1, 5, 8400), np.float32)
    output[0, :, 0] = [320, 214.5, 64, 100, 0.9]  # The picture starts at row 165.
    picture((1000, 483)).save("in.png")
    record = run("in.png", tiny_models.fixed("m.onnx", {"output0": output}))[0]
    only_box(record, (450, 0, 100, 99.5 * 483 / 309), 0.01)


@pytest.mark.parametrize("kind", ["FLOAT16", "UINT8", "INT8"])
@pytest.mark.parametrize("nhwc", [False, True])
def test_input_types_and_layouts(kind, nhwc):
    model = tiny_models.finder("m.onnx", (320, 224), kind=getattr(TensorProto, kind), nhwc=nhwc)
    picture().save("in.png")
    only_box(run("in.png", model)[0], RED, 0.01)


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("a.jpg", "RGB", {}),
        ("a.jpg", "RGB", {"progressive": True, "subsampling": 0}),
        ("a.jpg", "RGB", {"subsampling": 1}),
        ("a.jpg", "CMYK", {}),
        ("a.png", "RGBA", {}),
        ("a.png", "P", {}),
        ("a.bmp", "RGB", {}),
        ("a.tiff", "RGB", {}),
        ("misnamed.png", "RGB", {"format": "JPEG"}),
    ],
)
def test_image_formats(finder, name, mode, options):
    picture((321, 201)).convert(mode, dither=Image.Dither.NONE).save(name, **options)
    (record,) = run(name, finder, "--out", "out.png")
    only_box(record, RED, 1.5)
    assert "tracking_id" not in record["objects"][0]
    assert Image.open("out.png").size == (321, 201)


@pytest.mark.parametrize("size", [(320, 200), (320, 320)])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(finder, orientation, size):
    exif = Image.Exif()
    exif[0x0112] = {6: 8, 8: 6}.get(orientation, orientation)
    picture(size).save("undone.jpg", exif=exif, quality=95)
    exif[0x0112] = orientation
    ImageOps.exif_transpose(Image.open("undone.jpg")).save("in.jpg", exif=exif, quality=95)

    only_box(run("in.jpg", finder, "--out", "out.jpg")[0], RED, 1)
    shown = ImageOps.exif_transpose(Image.open("out.jpg"))
    assert_shows_upright_picture(np.asarray(shown), size)


@pytest.mark.parametrize("out", ["out.mp4", "out.mkv"])
@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_rotation_tags_are_applied_once(finder, degrees, out):
    clip("stored.mp4", image=picture().rotate(-degrees, expand=True))
    ffmpeg("-display_rotation", degrees, "-i", "stored.mp4", "-c", "copy", "in.mp4")
    assert_shows_upright_picture(first_frame("in.mp4"))

    for record in run("in.mp4", finder, "--out", out):
        assert (record["width"], record["height"]) == (320, 200)
        only_box(record, RED, 1)
    assert_shows_upright_picture(first_frame(out))


@pytest.mark.parametrize("size", [(641, 481), (426, 226)])
@pytest.mark.parametrize(
    "options",
    [
        ("-pix_fmt", "yuv420p", "-colorspace", "bt709"),
        ("-pix_fmt", "yuv420p", "-colorspace", "smpte170m", "-color_range", "pc"),
        ("-pix_fmt", "yuv422p", "-colorspace", "bt709", "-color_range", "pc"),
        ("-pix_fmt", "yuv420p10le", "-colorspace", "bt709"),
        ("-pix_fmt", "yuv444p"),
        ("-pix_fmt", "gray"),
        ("-pix_fmt", "bgr0"),
    ],
    ids=" ".join,
)
def test_flat_colours_reach_the_model_and_the_output(size, options):
    colour = [120] * 3 if "gray" in options else [200, 60, 120]
    image = Image.new("RGB", size, tuple(colour))
    codec = "libvpx-vp9" if options[1].startswith("yuv") else "ffv1"
    name = clip("in.mkv", "-c:v", codec, "-lossless", "1", *options, image=image, frames=2)

    record = run(name, tiny_models.meter("meter.onnx"), "--out", "out.mp4")[0]
    seen = {found["class_id"]: (found["confidence"] - 0.3) * 510 for found in record["objects"]}
    assert [seen[channel] for channel in range(3)] == pytest.approx(colour, abs=2)
    shown = first_frame("out.mp4")
    assert shown.shape[1::-1] == (size[0] // 2 * 2, size[1] // 2 * 2)
    assert shown[-10, -10] == pytest.approx(colour, abs=4)


def test_a_grey_image_gets_coloured_boxes():
    Image.new("L", (200, 200), 120).save("in.jpg")
    run("in.jpg", tiny_models.meter("meter.onnx"), "--out", "out.png")
    pixels = np.asarray(Image.open("out.png")).astype(int)
    assert pixels[-5, -5] == pytest.approx([120] * 3, abs=2)
    assert np.ptp(pixels, axis=2).max() > 150


def test_non_square_pixels(finder):
    clip("in.mp4", "-vf", "scale=160:200,setsar=2")
    only_box(run("in.mp4", finder, "--out", "out.mp4")[0], (32, 48, 48, 64), 1)
    assert (
        probe("out.mp4", "stream=display_aspect_ratio")["streams"][0]["display_aspect_ratio"]
        == "8:5"
    )


def test_size_change_midway(finder):
    clip("small.h264")
    clip("large.h264", image=picture().resize((640, 400)))
    Path("in.h264").write_bytes(Path("small.h264").read_bytes() + Path("large.h264").read_bytes())
    records = run("in.h264", finder, "--out", "out.mp4")
    assert [record["width"] for record in records] == [320] * 10 + [640] * 10
    for record in records:
        only_box(record, [value * record["width"] / 320 for value in RED], 2)
        assert record["objects"][0]["tracking_id"] == 1
    assert len(frame_times("out.mp4")) == 20


def test_a_picture_past_the_size_limit_is_refused(finder):
    Image.new("L", (16400, 8)).save("wide.png")
    assert run("wide.png", finder, status=1) == []

"""Kinds of image file."""

import io
from pathlib import Path

import numpy as np
import pytest
import vidette as api
from PIL import Image, ImageOps
from support.cli import notes, only_box, refusal, run
from support.media import RED, clip, picture


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("rgb coded.jpg", "RGB", {"keep_rgb": True}),
        (
            "several.jpg",
            "RGB",
            {"format": "MPO", "save_all": True, "append_images": [picture((90, 60))]},
        ),
        ("jpeg.tif", "RGB", {"compression": "jpeg"}),
        ("ycbcr.tif", "YCbCr", {"compression": "jpeg"}),
        ("inks.tif", "CMYK", {"compression": "tiff_lzw"}),
        ("big.tif", "RGB", {"big_tiff": True}),
        ("lossy.webp", "RGB", {"quality": 95}),
        ("lossless.webp", "RGBA", {"lossless": True}),
        ("a.gif", "RGB", {}),
        ("a.ppm", "RGB", {}),
    ],
)
def test_kinds_give_one_untracked_record(finder, name, mode, options):
    picture().convert(mode).save(name, **options)
    (record,) = run(name, finder)
    only_box(record, RED, 1.5)
    assert "tracking_id" not in record["objects"][0]
    assert notes(name, finder) == ""


@pytest.mark.parametrize("ending", ["png", "webp", "tif"])
def test_orientation(finder, ending):
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = {6: 8, 8: 6}.get(orientation, orientation)
        picture().save("undone.png", exif=exif)
        stored = ImageOps.exif_transpose(Image.open("undone.png"))
        exif[0x0112] = orientation
        Image.fromarray(np.asarray(stored)).save(f"{orientation}.{ending}", exif=exif)
    Path("undone.png").unlink()
    records = run(".", finder)
    assert len(records) == 8
    for record in records:
        assert record["width"] == 320, record["source"]
        only_box(record, RED, 1.5)


def test_webp_whose_exif_starts_as_in_jpeg(finder):
    exif = Image.Exif()
    exif[0x0112] = 6
    # Pillow takes one "Exif" off.
    picture().rotate(90, expand=True).save("a.webp", exif=b"Exif\0\0" + exif.tobytes())
    assert b"Exif\0\0" in Path("a.webp").read_bytes()
    only_box(run("a.webp", finder)[0], RED, 1.5)


def test_avif(finder):
    (record,) = run(clip("a.avif", "-c:v", "libaom-av1", "-crf", "10", frames=1), finder)
    only_box(record, RED, 1.5)
    assert "tracking_id" not in record["objects"][0]


def test_a_motion_photo_is_its_picture(finder):
    photo = io.BytesIO()
    picture().save(photo, "JPEG")
    Path("in.jpg").write_bytes(photo.getvalue() + Path(clip("moving.mp4")).read_bytes())
    (record,) = run("in.jpg", finder)
    only_box(record, RED, 1.5)


@pytest.mark.parametrize(("name", "kind"), [("a.png", "u2"), ("a.tif", "u2"), ("a.tif", "f4")])
def test_narrow_deep_grey_is_stretched(finder, name, kind):
    ramp = np.tile(np.arange(256), (32, 1))
    Image.fromarray((7500 + 4 * ramp).astype(kind)).save(name)
    (seen,) = [frame.image[..., 0].astype(int) for frame in api.run(name, finder)]
    assert np.abs(seen - ramp).max() <= 4
    assert "stretched" in notes(name, finder)


def test_deep_grey_that_uses_its_range_is_kept(finder):
    ramp = np.tile(np.arange(30, 220), (32, 1))
    Image.fromarray((257 * ramp).astype("u2")).save("a.png")
    (seen,) = [frame.image[..., 0].astype(int) for frame in api.run("a.png", finder)]
    assert np.abs(seen - ramp).max() <= 1
    assert notes("a.png", finder) == ""


@pytest.mark.parametrize(("name", "said"), [("a.tif", "first of its 2 pages"), ("a.png", ".apng")])
def test_further_pictures_are_mentioned(finder, name, said):
    picture().save(name, save_all=True, append_images=[picture(red=(0, 0, 9, 9))])
    (record,) = run(name, finder)
    only_box(record, RED, 1)
    assert said in notes(name, finder)


@pytest.mark.parametrize("ending", ["jpg", "png", "tif", "webp", "bmp"])
def test_a_cut_image_is_never_taken_for_whole(finder, ending):
    noise = np.random.default_rng(0).integers(0, 255, (200, 320, 3), np.uint8)
    Image.fromarray(noise).save(f"a.{ending}")
    data = Path(f"a.{ending}").read_bytes()
    Path(f"a.{ending}").write_bytes(data[: len(data) // 2])
    said = notes(f"a.{ending}", finder, status=None)
    assert f"a.{ending}" in said
    assert "cut short" in said


def test_text_is_no_picture(finder):
    Path("a.jpg").write_text("<html><body>404 Not Found</body></html>\n" * 20)
    assert "cannot read a.jpg" in refusal("run", "a.jpg", "--model", finder)

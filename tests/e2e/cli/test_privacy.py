"""What a hidden output holds, and what is said about it. Fine stripes stand for a secret."""

import json
import logging
from pathlib import Path

import numpy as np
import pytest
import vidette as package
from PIL import Image
from support import tiny_models
from support.cli import box, command, iou, refusal, run, table, vidette
from support.media import clip, ffmpeg, first_frame, picture

TRIANGLE = "0,0,50%,0,0,100%"


def striped(*reds, size=(320, 200)):
    """Grey with stripes all over, and red in the boxes."""
    pixels = np.full((size[1], size[0], 3), 60, np.uint8)
    for x, y, width, height in reds:
        pixels[y : y + height, x : x + width] = (170, 0, 0)
    pixels[0::4] += 80
    pixels[1::4] += 80
    return Image.fromarray(pixels)


def is_sharp(path, x, y):
    """Whether a square of 8 pixels has its stripes."""
    rows = first_frame(path)[y : y + 8, x : x + 8].mean(axis=(1, 2))
    contrast = np.abs(rows[2:] - rows[:-2]).mean()
    assert not 12 < contrast < 50
    return contrast >= 50


def contents(path):
    shown = ("-show_streams", "-show_format", "-show_chapters")
    return json.loads(command("ffprobe", "-v", "error", "-of", "json", *shown, path).stdout)


def kinds_of_tracks(path):
    return sorted(stream["codec_type"] for stream in contents(path)["streams"])


@pytest.fixture
def segmenter():
    model = tiny_models.segmenter("segmenter.onnx")
    Path("info.json").write_text('{"input": {"resize": "stretch", "normalization": "0..1"}}')
    return model, "--model-info", "info.json"


@pytest.mark.parametrize("reader", ["ffmpeg", "gstreamer"])
@pytest.mark.parametrize(("source", "out"), [("mp4", "mp4"), ("mp4", "mov"), ("mkv", "mkv")])
def test_a_video_keeps_nothing_that_its_input_said(finder, reader, source, out):
    picture().save("cover.jpg")
    Path("words.srt").write_text("1\n00:00:00,000 --> 00:00:00,300\nSECRET\n")
    Path("chapters.txt").write_text(
        ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=3\ntitle=SECRET\n"
    )
    inputs = ["-i", clip("plain.mp4"), "-f", "lavfi", "-i", "sine=d=0.4", "-i", "words.srt"]
    inputs += ["-i", "chapters.txt", "-i", "cover.jpg"]
    tracks = ["-map", 0, "-map", 1, "-map", 2, "-map_chapters", 3, "-c:v", "copy", "-c:a", "aac"]
    if source == "mp4":
        tracks += ["-map", 4, "-disposition:v:1", "attached_pic", "-c:s", "mov_text"]
    else:
        tracks += ["-attach", "cover.jpg", "-metadata:s:t", "mimetype=image/jpeg"]
    tags = ["-metadata", "location=+48.8577+002.2950/", "-metadata", "date=1987"]
    for key in ("title", "artist", "comment"):
        tags += ["-metadata", f"{key}=SECRET", "-metadata:s:a", f"{key}=SECRET"]
    ffmpeg(*inputs, *tracks, *tags, f"in.{source}")
    secrets = (b"SECRET", Path("cover.jpg").read_bytes(), b"48.85")
    assert all(secret in Path(f"in.{source}").read_bytes() for secret in secrets[:2])

    run(f"in.{source}", finder, "--reader", reader, "--blur", "red", "--out", f"out.{out}")
    assert not any(secret in Path(f"out.{out}").read_bytes() for secret in secrets)
    assert kinds_of_tracks(f"out.{out}") == ["audio", "video"]
    said = contents(f"out.{out}")
    assert said["chapters"] == []
    assert not {"location", "date"} & {key.lower() for key in said["format"]["tags"]}


@pytest.mark.parametrize("reader", ["ffmpeg", "gstreamer"])
def test_captions_inside_the_video_track_are_left_out(shared, finder, reader):
    source = shared / "data/media/ax_fragmented_captions.mp4"
    assert b"GA94" in source.read_bytes()
    run(source, finder, "--reader", reader, "--blur", "red", "--out", "out.mp4")
    assert b"GA94" not in Path("out.mp4").read_bytes()


@pytest.mark.parametrize("reader", ["ffmpeg", "gstreamer"])
@pytest.mark.parametrize("out", ["out.jpg", "out.png"])
def test_an_image_keeps_no_exif_xmp_or_comment(finder, reader, out):
    exif = Image.Exif()
    exif[0x013B] = exif[0x010E] = "SECRET"  # The artist and the description.
    picture().save("in.jpg", exif=exif, comment="SECRET", xmp=b"<x>SECRET</x>")
    run("in.jpg", finder, "--reader", reader, "--blur", "red", "--out", out, "--snapshots", "best")
    for path in (Path(out), Path("best/in_0.jpg")):
        assert b"SECRET" not in path.read_bytes()
        assert not Image.open(path).getexif()


def test_mute_drops_the_sound(finder):
    clip("in.mp4", "-c:a", "aac", "-shortest", before=("-f", "lavfi", "-i", "sine"))
    run("in.mp4", finder, "--out", "loud.mp4")
    run("in.mp4", finder, "--mute", "--out", "mute.mp4")
    assert kinds_of_tracks("loud.mp4") == ["audio", "video"]
    assert kinds_of_tracks("mute.mp4") == ["video"]


@pytest.mark.parametrize("style", ["--blur", "--pixelate"])
@pytest.mark.parametrize("out", ["out.png", "out.mp4"])
def test_a_map_hides_its_class_and_nothing_between(segmenter, style, out):
    image = striped((16, 16, 64, 64), (232, 120, 64, 64))
    image.save("in.png")
    source = "in.png" if out == "out.png" else clip("in.mp4", image=image, frames=3)
    run(source, *segmenter, style, "red", "--out", out)
    for x, y in ((16, 16), (72, 72), (232, 120), (288, 176)):
        assert not is_sharp(out, x, y)
    assert is_sharp(out, 152, 96)
    run(source, *segmenter, style, "background", "--out", out)
    assert is_sharp(out, 44, 44)
    assert not any(is_sharp(out, x, y) for x, y in ((152, 96), (0, 192), (312, 0), (312, 192)))


def test_a_chained_map_hides_in_snapshots_too(finder, segmenter):
    image = striped((96, 48, 96, 96))
    image.paste((0, 0, 255), (88, 40, 200, 44))
    image.paste((0, 0, 255), (88, 148, 200, 152))
    image.save("in.png")
    outputs = ("--out", "out.png", "--snapshots", "best", "--tracks", "t.csv")
    run("in.png", finder, "--classes", "blue", "--then", *segmenter, "--blur", "red", *outputs)
    assert not is_sharp("out.png", 140, 92)
    assert is_sharp("out.png", 20, 92)
    assert not is_sharp(table("t.csv")[0]["snapshot"], 60, 60)


@pytest.mark.parametrize(
    "model",
    ["segment/deeplabv3_257_mv_gpu.tflite", "agpl/yolov8n_256_quant_pc_ii_seg_coco-st.tflite"],
)
def test_real_masks_hide_the_people_at_the_bus(shared, model):
    source = shared / "data/images/bus.jpg"
    run(source, shared / "models" / model, "--blur", "person", "--out", "out.png")

    def detail(path, part):
        return np.abs(np.diff(np.array(Image.open(path).convert("L").crop(part), int))).mean()

    for face in ((110, 420, 155, 475), (268, 420, 305, 470)):
        assert detail("out.png", face) < 0.2 * detail(source, face)
    house = (100, 20, 700, 150)
    assert detail("out.png", house) > 0.9 * detail(source, house)


def test_an_enlargement_does_not_bring_back_what_was_hidden(shared, finder):
    striped((96, 48, 64, 64)).save("in.png")
    larger = ("--model", shared / "models/superres/espcn_x3.onnx", "--draw")
    run("in.png", finder, *larger, "--blur", "red", "--hide-area", TRIANGLE, "--out", "out.png")
    rows = first_frame("out.png").mean(axis=2)
    contrast = [
        np.ptp(rows[3 * y : 3 * y + 12, 3 * x]) for x, y in ((140, 90), (20, 140), (280, 9))
    ]
    assert max(contrast[:2]) < 12 < 50 < contrast[2]


def test_a_model_that_says_no_place_is_refused(finder):
    picture().save("in.png")
    scores = {"scores": np.array([[0.8, 0.1, 0.1]], np.float32)}
    names = {**tiny_models.COLOURS, "task": "classify"}
    namer = tiny_models.fixed("namer.onnx", scores, (1, 3, 32, 32), names)
    for models in ((namer,), (finder, "--classes", "blue", "--then", namer)):
        arguments = ("in.png", "--model", *models, "--blur", "red", "--out", "out.png")
        assert "cannot hide 'red'" in refusal("run", *arguments, status=2)


@pytest.mark.parametrize("turn", [0, 90])
def test_fixed_areas_are_those_of_the_upright_picture(finder, turn):
    stored = clip("stored.mp4", image=striped().rotate(-turn, expand=True), frames=3)
    ffmpeg("-display_rotation", turn, "-i", stored, "-c", "copy", "in.mp4")
    corner = "280,160,320,160,320,200,280,200"
    run("in.mp4", finder, "--hide-area", TRIANGLE, "--hide-area", corner, "--out", "out.mp4")
    assert not any(is_sharp("out.mp4", *at) for at in ((0, 0), (128, 8), (4, 176), (312, 192)))
    assert all(is_sharp("out.mp4", *at) for at in ((120, 120), (240, 8), (256, 176)))


def test_areas_in_a_job_file_and_in_python_reach_every_picture(finder):
    striped((16, 16, 40, 40)).save("in.png")
    Path("job.yaml").write_text(f"""
sources: [{{location: in.png, outputs: {{hide-area: [[[280, 0], [320, 0], [320, 90]]]}}}}]
stages: {finder}
outputs: {{out: out.png, snapshots: best, hide-area: "{TRIANGLE}"}}
""")
    vidette("run", "job.yaml")
    assert not is_sharp("out.png", 8, 8)
    assert not is_sharp("out.png", 308, 8)
    assert not is_sharp("best/in_0.jpg", 16, 16)
    for frame in package.run("in.png", finder, hide_area=[TRIANGLE], out="python.png"):
        Image.fromarray(frame.image).save("frame.png")
    for path in ("python.png", "frame.png"):
        assert not is_sharp(path, 8, 8)
        assert is_sharp(path, 308, 8)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (("--hide-area", "0,0,9,9"), 2, "3 to 256 corners"),
        (("--hide-area", "400,0,500,0,500,90"), 1, "outside the 320x200 picture"),
        (("--contact-sheet", "sheet.jpg"), 2, "nothing to hide"),
        (("--blur", "red", "--contact-sheet", "sheet.gif"), 2, "ends in .jpg"),
        (("--blur", "red", "--contact-sheet", "in-2.jpg"), 2, "overwrite"),
        (("--blur", "red", "--contact-sheet", "in.jpg"), 2, "overwrite"),
    ],
)
def test_wrong_usage_writes_nothing(finder, arguments, status, words):
    picture().save("in-2.jpg")
    common = ("run", "in-2.jpg", "--model", finder, "--out", "out.png")
    assert words in refusal(*common, *arguments, status=status)
    assert not Path("out.png").exists()


def test_inputs_in_which_nothing_was_hidden_are_named_also_when_resuming(finder, caplog):
    Path("in").mkdir()
    striped((16, 16, 40, 40)).save("in/found.png")
    striped().save("in/missed.png")
    clip("in/missed.mp4", image=striped(), frames=2)
    for resumes in (False, True):
        said = vidette("run", "in", "--model", finder, "--blur", "red", "--out", "out").stderr
        assert ("3 of 3 files were finished" in said) == resumes
        named = said.split("Nothing was hidden in 2 inputs")[1].split("\n")[1:]
        assert named == ["  in/missed.mp4", "  in/missed.png", ""]
    with caplog.at_level(logging.WARNING):
        list(package.run(["in/found.png", "in/missed.png"], finder, blur=["red"], out="more"))
    assert "nothing was hidden in in/missed.png" in caplog.text
    assert "found.png" not in caplog.text


def test_a_contact_sheet_has_pages_of_hidden_and_outlined_frames(finder):
    def tile(page, index):
        x, y = 8 + 328 * (index % 6), 8 + 288 * (index // 6)
        Image.open(page).crop((x, y + 40, x + 320, y + 280)).save("tile.png")
        return first_frame("tile.png")

    def is_alarming(pixels):
        return pixels[220, 310, 0] > 150

    Path("in").mkdir()
    for index in range(49):
        striped((96, 48, 60, 60)).save(f"in/{index}.png")
    run("in", finder, "--blur", "red", "--contact-sheet", "sheet.jpg")
    assert Image.open("sheet.jpg").size == (8 + 6 * 328, 8 + 8 * 288)
    assert Image.open("sheet-2.jpg").size == (8 + 328, 8 + 288)
    for page, index in (("sheet.jpg", 47), ("sheet-2.jpg", 0)):
        pixels = tile(page, index)
        assert not is_sharp("tile.png", 120, 72)
        assert is_sharp("tile.png", 240, 72)
        assert (pixels[78, 80:90, 1] - pixels[78, 80:90, 0]).max() > 100
        assert not is_alarming(pixels)

    empty = clip("empty.mp4", image=striped(), frames=40)
    run(empty, finder, "--blur", "red", "--contact-sheet", "empty.jpg")
    assert [is_alarming(tile("empty.jpg", index)) for index in range(12)] == [1] * 10 + [0] * 2


@pytest.mark.parametrize("chained", [False, True])
def test_faces_are_found_in_a_photo_that_lies_any_way_up(shared, yolox, chained):
    faces = (shared / "models/face/yunet_n_320_320.onnx", "--confidence", 0.7)
    models = (yolox, "--classes", "person", "--then", *faces) if chained else faces
    photo = Image.open(shared / "data/images/grace_hopper.bmp")
    face = Image.new("L", photo.size)
    face.paste(255, (165, 110, 355, 340))
    Path("in").mkdir()
    for turn in (0, 90, 180, 270):
        photo.rotate(turn, expand=True).save(f"in/{turn}.png")
    for record in run("in", *models, "--blur", "face", "--out", "out"):
        name = Path(record["source"])
        left, top, right, bottom = part = face.rotate(int(name.stem), expand=True).getbbox()
        objects = record["objects"][0]["objects"] if chained else record["objects"]
        assert [
            iou(box(one), (left, top, right - left, bottom - top)) > 0.6 for one in objects
        ] == [1]
        before, after = (
            np.abs(np.diff(np.array(Image.open(path).convert("L").crop(part), int))).mean()
            for path in (name, Path("out", name.name))
        )
        assert after < 0.2 * before


def test_a_map_hides_what_moves_between_two_inferences(segmenter):
    for index in range(7):
        striped((16 + 32 * index, 80, 48, 48)).save(f"in{index}.png")
    ffmpeg("-i", "in%d.png", "-c:v", "ffv1", "-pix_fmt", "bgr0", "in.mkv")
    run("in.mkv", *segmenter, "--interval", 3, "--blur", "red", "--out", "out.mp4")
    ffmpeg("-i", "out.mp4", "-start_number", 0, "out%d.png")
    for index in range(7):
        assert not is_sharp(f"out{index}.png", 36 + 32 * index, 100), index
    assert is_sharp("out0.png", 200, 100)

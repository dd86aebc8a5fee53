"""Blurring and pixelating, of a red patch whose stripes are the secret."""

import numpy as np
import pytest
from PIL import Image
from support.cli import run, table
from support.media import ffmpeg


def stripes(path, x, y=60):
    """The contrast between neighbouring pairs of rows of the patch."""
    patch = np.array(Image.open(path).convert("L"), int)[y : y + 36, x : x + 40]
    return abs(patch[0::4].mean() - patch[2::4].mean())


@pytest.mark.parametrize(
    "arguments",
    [("--blur",), ("--pixelate",), ("--no-track", "--blur"), ("--interval", 5, "--blur")],
)
def test_no_frame_shows_it(finder, arguments):
    for index in range(18):
        pixels = np.full((200, 320, 3), 90, np.uint8)
        if index >= 2:  # It comes between two inferences, and the detector misses it in frame 10.
            x = 20 + 8 * index
            pixels[60:96, x : x + 40] = (90, 0, 0) if index == 10 else (160, 0, 0)
            pixels[60:96:4, x : x + 40] = pixels[61:96:4, x : x + 40] = (
                (190, 90, 90) if index == 10 else (255, 90, 90)
            )
        Image.fromarray(pixels).save(f"in{index}.png")
    ffmpeg("-i", "in%d.png", "-c:v", "ffv1", "-pix_fmt", "bgr0", "in.mkv")
    run("in.mkv", finder, *arguments, "red", "--out", "out.mp4")
    ffmpeg("-i", "out.mp4", "-start_number", 0, "out%d.png")
    for index in range(2, 18):
        assert stripes(f"in{index}.png", 20 + 8 * index) > 60
        assert stripes(f"out{index}.png", 20 + 8 * index) < 6, index
    assert np.abs(np.array(Image.open("out15.png"), int)[150:] - 90).max() < 6


def test_snapshots_are_hidden_too_and_nothing_is_drawn_unasked(finder):
    pixels = np.full((200, 320, 3), 90, np.uint8)
    pixels[60:96, 100:140] = (160, 0, 0)
    pixels[60:96:4, 100:140] = pixels[61:96:4, 100:140] = (255, 90, 90)
    Image.fromarray(pixels).save("in.png")
    run(
        "in.png",
        finder,
        "--blur",
        "red",
        "--out",
        "out.png",
        "--snapshots",
        "best",
        "--tracks",
        "t.csv",
    )
    assert stripes(table("t.csv")[0]["snapshot"], 4, 4) < 6
    assert (np.array(Image.open("out.png"))[:50] == 90).all()
    run("in.png", finder, "--blur", "red", "--draw", "--out", "out.png")
    assert (np.array(Image.open("out.png"))[:50] != 90).any()

"""Videos and images from other projects' test suites, against FFmpeg and Pillow."""

import csv

import numpy as np
import pytest
import vidette as api
from PIL import Image, ImageOps
from support import tiny_models
from support.media import first_frame, probe

HDR = {"smpte2084", "arib-std-b67"}
GROUPS = 8


def by_pillow(path):
    image = ImageOps.exif_transpose(Image.open(path))
    if image.mode.startswith("I"):
        return np.stack([np.asarray(image, float)] * 3, axis=2)
    return np.asarray(image.convert("RGB"), float)


def ffmpeg_times(path):
    """In the order in which its decoder gives the frames."""
    frames = probe(path, "frame=best_effort_timestamp_time")["frames"]
    return [float(frame.get("best_effort_timestamp_time", "nan")) for frame in frames]


def coarse(pixels):
    """Converters differ in how they enlarge chroma, which shows only in single pixels."""
    image = Image.fromarray(pixels.astype(np.uint8))
    return np.asarray(image.reduce(min(8, *image.size)), float)


def check_pixels(path, seen):
    if (path.name.startswith(("pil_", "ex_")) and path.suffix != ".avif") or path.suffix == ".jpg":
        expected = by_pillow(path)
        if Image.open(path).mode.startswith("I"):  # Stretched.
            return expected.std() == 0 or np.corrcoef(expected.flat, seen.flat)[0, 1] > 0.97
        return np.abs(expected - seen).mean() < 0.6
    (stream, *_) = probe(path, "stream=color_transfer,color_space,height")["streams"]
    if stream.get("color_transfer") in HDR:  # Tone-mapped.
        return np.corrcoef(first_frame(path).flat, seen.flat)[0, 1] > 0.85
    matrix = "bt709" if stream["height"] > 576 and "color_space" not in stream else "auto"
    scale = f"scale=in_color_matrix={matrix}:flags=accurate_rnd+full_chroma_int"
    chosen = () if path.suffix == ".heic" else ("-map", "0:v:0", "-vf", scale)
    return np.abs(coarse(first_frame(path, *chosen)) - coarse(seen)).mean() < 3


@pytest.mark.parametrize("group", range(GROUPS))
def test_frames_sizes_times_and_pixels(shared, group):
    folder = shared / "data/media"
    with open(folder / "expected.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))[group::GROUPS]
    times, first = {}, {}
    paths = [folder / row["file"] for row in rows]
    for frame in api.run(paths, tiny_models.meter("m.onnx"), interval=1000):
        if frame.source not in first:
            first[frame.source] = frame.image.copy()
        times.setdefault(frame.source, []).append(frame.pts)

    wrong = []
    for row, path in zip(rows, paths, strict=True):
        seen, ours = first[str(path)], np.array(times[str(path)])
        if (len(ours), *seen.shape[1::-1]) != tuple(
            int(row[k]) for k in ("frames", "width", "height")
        ):
            wrong.append((path.name, "count or size"))
        elif not check_pixels(path, seen):
            wrong.append((path.name, "pixels"))
        elif len(ours) > 1:
            theirs = np.maximum.accumulate(np.array(ffmpeg_times(path)))
            if np.nanmax(np.abs((ours - ours[0]) - (theirs - theirs[0])), initial=0) > 0.002:
                wrong.append((path.name, "times"))
    assert len(rows) >= 13
    assert wrong == []

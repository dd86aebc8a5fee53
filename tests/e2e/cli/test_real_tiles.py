"""Small objects in large frames, with real models."""

from pathlib import Path

import numpy as np
from PIL import Image
from support.cli import box, iou, run
from support.media import ffmpeg
from support.scoring import read_mot


def test_tiles_find_in_4k_what_the_plain_clip_shows(shared, yolox):
    truth = read_mot(shared / "data/mot/PETS09-S2L1/gt.txt")
    every = "select='not(mod(n,40))'"

    def recall(filters, offset, *arguments):
        ffmpeg(
            "-i",
            shared / "data/video/vtest.avi",
            "-vf",
            filters,
            "-fps_mode",
            "vfr",
            "-preset",
            "ultrafast",
            "-crf",
            10,
            "in.mp4",
        )
        records = run("in.mp4", yolox, "--classes", "person", "--no-track", *arguments)
        found = [
            any(
                iou(box(one), np.add(row[2:6], (*offset, 0, 0))) >= 0.5 for one in record["objects"]
            )
            for index, record in enumerate(records)
            for row in truth[truth[:, 0] == 40 * index + 1]
        ]
        return 100 * np.mean(found), sum(len(record["objects"]) for record in records)

    plain, boxes = recall(every, (0, 0))
    tiled, more_boxes = recall(f"{every},pad=3840:2160:1400:700:gray", (1400, 700), "--tiles")
    print(f"recall: plain {plain:.1f} with {boxes} boxes, tiled {tiled:.1f} with {more_boxes}")
    assert tiled >= plain - 5
    assert more_boxes < 1.25 * boxes


def test_blurring_finds_in_1080p_the_faces_of_small_pictures(shared):
    model = shared / "models/face/yunet_n_320_320.onnx"
    Path("large").mkdir()
    faces = {}
    for index, record in enumerate(run(shared / "data/coco/images", model, "--confidence", 0.6)):
        if record["objects"]:
            offset = (index * 173 % 1280, index * 67 % 440)
            frame = Image.new("RGB", (1920, 1080), "gray")
            frame.paste(Image.open(record["source"]), offset)
            frame.save(f"large/{index}.jpg", quality=95)
            faces[f"large/{index}.jpg"] = [
                np.add(box(one), (*offset, 0, 0)) for one in record["objects"]
            ]
    found = [
        any(iou(box(one), face) > 0.3 for one in record["objects"])
        for record in run("large", model, "--blur", "face", "--out", "private")
        for face in faces[record["source"]]
    ]
    print(f"faces: {sum(found)} of {len(found)}")
    assert len(found) >= 16
    assert np.mean(found) >= 0.9

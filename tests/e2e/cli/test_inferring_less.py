import numpy as np
import pytest
from PIL import Image
from support import tiny_models
from support.cli import box, iou, only_box, refusal, run, vidette
from support.media import RED, clip, ffmpeg, moving, picture, red_at


def inferred(records):
    return [record["sequence"] for record in records if record["inferred"]]


def textured():
    grey = np.kron(np.random.default_rng(1).integers(40, 140, (10, 16)), np.ones((20, 20)))
    image = Image.fromarray(grey.astype(np.uint8)).convert("RGB")
    image.paste((255, 0, 0), (RED[0], RED[1], RED[0] + RED[2], RED[1] + RED[3]))
    return image


@pytest.mark.parametrize("tracking", [(), ("--no-track",)])
def test_a_still_object_is_kept_and_rechecked_through_noise(finder, tracking):
    noisy = clip("in.mp4", "-vf", "noise=alls=14:allf=t", frames=130, image=textured())
    records = run(noisy, finder, "--motion", *tracking)
    assert inferred(records) == [0, 50, 100]
    for record in records:
        only_box(record, RED, 3)
        assert record["objects"][0].get("predicted", False) != record["inferred"]
        assert record["objects"][0].get("tracking_id") == (None if tracking else 1)


@pytest.mark.parametrize(
    "light",
    [
        "geq=lum='p(X,Y)+30*mod(N,2)':cb='p(X,Y)':cr='p(X,Y)'",
        "geq=lum='p(X,Y)*(1+0.4*sin(N/3))':cb='p(X,Y)':cr='p(X,Y)'",
    ],
)
def test_changing_light_is_not_motion(finder, light):
    records = run(clip("in.mp4", "-vf", light, frames=45, image=textured()), finder, "--motion")
    assert inferred(records) == [0]


def test_what_moves_is_followed_and_stays_where_it_stops(finder):
    ffmpeg(
        "-i",
        moving("walk.mkv", 30),
        "-vf",
        "tpad=stop_mode=clone:stop=70",
        "-c:v",
        "ffv1",
        "in.mkv",
    )
    records = run("in.mkv", finder, "--motion")
    assert len([index for index in inferred(records) if index < 30]) >= 7
    assert len([index for index in inferred(records) if index > 45]) <= 2
    for index, record in enumerate(records):
        (found,) = record["objects"]
        assert iou(box(found), red_at(min(index, 29))) > 0.6
        assert found["tracking_id"] == 1


def test_only_tiles_that_changed_are_inferred(finder):
    parked = (1500, 850, 120, 80)
    for index in range(20):
        image = picture((1920, 1080), parked)
        image.paste((0, 255, 0), (40 + 8 * index, 40, 160 + 8 * index, 120))
        image.save(f"{index}.bmp")
    ffmpeg(
        "-i", "%d.bmp", "-c:v", "libx264", "-preset", "ultrafast", "-pix_fmt", "yuv420p", "in.mp4"
    )

    def calls(*more):
        profile = vidette("run", "in.mp4", "--model", finder, "--tiles", "--profile", *more).stderr
        return int(next(line for line in profile.splitlines() if "infer " in line).split()[-2])

    assert calls("--motion") < calls() / 4
    for index, record in enumerate(run("in.mp4", finder, "--tiles", "--motion")):
        found = {one["label"]: box(one) for one in record["objects"]}
        assert iou(found["red"], parked) > 0.9
        assert iou(found["green"], (40 + 8 * index, 40, 120, 80)) > 0.7


def test_motion_keeps_the_people_of_a_real_clip_with_half_the_inferences(shared, yolox):
    video = shared / "data/video/one-by-one-person-detection.mp4"
    arguments = ("--classes", "person", "--backend", "onnxruntime")
    full, gated = (run(video, yolox, *arguments, *more) for more in ((), ("--motion",)))
    kept = [
        any(iou(box(person), box(other)) >= 0.5 for other in theirs["objects"])
        for ours, theirs in zip(full, gated, strict=True)
        for person in ours["objects"]
    ]
    print(f"inferred {len(inferred(gated))} of {len(full)}; kept {sum(kept)} of {len(kept)}")
    assert len(inferred(gated)) <= len(full) / 2
    assert sum(kept) >= 0.95 * len(kept)


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("in.mp4", ("libx264", "-bf", 3, "-b_strategy", 0)),
        ("in.ts", ("libx264", "-bf", 3, "-b_strategy", 0)),
        ("in.mkv", ("libx265", "-x265-params", "bframes=3:b-adapt=0:log-level=none")),
    ],
)
def test_frames_that_nothing_needs_are_not_decoded(name, codec):
    model = tiny_models.finder("finder.onnx", (320, 200))
    ffmpeg("-i", moving("raw.mkv", 40), "-pix_fmt", "yuv420p", "-c:v", *codec, name)
    arguments = ("--interval", 5, "--no-track")
    whole, thinned = run(name, model, *arguments), run(name, model, *arguments, "--skip-decoding")
    assert len(thinned) < 0.75 * len(whole)
    assert inferred(thinned) == list(range(0, 40, 5))
    assert all(record == whole[record["sequence"]] for record in thinned)
    for more in ((), ("--interval", 2, "--out", "out.mp4")):
        assert "every frame" in refusal(
            "run", name, "--model", model, "--skip-decoding", *more, status=2
        )

"""The Python package."""

import json
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import vidette
from pycocotools import mask as coco_mask
from support import cli
from support.cameras import BALL
from support.media import RED, clip, ffmpeg, frame_times, moving, picture, red_at
from support.tiny_models import meter


def test_frames_have_the_command_lines_results_as_arrays(finder):
    frames = []
    for frame in vidette.run(moving("in.mkv"), model=finder, classes=["red"]):
        shown = np.asarray(picture(red=red_at(frame["sequence"])))
        assert np.array_equal(frame.image, shown)
        frames.append(frame)
    assert frames == cli.run("in.mkv", finder, "--classes", "red")
    assert [frame.pts for frame in frames] == pytest.approx(np.arange(20) / 25)
    first = frames[0]
    assert first.boxes.tolist() == [cli.edges(red_at(0))]
    assert (first.boxes.dtype, first.tracking_ids.tolist()) == (np.float32, [1])
    assert (first.labels[0], first.class_ids[0], first.source) == ("red", 0, "in.mkv")
    assert first.confidences == pytest.approx([0.9])
    assert pickle.loads(pickle.dumps(first)).boxes.tolist() == first.boxes.tolist()

    empty, *_ = vidette.run("in.mkv", finder, classes=["blue"])
    assert (empty.boxes.shape, empty.keypoints.shape, empty.masks) == ((0, 4), (0, 0, 3), None)
    with pytest.raises(vidette.Error, match="until the next frame"):
        empty.pixels()


def test_lines_chains_outputs_odd_names_and_job_files(finder):
    name = os.fsdecode(b'${HOME} "\xe9" \xf0\x9f\x99\x82.mkv')
    Path(moving("in.mkv", 30)).rename(name)
    site = {"lines": {"gate": [[100, 0], [100, "100%"]]}, "outputs": {"counts": Path("counts.csv")}}
    frames = list(vidette.run([Path(name)], finder, then=meter("meter.onnx"), **site))
    assert [event["direction"] for frame in frames for event in frame.get("events", [])] == ["in"]
    assert frames[0]["objects"][0]["objects"][0]["stage"] == "meter"
    assert "gate" in Path("counts.csv").read_text()
    Path("site").mkdir()
    job = {"sources": {"gate": "${CLIP:-in.mkv}"}, "stages": str(finder)}
    Path("site/job.yaml").write_text(json.dumps(job))
    Path(name).rename("site/in.mkv")
    assert [frame.source for frame in vidette.run("site/job.yaml")] == ["gate"] * 30


def test_errors_name_their_cause_and_a_bad_input_spares_the_rest(finder):
    with pytest.raises(
        vidette.UsageError, match=r"^there is no key 'clases'.*nearest is 'classes'"
    ):
        vidette.run("in.mkv", finder, clases=["red"])
    with pytest.raises(ValueError, match="confidence is '25'"):
        vidette.Model(finder, confidence=25)
    with pytest.raises(vidette.Error, match=r"absent\.onnx"):
        list(vidette.run(moving("in.mkv"), "absent.onnx"))
    frames = []
    with pytest.raises(vidette.Error, match=r"absent\.mp4"):
        frames.extend(vidette.run(["absent.mp4", "in.mkv"], finder))
    assert len(frames) == 20


def test_breaking_out_closes_the_files_and_leaves_no_threads(finder):
    def watch():
        for frame in vidette.run(BALL.format(60), finder, outputs={"out": "out.mp4"}):
            if frame["sequence"] == 5:
                break
        return len(os.listdir("/proc/self/task"))

    threads = [watch() for _ in range(4)]
    assert len(frame_times("out.mp4")) >= 6
    assert threads[-1] <= threads[0] + 3


@pytest.mark.parametrize("body", ["pass", "time.sleep(60)"])
def test_ctrl_c_stops_cleanly(finder, body):
    script = f"""
import sys, time, vidette
frames = vidette.run(*sys.argv[1:], outputs={{"out": "out.mp4"}})
for frame in frames:
    print(flush=True)
    {body}
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script, BALL.format(5), finder], **pipes) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=40)[1].endswith("KeyboardInterrupt\n")
    assert child.returncode == -signal.SIGINT
    assert frame_times("out.mp4")


def test_other_threads_run_while_it_waits(finder):
    frames = vidette.run("rtsp://127.0.0.1:1/absent", finder)
    assert next(frames)["events"][0]["type"] == "offline"
    threading.Timer(0.3, frames.close).start()
    assert list(frames) == []


def test_a_model_takes_arrays_in_any_layout_from_any_thread(finder):
    model = vidette.Model(finder)
    rgb = np.asarray(picture())
    wide = np.pad(rgb, ((0, 0), (0, 7), (0, 0)))[:, :320]
    images = [rgb, picture(), picture().convert("RGBA"), np.asfortranarray(rgb), wide] * 4
    with ThreadPoolExecutor(4) as pool:
        for frame in [*pool.map(model, images), model(rgb[..., ::-1], bgr=True)]:
            assert (frame.boxes.tolist(), frame.labels[0]) == ([cli.edges(RED)], "red")
            assert np.array_equal(frame.image, rgb)
    assert len(model(rgb[..., 0]).boxes) == 0
    for wrong in (rgb / 255, rgb.transpose(2, 0, 1), rgb[:0], None):
        with pytest.raises(vidette.UsageError):
            model(wrong)


def test_a_decoder_in_python_is_mapped_back_named_and_tracked(finder):
    def decode(outputs, size):
        assert size == (320, 320)
        x, y, width, height, score = outputs[0][0, :5, 0]
        return [[x - width / 2, y - height / 2, x + width / 2, y + height / 2, score, 2]]

    info = {"input": {"letterbox": True, "normalization": "0..1"}}
    video = clip("in.mp4", image=picture((640, 400)))
    for frame in vidette.run(video, finder, decoder=decode, model_info=info):
        assert frame.boxes[0] == pytest.approx(cli.edges(RED), abs=2)
        assert (frame.labels[0], frame.tracking_ids[0]) == ("blue", 1)
    assert len(vidette.Model(finder, decoder=lambda *_: [], model_info=info)(picture()).boxes) == 0
    for wrong, cause in ((lambda *_: 1 / 0, "ZeroDivisionError"), (lambda *_: [1], "rows of 6")):
        with pytest.raises(vidette.Error, match=cause):
            list(vidette.run(video, finder, decoder=wrong, model_info=info))


def test_real_masks_and_keypoints(shared):
    bus = shared / "data/images/bus.jpg"
    (frame,) = vidette.run(bus, shared / "models/agpl/yolov8n_256_quant_pc_ii_seg_coco-st.tflite")
    assert len(frame.masks) >= 3
    for mask, found in zip(frame.masks, frame.bulk["objects"], strict=True):
        assert np.array_equal(mask, coco_mask.decode(found["mask"]))
    ffmpeg("-i", bus, "-vf", "crop=220:540:30:380", "person.png")
    (frame,) = vidette.run(
        "person.png", shared / "models/pose/movenet_single_pose_lightning_ptq.tflite"
    )
    nose, ankle = frame.keypoints[0, [0, 16]]
    assert nose[1] < 120 < 400 < ankle[1]


@pytest.mark.long
def test_supervision_takes_the_detections(finder):
    import supervision

    frame = next(vidette.run(moving("in.mkv"), finder))
    detections = frame.to_supervision()
    assert (detections.box_area.tolist(), detections.tracker_id.tolist()) == ([2400], [1])
    assert detections["class_name"].tolist() == ["red"]
    drawn = supervision.BoxAnnotator(supervision.Color.GREEN).annotate(
        np.zeros((200, 320, 3), np.uint8), detections
    )
    assert drawn[60, 20].tolist() == [0, 255, 0]

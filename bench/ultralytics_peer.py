"""The usual ways to run YOLOv8 from Python. Prints frames a second, without loading.

Usage: ultralytics_peer.py export WEIGHTS.pt onnx|openvino HEIGHT
       ultralytics_peer.py predict|track|supervision MODEL VIDEO HEIGHT
"""

import sys
import time
from pathlib import Path

import supervision as sv
from ultralytics import YOLO


def annotate(model: YOLO, video: str, size: tuple[int, int]) -> int:
    tracker, boxes, labels = sv.ByteTrack(), sv.BoxAnnotator(), sv.LabelAnnotator()
    info = sv.VideoInfo.from_video_path(video)
    with sv.VideoSink(str(Path(video).with_name("peer.mp4")), info) as sink:
        for frame in sv.get_video_frames_generator(video):
            found = sv.Detections.from_ultralytics(model(frame, imgsz=size, verbose=False)[0])
            found = tracker.update_with_detections(found)
            sink.write_frame(labels.annotate(boxes.annotate(frame, found), found))
    return int(info.total_frames)


def main(mode: str, path: str, argument: str, height: str) -> None:
    size = (int(height), 640)
    if mode == "export":
        print(YOLO(path).export(format=argument, imgsz=size, simplify=False))
        return
    model = YOLO(path, task="detect")
    model(next(sv.get_video_frames_generator(argument)), imgsz=size, verbose=False)
    start = time.perf_counter()
    if mode == "supervision":
        frames = annotate(model, argument, size)
    else:
        frames = sum(
            1 for _ in getattr(model, mode)(argument, imgsz=size, stream=True, verbose=False)
        )
    print(frames / (time.perf_counter() - start))


if __name__ == "__main__":
    main(*sys.argv[1:])

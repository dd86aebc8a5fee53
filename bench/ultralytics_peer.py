"""The usual ways to run YOLOv8 from Python. Prints frames a second, without loading.

Usage: ultralytics_peer.py restore YOLOV8N_INT8.onnx WEIGHTS.pt 640
       ultralytics_peer.py export WEIGHTS.pt onnx|openvino HEIGHT
       ultralytics_peer.py predict|track|supervision MODEL VIDEO HEIGHT
"""

import ast
import json
import sys
import time
from pathlib import Path

import onnx
import openvino
import supervision as sv
import torch
from onnx import numpy_helper
from ultralytics import YOLO


def restore(quantised: str, target: str) -> None:
    """A checkpoint with the trained weights of a YOLOv8n that ONNX Runtime has quantised."""
    source = onnx.load(quantised)
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in source.graph.initializer}
    model = YOLO("yolov8n.yaml").model.eval().fuse(verbose=False)
    for name, weights in model.state_dict().items():
        values = stored.get(name)
        if values is None:
            levels = stored[f"{name}_quantized"].astype("float32") - stored[f"{name}_zero_point"]
            values = levels * stored[f"{name}_scale"]
        weights.copy_(torch.tensor(values))
    metadata = {entry.key: entry.value for entry in source.metadata_props}
    model.names = ast.literal_eval(metadata["names"])
    torch.save({"model": model, "train_args": {"task": "detect"}}, target)


def to_openvino(source: Path) -> Path:
    """Ultralytics' own export needs torch.jit.trace, which not every PyTorch has."""
    folder = source.with_name(f"{source.stem}_openvino_model")
    folder.mkdir(exist_ok=True)
    model = openvino.convert_model(source)
    openvino.save_model(model, folder / "model.xml", compress_to_fp16=False)
    metadata = {entry.key: entry.value for entry in onnx.load(source).metadata_props}
    (folder / "metadata.yaml").write_text(json.dumps(metadata))
    return folder


def annotate(model: YOLO, video: str, size: tuple[int, int]) -> int:
    """Does not track, since supervision has no tracker of its own."""
    boxes, labels = sv.BoxAnnotator(), sv.LabelAnnotator()
    info = sv.VideoInfo.from_video_path(video)
    with sv.VideoSink(str(Path(video).with_name("peer.mp4")), info) as sink:
        for frame in sv.get_video_frames_generator(video):
            found = sv.Detections.from_ultralytics(model(frame, imgsz=size, verbose=False)[0])
            sink.write_frame(labels.annotate(boxes.annotate(frame, found), found))
    return int(info.total_frames)


def main(mode: str, path: str, argument: str, height: str) -> None:
    size = (int(height), 640)
    if mode == "restore":
        restore(path, argument)
        return
    if mode == "export":
        exported = Path(YOLO(path).export(format="onnx", imgsz=size, simplify=False))
        print(exported if argument == "onnx" else to_openvino(exported))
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

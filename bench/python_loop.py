"""The loop that people write: OpenCV, ONNX Runtime and NumPy, with YOLOX at 416x416.

Usage: python_loop.py VIDEO MODEL OUTPUT.jsonl [HEIGHT]
"""

import json
import sys

import cv2
import numpy as np
import onnxruntime

SIDE = 416


def main(video: str, model: str, output: str, height_text: str = str(SIDE)) -> None:
    height = int(height_text)
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    cells = np.array(
        [(x, y, s) for s in (8, 16, 32) for y in range(height // s) for x in range(SIDE // s)],
        np.float32,
    )
    capture = cv2.VideoCapture(video)
    with open(output, "w") as file:
        while (frame := capture.read()[1]) is not None:
            ratio = SIDE / max(frame.shape[:2])
            small = cv2.resize(frame, (int(frame.shape[1] * ratio), int(frame.shape[0] * ratio)))
            padded = np.full((height, SIDE, 3), 114, np.uint8)
            padded[: small.shape[0], : small.shape[1]] = small
            tensor = np.ascontiguousarray(padded.transpose(2, 0, 1)[None], np.float32)
            rows = session.run(None, {"images": tensor})[0][0]

            scores = rows[:, 4] * rows[:, 5:].max(axis=1)
            keep = scores >= 0.25
            rows, grid, scores = rows[keep], cells[keep], scores[keep]
            classes = rows[:, 5:].argmax(axis=1)
            sizes = np.exp(rows[:, 2:4]) * grid[:, 2:]
            boxes = (
                np.hstack([(rows[:, :2] + grid[:, :2]) * grid[:, 2:] - sizes / 2, sizes]) / ratio
            )
            objects = [
                {
                    "class_id": int(classes[i]),
                    "confidence": float(scores[i]),
                    "box": boxes[i].tolist(),
                }
                for i in cv2.dnn.NMSBoxesBatched(boxes, scores, classes, 0.25, 0.45)
            ]
            print(json.dumps({"objects": objects}), file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])

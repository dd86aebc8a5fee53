"""Prints OpenCV's median milliseconds for what bench_preprocess does, on one thread.

Of two ways to make the tensor, it reports the faster. Usage: opencv_preprocess.py NV12|I420
"""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

TENSOR = np.empty((3, 640, 640), np.float32)


def with_blob(padded: Any) -> None:
    cv2.dnn.blobFromImage(padded, 1 / 255)


def with_numpy(padded: Any) -> None:
    for plane, target in zip(cv2.split(padded), TENSOR, strict=True):
        np.multiply(plane, np.float32(1 / 255), out=target)


def milliseconds(conversion: int, to_tensor: Callable[[Any], None]) -> float:
    frames = np.random.default_rng(0).integers(0, 256, (8, 1620, 1920), np.uint8)
    rgb = np.empty((1080, 1920, 3), np.uint8)
    times = []
    for run in range(200):
        start = time.perf_counter()
        small = cv2.resize(cv2.cvtColor(frames[run % 8], conversion, dst=rgb), (640, 360))
        to_tensor(cv2.copyMakeBorder(small, 140, 140, 0, 0, cv2.BORDER_CONSTANT, value=(114,) * 3))
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    code = getattr(cv2, f"COLOR_YUV2RGB_{sys.argv[1]}")
    print(min(milliseconds(code, way) for way in (with_blob, with_numpy)))

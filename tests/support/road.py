"""A road as a pinhole camera sees it, with vehicles at known speeds."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass
class Road:
    """The camera stands above the origin. The road runs along Y, and `turn` looks across it."""

    size: tuple = (1280, 720)
    height: float = 8
    tilt: float = 22
    turn: float = 0
    focal: float = 1100

    def pixel(self, x, y):
        tilt, turn = np.radians([self.tilt, self.turn])
        right, ahead = x * np.cos(turn) - y * np.sin(turn), x * np.sin(turn) + y * np.cos(turn)
        depth = ahead * np.cos(tilt) + self.height * np.sin(tilt)
        down = self.height * np.cos(tilt) - ahead * np.sin(tilt)
        scale = self.focal / depth if depth > 1 else np.nan
        return self.size[0] / 2 + right * scale, self.size[1] / 2 + down * scale, scale

    def ground(self, marks=((-4, 14), (4, 14), (4, 40), (-4, 40))):
        return " ".join("{:.1f},{:.1f}={},{}".format(*self.pixel(x, y)[:2], x, y) for x, y in marks)

    def box(self, x, y, random=None, jitter=0):
        """Left, top, right and bottom of a car that stands there, cut off by the frame, or None."""
        u, v, scale = self.pixel(x, y)
        box = np.array([u - 0.9 * scale, v - 1.5 * scale, u + 0.9 * scale, v])
        if jitter:
            box += random.normal(0, jitter * 1.6 * scale + 0.3, 4)
        box = np.clip(box, 0, self.size * 2)
        return box if (box[2:] - box[:2] > 6).all() else None

    def passage(self, kmh, fps, seed=0, jitter=0):
        """The boxes of one car, frame by frame. A negative speed comes towards the camera."""
        random = np.random.default_rng(seed)
        places = np.arange(5, 60, abs(kmh) / 3.6 / fps)
        lane = 2 if kmh > 0 else -2
        return [self.box(lane, y, random, jitter) for y in places[:: 1 if kmh > 0 else -1]]


def write_records(path, paths, seconds, fps=10, start=0, **members):
    """Records as version 0.1 wrote them. A path maps time to a label and a centre, or None."""
    with Path(path).open("a") as file:
        for index in range(round(start * fps), round(seconds * fps)):
            seen = [(number, own(index / fps)) for number, own in enumerate(paths, 1)]
            objects = [
                {"id": number, "label": at[0], "confidence": 0.9, "tracking_id": number}
                | {"x": at[1] - 20, "y": at[2] - 20, "width": 40, "height": 40}
                for number, at in seen
                if at
            ]
            record = {"schema": 1, "source": "road.mp4", "generation": 0, "sequence": index}
            record |= {"pts_ns": round(1e9 * index / fps), "width": 1000, "height": 600}
            record |= {"inferred": True, "background": False, "objects": objects, **members}
            file.write(json.dumps(record | {"classifications": [], "tensors": []}) + "\n")
    return path


def drive(start, speed=100, y=300, label="car"):
    """Across the picture at so many pixels a second. A negative speed goes leftwards."""

    def place(time):
        way = (time - start) * abs(speed)
        return (label, 30 + way if speed > 0 else 970 - way, y) if 0 <= way <= 940 else None

    return place

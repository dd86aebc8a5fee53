"""A frame's results, as a record and as arrays."""

import json
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vidette._errors import Error, UsageError
from vidette._tables import Rows, to_pandas

if TYPE_CHECKING:
    import pandas
    import supervision

    from vidette._native import Scene

Image = NDArray[np.uint8]


def pixels_of(image: ArrayLike) -> Image:
    """Takes grey, or three or four bytes a pixel. Gives tight rows of three or four."""
    given = np.asarray(image)
    pixels = np.dstack([given] * 3) if given.shape[2:] in ((), (1,)) and given.ndim > 1 else given
    if pixels.dtype != np.uint8 or pixels.shape[2:] not in ((3,), (4,)):
        raise UsageError(
            f"the image is {given.dtype} of shape {given.shape}; "
            "expected uint8 of shape (H, W) or (H, W, C), with 1, 3 or 4 channels"
        )
    return np.ascontiguousarray(pixels)


class Frame(dict[str, Any]):
    """The results of one video frame or audio window. Its arrays have one row per object."""

    _scene: "Scene | None" = None
    _read_image: Callable[[], Image | None] | None = None

    @classmethod
    def _of(cls, scene: "Scene", read_image: Callable[[], Image | None]) -> "Frame":
        frame = cls(json.loads(scene.record(False)))
        frame._scene, frame._read_image = scene, read_image
        return frame

    def __reduce__(self) -> tuple[Any, ...]:
        return Frame, (dict(self),)

    def _column(self, key: str, absent: object = None) -> list[Any]:
        return [found.get(key, absent) for found in self["objects"]]

    @property
    def source(self) -> str:
        return str(self["source"])

    @property
    def pts(self) -> float | None:
        """Stream time, in seconds."""
        return self["pts_ns"] / 1e9 if self.get("pts_ns") is not None else None

    @property
    def boxes(self) -> NDArray[np.float32]:
        """Array of shape (N, 4): left, top, right, bottom, in pixels of the upright frame."""
        rows = [
            (o["x"], o["y"], o["x"] + o["width"], o["y"] + o["height"]) for o in self["objects"]
        ]
        return np.array(rows, np.float32).reshape(-1, 4)

    @property
    def confidences(self) -> NDArray[np.float32]:
        return np.array(self._column("confidence"), np.float32)

    @property
    def class_ids(self) -> NDArray[np.int64]:
        return np.array(self._column("class_id", -1), np.int64)

    @property
    def labels(self) -> NDArray[np.str_]:
        return np.array(self._column("label", ""), np.str_)

    @property
    def tracking_ids(self) -> NDArray[np.int64]:
        """Each object's track id, or -1 if it has none yet."""
        return np.array(self._column("tracking_id", -1), np.int64)

    @property
    def speeds(self) -> NDArray[np.float32]:
        """Each object's speed in km/h, or NaN until it has been measured."""
        return np.array(self._column("speed_kmh", np.nan), np.float32)

    @property
    def keypoints(self) -> NDArray[np.float32]:
        """Array of shape (N, K, 3): x, y, confidence. Points that an object lacks are NaN."""
        lists = self._column("keypoints", [])
        points = np.full((len(lists), max(map(len, lists), default=0), 3), np.nan, np.float32)
        for row, own in zip(points, lists, strict=True):
            for index, point in enumerate(own):
                row[index] = point["x"], point["y"], point["confidence"]
        return points

    @cached_property
    def bulk(self) -> dict[str, Any]:
        """The record including its masks, segmentation and depth maps, embeddings and tensors."""
        if self._scene is None:
            raise Error("masks and tensors need a frame straight from run(), a Model or a Tracker")
        return dict(json.loads(self._scene.record(True)))

    @cached_property
    def masks(self) -> NDArray[np.bool_] | None:
        """Array of shape (N, height, width). None if no object has a mask."""
        if not any(self._column("mask")):
            return None
        masks = np.zeros((len(self["objects"]), self["height"], self["width"]), np.bool_)
        for mask, found in zip(masks, self.bulk["objects"], strict=True):
            if "mask" in found:
                runs = _runs_in(found["mask"]["counts"])
                mask.T.flat = np.repeat(np.arange(len(runs)) % 2 == 1, runs)
        return masks

    @cached_property
    def image(self) -> Image:
        """The upright frame as an RGB array of shape (H, W, 3). Read it before the next frame."""
        return self.pixels()

    def pixels(self) -> Image:
        """Reads `image` anew."""
        image = self._read_image() if self._read_image else None
        if image is None:
            raise Error(
                "frame.image is only available for video, and only until the next frame is read"
            )
        return image

    def plot(self, image: ArrayLike | None = None, *, bgr: bool = False) -> Image:
        """Returns a copy of the frame with the results drawn on it, in RGB unless `bgr` is set.

        If `image` is given, it is used instead of the frame's pixels. With `bgr`, it must be BGR.
        """
        if self._scene is None:
            raise Error("plot() needs a frame straight from run(), a Model or a Tracker")
        order = slice(2, None, -1) if bgr else slice(3)
        rgb = self.image if image is None else pixels_of(image)[..., order]
        return np.ascontiguousarray(self._scene.drawn_on(np.ascontiguousarray(rgb))[..., order])

    def to_pandas(self, rows: Rows = "objects") -> "pandas.DataFrame":
        return to_pandas([self], rows)

    def to_supervision(self) -> "supervision.Detections":
        import supervision

        return supervision.Detections(
            xyxy=self.boxes,
            mask=self.masks,
            confidence=self.confidences,
            class_id=self.class_ids,
            tracker_id=self.tracking_ids,
            data={"class_name": self.labels},
        )


def _runs_in(counts: str) -> list[int]:
    """COCO writes five bits a letter, and from the fourth run on only a difference."""
    runs: list[int] = []
    value = shift = 0
    for letter in counts:
        bits = ord(letter) - 48
        value |= (bits & 31) << shift
        shift += 5
        if not bits & 32:
            value -= 1 << shift if bits & 16 else 0
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs

"""Tracking, lines, zones and rules on a program's own detections."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from vidette import _job
from vidette._errors import UsageError
from vidette._frame import Frame

if TYPE_CHECKING:
    from vidette._native import Scene


class Tracker:
    """Assigns track ids to one stream's detections, and applies lines, zones and rules like run().

    It needs timestamps: pass `fps` here, or `pts` in seconds to each update(). `size` is the
    frame's (width, height). Detections below `confidence` can continue a track but not start one.
    """

    def __init__(
        self,
        fps: float | None = None,
        size: tuple[int, int] | None = None,
        *,
        confidence: float = 0.25,
        start_time: str | None = None,
        lines: Mapping[str, Any] | None = None,
        zones: Mapping[str, Any] | None = None,
        rules: Mapping[str, Any] | None = None,
        **options: Unpack[_job.SiteOptions],
    ) -> None:
        from vidette import _native

        if fps is not None and not 0 < fps <= 10_000:
            raise UsageError(f"fps is {fps}; expected a number above 0, up to 10000")
        if size is not None and not (len(size) == 2 and all(1 <= side <= 16384 for side in size)):
            raise UsageError(f"size is {size}; expected a width and a height")
        rest = dict(options)
        site = _job.site_of(rest, lines=lines, zones=zones, rules=rules)
        if rest:
            raise UsageError(f"a Tracker has no option {next(iter(rest))!r}")
        source = _job.keys_of({"location": "-", "start_time": start_time})
        with _job.errors_about_arguments():
            self._tracker = _native.SceneTracker(
                _job.encode_arguments({"sources": [source], **site})
            )
        self._fps, self._confidence = fps, confidence
        self._size = (int(size[0]), int(size[1])) if size else (0, 0)
        self._count = 0

    def update(
        self,
        detections: Frame | ArrayLike | Any | None,
        confidences: ArrayLike | None = None,
        class_ids: ArrayLike | None = None,
        labels: Sequence[str] | None = None,
        *,
        pts: float | None = None,
    ) -> Frame:
        """Takes the next frame's detections, and returns them with track ids, speeds and events.

        Pass a Model's Frame, supervision's Detections, or an array of shape (N, 4 to 6): left, top,
        right, bottom, and optionally confidence and class id. Pass None if inference was skipped.
        """
        given = detections if isinstance(detections, Frame) else None
        if given is not None and given._scene is not None:
            scene, self._size = given._scene, (given.get("width", 0), given.get("height", 0))
        elif given is not None:
            self._size = given["width"], given["height"]
            scene = self._scene_of(given.boxes, given.confidences, given.class_ids, given.labels)
        elif hasattr(detections, "xyxy"):
            own: Any = detections
            scene = self._scene_of(
                own.xyxy, own.confidence, own.class_id, own.data.get("class_name")
            )
        else:
            scene = self._scene_of(
                () if detections is None else detections, confidences, class_ids, labels
            )
        if pts is None and self._fps is not None:
            pts = self._count / self._fps
        if pts is None and given is not None:
            pts = given.pts
        if pts is None or not math.isfinite(pts):
            raise UsageError(
                "tracking needs timestamps. Pass fps to Tracker(), or pts in seconds to update()"
            )
        with _job.errors_about_arguments():
            scene = self._tracker.update(
                scene, self._count, round(1e9 * pts), detections is not None
            )
        self._count += 1
        for note in self._tracker.take_notes():
            _job.note(note)
        return Frame._of(scene, lambda: given.image if given is not None else None)

    def _scene_of(self, boxes: Any, confidences: Any, class_ids: Any, labels: Any) -> "Scene":
        from vidette import _native

        given = np.asarray(boxes, np.float32)
        given = given if given.size else given.reshape(0, 4)
        if given.ndim != 2 or not 4 <= given.shape[1] <= 6:
            raise UsageError(
                f"the boxes have the shape {given.shape}; expected rows of 4 to 6 numbers"
            )
        for name, own in (
            ("confidences", confidences),
            ("class_ids", class_ids),
            ("labels", labels),
        ):
            if own is not None and np.shape(own) != (len(given),):
                raise UsageError(f"{name} has the shape {np.shape(own)}, for {len(given)} boxes")
        rows = np.tile(np.array([0, 0, 0, 0, 1, -1], np.float32), (len(given), 1))
        rows[:, : given.shape[1]] = given
        rows[:, 4] = rows[:, 4] if confidences is None else confidences
        rows[:, 5] = rows[:, 5] if class_ids is None else class_ids
        if not (np.abs(rows) < 1e6).all() or (rows[:, 2:4] < rows[:, :2]).any():
            raise UsageError("a box is not left, top, right and bottom in pixels")
        if ((rows[:, 4] < 0) | (rows[:, 4] > 1)).any():
            raise UsageError("a confidence is not from 0 to 1")
        if labels is None:
            labels = ["object" if own < 0 else int(own) for own in rows[:, 5]]
        return _native.scene_of(rows, [str(own) for own in labels], self._confidence, *self._size)

"""Other trackers, from their own packages, at their defaults and without pictures."""

import logging
from collections.abc import Callable
from functools import partial

import boxmot
import numpy as np
import supervision
import trackers
from boxmot.trackers.specs import TrackerSpec
from track_sequences import Rows, Sequence

Step = Callable[[Rows, Rows], tuple[Rows, Rows]]
"""From a frame's corners and scores to its tracks' corners and ids."""


def from_trackers(name: str, sequence: Sequence) -> Step:
    options = {"enable_cmc": False} if name == "BoTSORT" else {}
    tracker = getattr(trackers, f"{name}Tracker")(frame_rate=sequence.fps, **options)

    def step(corners: Rows, scores: Rows) -> tuple[Rows, Rows]:
        classes = np.zeros(len(scores), int)
        found = tracker.update(supervision.Detections(corners, None, scores, classes))
        if len(found) == 0:
            return corners[:0], scores[:0]
        named = found.tracker_id >= 0
        return found.xyxy[named], found.tracker_id[named]

    return step


def from_boxmot(name: str, sequence: Sequence) -> Step:
    options: dict[str, object] = {}
    if name != "OccluBoost":
        options["frame_rate"] = round(sequence.fps)
    elif sequence.kind.startswith(("vehicles", "dance")):
        options["aspect_ratio_thresh"] = 100  # It would drop every wide box.
    if name != "ByteTrack":
        options |= {"use_cmc": False, "use_embeddings": False}
    logging.disable(logging.INFO)
    spec = TrackerSpec(name.lower(), options=tuple(sorted(options.items())))
    tracker = boxmot.create_tracker(spec)

    def step(corners: Rows, scores: Rows) -> tuple[Rows, Rows]:
        found = tracker.update(np.c_[corners, scores, np.zeros(len(scores))].astype(np.float32))
        return found[:, :4], found[:, 4]

    return step


def track(start: Callable[[Sequence], Step], sequence: Sequence) -> Rows:
    step = start(sequence)
    tracks = []
    for frame, rows in enumerate(sequence.by_frame(sequence.detections), 1):
        corners, ids = step(np.c_[rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]], rows[:, 6])
        sizes = corners[:, 2:] - corners[:, :2]
        tracks.append(np.c_[np.full(len(ids), frame), ids, corners[:, :2], sizes])
    return np.concatenate(tracks, dtype=np.float64)


PEERS: dict[str, Callable[[Sequence], Rows]] = {
    f"{name} ({package})": partial(track, partial(start, name))
    for package, start, names in (
        ("trackers", from_trackers, ("SORT", "ByteTrack", "OCSORT", "BoTSORT", "CBIoU")),
        ("boxmot", from_boxmot, ("ByteTrack", "BotSort", "OccluBoost")),
    )
    for name in names
}

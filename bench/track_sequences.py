"""Labelled sequences of detections, and TrackEval's HOTA under each benchmark's ignore rules."""

import json
import os
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from trackeval.datasets._base_dataset import _BaseDataset
from trackeval.metrics import HOTA

Rows = NDArray[np.float64]
"""MOTChallenge rows: frame, id, x, y, width, height, then a score, or a flag and a class."""

DATA = Path(os.environ.get("VIDETTE_TEST_DATA", Path(__file__).parents[2] / "shared")) / "data"
LEAST_SCORE = 0.1
# Their labels have no classes, and their folders no info.json.
NOISY_KIND = "pets-tud"
NOISY = {"PETS09-S2L1": (10, 768, 576), "TUD-Campus": (25, 640, 480)}


@dataclass(frozen=True)
class Sequence:
    name: str
    kind: str
    fps: float
    size: tuple[int, int]
    frames: int
    detections: Rows
    truth: Rows
    distractor_classes: list[int] = field(default_factory=list)
    region_class: int | None = None
    min_height: float = 0

    def thinned(self, step: int) -> "Sequence":
        """Frames 1, 1 + step, and so on, numbered anew."""

        def thin(rows: Rows) -> Rows:
            kept: Rows = rows[(rows[:, 0] - 1) % step == 0]
            kept[:, 0] = (kept[:, 0] - 1) // step + 1
            return kept

        return replace(
            self,
            fps=self.fps / step,
            frames=(self.frames - 1) // step + 1,
            detections=thin(self.detections),
            truth=thin(self.truth),
        )

    def by_frame(self, rows: Rows) -> list[Rows]:
        rows = rows[np.argsort(rows[:, 0], kind="stable")]
        return np.split(rows, np.searchsorted(rows[:, 0], np.arange(1, self.frames + 2)))[1:-1]


def parse_rows(text: str) -> Rows:
    return np.loadtxt(text.split(), delimiter=",", ndmin=2) if text else np.zeros((0, 7))


def read_files(folder: Path) -> tuple[Rows, Rows]:
    detections, truth = (parse_rows((folder / name).read_text()) for name in ("det.txt", "gt.txt"))
    return detections[detections[:, 6] >= LEAST_SCORE], truth


def read_sequences(data: Path) -> list[Sequence]:
    sequences = []
    for path in sorted(data.glob("tracking/*/info.json")):
        info = json.loads(path.read_text())
        rules = {
            key: info[key]
            for key in ("distractor_classes", "region_class", "min_height")
            if key in info
        }
        facts = (info["kind"], info["fps"], (info["width"], info["height"]), info["frames"])
        sequences.append(Sequence(path.parent.name, *facts, *read_files(path.parent), **rules))
    for name, (fps, width, height) in NOISY.items():
        if (data / "mot" / name).is_dir():
            detections, truth = read_files(data / "mot" / name)
            truth[:, 7] = 1
            frames = int(truth[:, 0].max())
            sequences.append(
                Sequence(name, NOISY_KIND, fps, (width, height), frames, detections, truth)
            )
    return sequences


def overlaps(first: Rows, second: Rows, *, of_first: bool = False) -> Rows:
    """IoU, or the share of each of the first boxes."""
    found: Rows = _BaseDataset._calculate_box_ious(first[:, 2:6], second[:, 2:6], do_ioa=of_first)
    return found


def without_ignored(sequence: Sequence, truth: Rows, boxes: Rows) -> tuple[Rows, Rows]:
    """One frame's targets, and the boxes that count for or against the tracker."""
    is_region = truth[:, 7] == sequence.region_class
    regions, truth = truth[is_region], truth[~is_region]
    if sequence.distractor_classes:
        ignored = boxes[:, 5] <= sequence.min_height
        ignored |= (overlaps(boxes, regions, of_first=True) > 0.5).any(axis=1)
        gains = overlaps(truth, boxes)
        gains[gains < 0.5] = 0
        for row, column in zip(*linear_sum_assignment(-gains), strict=True):
            if gains[row, column] > 0:
                ignored[column] = truth[row, 7] in sequence.distractor_classes
        boxes = boxes[~ignored]
    return truth[(truth[:, 6] == 1) & (truth[:, 7] == 1)], boxes


def hota(sequence: Sequence, tracks: Rows) -> float:
    """In percent."""
    frames = [
        without_ignored(sequence, truth, boxes)
        for truth, boxes in zip(
            sequence.by_frame(sequence.truth), sequence.by_frame(tracks), strict=True
        )
    ]
    data: dict[str, object] = {"similarity_scores": [overlaps(*frame) for frame in frames]}
    for side, name in enumerate(("gt", "tracker")):
        ids = [frame[side][:, 1] for frame in frames]
        known = np.unique(np.concatenate(ids))
        data[f"{name}_ids"] = [np.searchsorted(known, each) for each in ids]
        data[f"num_{name}_ids"] = len(known)
        data[f"num_{name}_dets"] = sum(map(len, ids))
    return 100 * float(HOTA().eval_sequence(data)["HOTA"].mean())

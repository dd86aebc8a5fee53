"""The process-* signals of vdtpostprocess, with NumPy arrays in and plain records out.

Coordinates run from 0 to 1 over the part of the input that holds the image, without padding.
Confidences are percentages. Colours are 0xRRGGBBAA, or 0 for none.
"""

import ctypes
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
from gi.module import get_introspection_module
from gi.overrides import override  # type: ignore[attr-defined]
from numpy.typing import ArrayLike, NDArray

# The typelib names the library without a path, and an installation can be anywhere.
for _library in Path(__file__).parents[5].glob("lib*/libvidette.so.0"):
    ctypes.CDLL(str(_library))

Vidette = get_introspection_module("Vidette")
__all__ = [
    "Classification",
    "DepthMap",
    "Detection",
    "Frame",
    "Keypoint",
    "KeypointLink",
    "Pose",
    "Results",
    "Segmentation",
]

Extra = dict[str, bool | int | float | str]
_TYPES = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "b1"]


@dataclass
class Classification:
    name: str = ""
    confidence: float = 0
    color: int = 0
    xtraparams: Extra = field(default_factory=dict)


@dataclass
class Keypoint:
    name: str = ""
    confidence: float = 0
    color: int = 0
    x: float = 0
    y: float = 0


@dataclass
class KeypointLink:
    l_kp: Keypoint
    r_kp: Keypoint
    color: int = 0


@dataclass
class Detection:
    name: str = ""
    confidence: float = 0
    color: int = 0
    left: float = 0
    top: float = 0
    right: float = 0
    bottom: float = 0
    landmarks: Sequence[Keypoint] = ()
    xtraparams: Extra = field(default_factory=dict)


@dataclass
class Pose:
    name: str = ""
    confidence: float = 0
    keypoints: Sequence[Keypoint] = ()
    links: Sequence[KeypointLink] = ()
    xtraparams: Extra = field(default_factory=dict)


@dataclass
class Segmentation:
    labels: ArrayLike = ()
    colors: ArrayLike = ()
    n_rows: int = 0
    n_columns: int = 0
    xtraparams: Extra = field(default_factory=dict)


@dataclass
class DepthMap:
    values: ArrayLike = ()
    colors: ArrayLike = ()
    n_rows: int = 0
    n_columns: int = 0
    xtraparams: Extra = field(default_factory=dict)


class _Memory:
    """Lends a tensor's bytes to NumPy, and keeps its frame alive for as long as they are used."""

    def __init__(self, frame: Any, tensor: Any) -> None:
        self.frame = frame
        self.__array_interface__ = {
            "version": 3,
            "shape": tuple(tensor.dimensions[: tensor.n_dimensions]),
            "typestr": np.dtype(_TYPES[tensor.type]).str,
            "data": (tensor.data, False),
        }


@override
class Frame(Vidette.Frame):  # type: ignore[name-defined, misc]
    def get_tensor(self, index: int) -> NDArray[Any]:
        """The tensor itself, not a copy. Write only to the outputs of process-tensors."""
        found, tensor = self.describe(index)
        if not found:
            raise IndexError(f"the frame has {len(self)} tensors")
        return np.asarray(_Memory(self.copy(), tensor))

    def __len__(self) -> int:
        count = 0
        while self.describe(count)[0]:
            count += 1
        return count


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return vars(value)
    return value.ravel().tolist() if isinstance(value, np.ndarray) else value.item()


@override
class Results(Vidette.Results):  # type: ignore[name-defined, misc]
    def append(self, entry: Classification | Detection | Pose | Segmentation | DepthMap) -> None:
        self.append_json(json.dumps(entry, default=_plain, allow_nan=False))

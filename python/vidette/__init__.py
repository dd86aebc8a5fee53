"""Video and audio analytics for GStreamer.

for frame in vidette.run("street.mp4", model="yolo.onnx", classes=["person"]):
    print(frame.pts, frame.boxes, frame.tracking_ids)
"""

import os as _os
import sys as _sys

from vidette._errors import Error, UsageError
from vidette._frame import Frame
from vidette._job import Decoder, ModelOptions
from vidette._model import Model
from vidette._run import Run, check, run
from vidette._tables import to_pandas
from vidette._tracker import Tracker

# The library runs scripts that rewrite models. In the wheel, this Python is the one with onnx.
if "vidette_prefix" in __file__:
    _os.environ.setdefault("VIDETTE_PYTHON", _sys.executable)

__all__ = [
    "Decoder",
    "Error",
    "Frame",
    "Model",
    "ModelOptions",
    "Run",
    "Tracker",
    "UsageError",
    "check",
    "run",
    "to_pandas",
]

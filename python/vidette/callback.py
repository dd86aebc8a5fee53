"""What vdtpython calls, and what it gives to the user's function."""

import ctypes
import importlib.util
import json
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from vidette._frame import Frame, Image

MAX_CUSTOM_BYTES = 64 * 1024
_ReadPixels = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_void_p, ctypes.c_void_p)


def _read_image(frame: Frame, read_pixels: int, context: int) -> Image:
    picture = np.empty((frame["height"], frame["width"], 3), np.uint8)
    if not _ReadPixels(read_pixels)(context, picture.ctypes.data):
        raise RuntimeError("cannot read the pixels. Put videoconvert before vdtpython.")
    return picture


def _load(file: str, name: str) -> Callable[[Frame], Any]:
    path = Path(file).absolute()
    spec = importlib.util.spec_from_file_location(f"vdtpython_{path.stem}", path)
    if spec is None or spec.loader is None:
        raise ImportError(f"{file} is not a Python file")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    spec.loader.exec_module(module)
    function: Callable[[Frame], Any] = getattr(module, name)
    return function


def _verdict(result: Any) -> str:
    if result is None or result is True:
        return "pass"
    if result is False:
        return "drop"
    if not isinstance(result, dict):
        raise TypeError(f"it returned a {type(result).__name__}; expected None, a bool or a dict")
    custom = json.dumps(
        result, allow_nan=False, ensure_ascii=False, separators=(",", ":"), default=_plain
    )
    if (size := len(custom.encode())) > MAX_CUSTOM_BYTES:
        raise ValueError(f"its result is {size} bytes of JSON; the limit is 64 KiB")
    return custom


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be written as JSON")


def _failure() -> str:
    return "!" + traceback.format_exc().encode(errors="replace").decode().replace("\0", "")


class Callback:
    """Each method answers in text, which is "!" and a traceback if it failed."""

    def open(self, file: str, name: str) -> str:
        try:
            self.function = _load(file, name)
        except BaseException:  # Even SystemExit must not end the host.
            return _failure()
        return ""

    def process(self, record: str, read_pixels: int, context: int) -> str:
        """Gives "pass", "drop" or a JSON object."""
        frame = Frame(json.loads(record))
        if read_pixels:
            frame._read_image = lambda: _read_image(frame, read_pixels, context)
        try:
            return _verdict(self.function(frame))
        except BaseException:
            return _failure()
        finally:
            frame._read_image = None

    def close(self) -> str:
        # An embedded interpreter is never shut down, so nothing else would.
        for stream in (sys.stdout, sys.stderr):
            if stream is not None:
                stream.flush()
        return ""

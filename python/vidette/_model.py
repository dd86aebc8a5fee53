"""Runs models on single images."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from vidette import _job
from vidette._frame import Frame, pixels_of
from vidette._options import Path


class _ArrayLike(Protocol):
    def __array__(self) -> NDArray[Any]: ...


Picture = Path | _ArrayLike


def _is_one(image: object) -> bool:
    if isinstance(image, str | os.PathLike) or not isinstance(image, Iterable):
        return True
    if isinstance(image, list | tuple):  # Nested lists of numbers are one picture.
        return bool(image) and isinstance(image[0], list | tuple | int | float)
    return hasattr(image, "__array__") and np.ndim(np.asarray(image)) != 4


class Model:
    """A model to call on images: a file, a name in the catalog or hf:OWNER/REPO. Thread-safe.

    `then` lists chained models. Each runs on the objects from the model before it, as in run().
    """

    def __init__(
        self, model: Path = "", *, then: _job.Chain = (), **options: Unpack[_job.ModelOptions]
    ) -> None:
        from vidette import _native

        job = {"sources": "-", "stages": _job.stages_of(model, options, then)}
        with _job.errors_about_arguments():
            self._model = _native.ImageModel(_job.encode_arguments(job), _job.note)

    @overload
    def __call__(self, image: Picture, *, bgr: bool = False) -> Frame: ...  # type: ignore[overload-overlap]

    @overload
    def __call__(self, image: Iterable[Picture], *, bgr: bool = False) -> list[Frame]: ...

    def __call__(self, image: Any, *, bgr: bool = False) -> Frame | list[Frame]:
        """Runs inference on an image path, a uint8 array (grey, RGB or RGBA), or a list of those.

        Pass `bgr=True` for arrays from OpenCV.
        """
        if _is_one(image):
            return self._run(image, bgr)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(lambda own: self._run(own, bgr), image))

    def _run(self, image: Any, bgr: bool) -> Frame:
        from vidette import _native

        if isinstance(image, str | os.PathLike):
            path = os.fsencode(image)
            # The pixels of a long list would fill the memory, so they are read again on request.
            whole = os.path.abspath(path)
            frame = Frame._of(
                self._model.run(_native.read_image(path), False, path),
                lambda: _native.read_image(whole),
            )
        else:
            pixels = pixels_of(image)
            frame = Frame._of(
                self._model.run(pixels, bgr, b""),
                lambda: pixels[..., 2::-1] if bgr else pixels[..., :3],
            )
        if doubt := self._model.take_doubt():
            _job.note(doubt)
        return frame

"""A model on single pictures."""

from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from vidette import _job
from vidette._errors import UsageError
from vidette._frame import Frame
from vidette._options import Path


class Model:
    """Loads a file, a name in the catalog or hf:OWNER/REPO. Threads may call it at once."""

    def __init__(self, model: Path = "", **options: Unpack[_job.ModelOptions]) -> None:
        from vidette import _native

        job = {"sources": "-", "stages": _job.keys_of({"model": model, **options})}
        with _job.errors_about_arguments():
            self._model = _native.ImageModel(_job.encode_arguments(job), _job.note)

    def __call__(self, image: ArrayLike, *, bgr: bool = False) -> Frame:
        """Takes rows of grey, RGB or RGBA bytes. OpenCV's pictures need `bgr`."""
        given = np.asarray(image)
        pixels = (
            np.dstack([given] * 3) if given.shape[2:] in ((), (1,)) and given.ndim > 1 else given
        )
        if pixels.dtype != np.uint8 or pixels.shape[2:] not in ((3,), (4,)):
            raise UsageError(
                f"the image is {given.dtype} of shape {given.shape}; "
                "expected uint8 of height by width, by 1, 3 or 4"
            )
        scene = self._model.run(np.ascontiguousarray(pixels), bgr)
        if doubt := self._model.take_doubt():
            _job.note(doubt)
        return Frame._of(scene, lambda: pixels[..., 2::-1] if bgr else pixels[..., :3])

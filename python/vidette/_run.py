"""Running a job, and taking its frames one at a time."""

import atexit
import os
import weakref
from collections.abc import Mapping, Sequence
from typing import Any, Self, Unpack

from vidette import _job
from vidette._errors import Error, UsageError
from vidette._frame import Frame
from vidette._options import JobOptions, OutputOptions, Path, SourceOptions


class Run:
    """Frames, in order for each source. The job stops when this is closed or let go.

    An input that fails raises Error once the others have ended.
    """

    _closed = True
    _frame: Frame | None = None

    def __init__(self, job: bytes) -> None:
        from vidette import _native

        self._job = _native.RunningJob(job, _native.ModelCache(), True)
        self._failures: list[str] = []
        self._closed = False
        _open.add(self)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Frame:
        try:
            self._end_turn()
            while not self._closed:
                scene = self._job.next()
                over = scene is None and self._job.summary() is not None
                self._take_notices()
                if scene is not None:
                    self._frame = Frame._of(scene, self._job.image)
                    return self._frame
                if over:
                    self.close()
                    if self._failures:
                        raise Error("\n".join(self._failures))
        except BaseException:
            self._stop()
            raise
        raise StopIteration

    def close(self) -> None:
        """Finishes the frames under way and closes the job's files."""
        if self._stop():
            self._take_notices()
            self._job.summary()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        self._stop()

    def _stop(self) -> bool:
        if self._closed:
            return False
        self._closed = True
        self._end_turn()
        self._job.stop()
        return True

    def _end_turn(self) -> None:
        if self._frame is not None:
            self._frame._read_image = None

    def _take_notices(self) -> None:
        for failed, text in self._job.take_notices():
            if failed:
                self._failures.append(text.decode(errors="replace"))
            else:
                _job.note(text)


_open: weakref.WeakSet[Run] = weakref.WeakSet()


@atexit.register
def _stop_all() -> None:
    for each in list(_open):
        each._stop()


def run(
    source: Path | Sequence[Path] | Mapping[str, Any],
    model: Path | None = None,
    *,
    then: Sequence[Path | Mapping[str, Any]] | Path | Mapping[str, Any] = (),
    track: bool = True,
    lines: Mapping[str, Any] | None = None,
    zones: Mapping[str, Any] | None = None,
    rules: Mapping[str, Any] | None = None,
    outputs: Mapping[str, Any] | None = None,
    **options: Unpack[_job.RunOptions],
) -> Run:
    """Starts a model on videos, images, sound, folders or cameras, or starts a job file.

    Each of `then` runs on the objects of the model before it: a model, or a dict of `model` and
    its options. Named sources, `lines`, `zones`, `rules` and `outputs` are as in a job file.
    """
    from vidette import _native

    if isinstance(source, str | os.PathLike) and _is_job_file(os.fspath(source)):
        if model or then or lines or zones or rules or outputs or options or not track:
            raise UsageError("a job file takes no other arguments. Put them in the file.")
        job = _job.decode(_native.load_job(os.fspath(source)))
        return Run(_job.encode({**job, "resume": False}))
    rest = dict(options)
    of_sources = _job.take(rest, SourceOptions)
    job = {
        "sources": _with_options(source, of_sources) if of_sources else source,
        "outputs": {**_job.take(rest, OutputOptions), **_job.keys_of(outputs or {})},
        "track": track,
        "resume": False,
        **_job.take(rest, JobOptions),
        **_job.keys_of({"lines": lines, "zones": zones, "rules": rules}),
    }
    stages = [_job.keys_of({"model": model or "", **rest})]
    for given in [then] if isinstance(then, str | os.PathLike | Mapping) else then:
        stage = _job.keys_of(given if isinstance(given, Mapping) else {"model": given})
        stages.append({"then": stage.pop("model", ""), **stage})
    with _job.errors_about_arguments():
        return Run(_job.encode_arguments({**job, "stages": stages}))


def _with_options(sources: Any, options: Mapping[str, Any]) -> Any:
    def one(source: Any) -> dict[str, Any]:
        return {**options, **(source if isinstance(source, Mapping) else {"location": source})}

    if isinstance(sources, Mapping):
        return {name: one(source) for name, source in sources.items()}
    return [
        one(source) for source in ([sources] if isinstance(sources, str | os.PathLike) else sources)
    ]


def _is_job_file(name: str) -> bool:
    return "://" not in name and name.lower().endswith((".yaml", ".yml", ".json"))

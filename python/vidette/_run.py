"""Running a job, and taking its frames one at a time."""

import atexit
import os
import time
import weakref
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, Unpack

from vidette import _job
from vidette._errors import Error, UsageError
from vidette._frame import Frame
from vidette._options import JobOptions, OutputOptions, Path, SourceOptions
from vidette._tables import Rows, to_pandas

if TYPE_CHECKING:
    import pandas


class Run:
    """Iterates over a job's frames, in order for each source.

    The job stops when this is closed or garbage-collected. If an input fails, Error is raised
    once the other inputs have ended.
    """

    _closed = True
    _frame: Frame | None = None

    def __init__(self, job: bytes, duration: float | None = None) -> None:
        from vidette import _native

        self._job = _native.RunningJob(job, _native.ModelCache(), True)
        self._failures: list[str] = []
        self._end = None if duration is None else time.monotonic() + duration
        self._closed = False
        _open.add(self)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Frame:
        try:
            self._end_turn()
            while not self._closed:
                late = self._end is not None and time.monotonic() > self._end
                scene = None if late else self._job.next()
                over = late or (scene is None and self._job.summary() is not None)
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

    def wait(self) -> dict[str, Any]:
        """Runs the job to its end without yielding frames, and returns the summary."""
        for _ in self:
            pass
        return self.summary

    @property
    def summary(self) -> dict[str, Any]:
        """The summary that the command line prints at the end, with the time of each step."""
        summary = self._job.summary() if self._closed else None
        if summary is None:
            raise Error("the summary comes when the run has ended. Call wait() or close() first")
        return summary.as_dict()

    def to_pandas(self, rows: Rows = "objects") -> "pandas.DataFrame":
        """Reads all remaining frames into a DataFrame with one row per object, or per event."""
        return to_pandas(self, rows)

    def close(self) -> None:
        """Finishes the frames in flight and closes the job's files."""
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


Sources = Path | Sequence[Path] | Mapping[str, Any]


def run(
    source: Sources,
    model: Path | None = None,
    *,
    then: _job.Chain = (),
    track: bool = True,
    lines: Mapping[str, Any] | None = None,
    zones: Mapping[str, Any] | None = None,
    rules: Mapping[str, Any] | None = None,
    outputs: Mapping[str, Any] | None = None,
    duration: float | None = None,
    resume: bool = False,
    **options: Unpack[_job.RunOptions],
) -> Run:
    """Starts a job on videos, images, audio, folders, cameras, saved records or a job file.

    `then` lists chained models, each of which runs on the objects from the model before it. An
    item is a model, or a dict of `model` and its options. Named sources, `lines`, `zones`, `rules`
    and `outputs` are as in a job file. The job stops after `duration` seconds. With `resume`, it
    skips the files in a folder that an earlier run finished.
    """
    named = {"lines": lines, "zones": zones, "rules": rules, "outputs": outputs}
    job = _job_for(source, model, then=then, track=track, resume=resume, **named, **options)
    with _job.errors_about_arguments():
        return Run(job, duration)


def check(source: Sources, model: Path | None = None, **arguments: Any) -> None:
    """Checks run()'s arguments and loads the models, but runs nothing. Raises on any problem."""
    from vidette import _native

    job = _job_for(source, model, **arguments)
    with _job.errors_about_arguments():
        _native.check(job)


def _job_for(source: Sources, model: Path | None, **arguments: Any) -> bytes:
    from vidette import _native

    track, resume = arguments.pop("track", True), arguments.pop("resume", False)
    if isinstance(source, str | os.PathLike) and _native.is_job_file(os.fsencode(source)):
        if model or not track or any(own not in (None, ()) for own in arguments.values()):
            raise UsageError("a job file takes no other arguments. Put them in the file.")
        return _job.encode({**_job.decode(_native.load_job(os.fspath(source))), "resume": resume})
    shapes = {kind: arguments.pop(kind, None) for kind in ("lines", "zones", "rules")}
    then, outputs = arguments.pop("then", ()), arguments.pop("outputs", None)
    of_sources = _job.take(arguments, SourceOptions)
    job = {
        "sources": _with_options(source, of_sources) if of_sources else source,
        "outputs": {**_job.take(arguments, OutputOptions), **_job.keys_of(outputs or {})},
        "track": track,
        "resume": resume,
        **_job.take(arguments, JobOptions),
        **_job.site_of(arguments, **shapes),
    }
    return _job.encode_arguments({**job, "stages": _job.stages_of(model, arguments, then)})


def _with_options(sources: Any, options: Mapping[str, Any]) -> Any:
    def one(source: Any) -> dict[str, Any]:
        return {**options, **(source if isinstance(source, Mapping) else {"location": source})}

    if isinstance(sources, Mapping):
        return {name: one(source) for name, source in sources.items()}
    return [
        one(source) for source in ([sources] if isinstance(sources, str | os.PathLike) else sources)
    ]

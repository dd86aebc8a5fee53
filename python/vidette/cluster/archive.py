"""Files. Each one's rows go into a folder of their own, and one rename makes them count."""

import contextlib
import os
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ray

from vidette import Error
from vidette.cluster.parts import (
    Notice,
    Part,
    Setting,
    digest,
    fingerprints_of,
    run_here,
    say,
    standard_output,
    tell,
)

RETRIES = 3  # Of a file whose worker dies, which the file itself may cause.
SUBMITTED_AT_ONCE = 2000


def _stamps(paths: list[str]) -> list[tuple[int, int]]:
    found = (os.stat(path) for path in paths if os.path.exists(path))
    return [(own.st_size, own.st_mtime_ns) for own in found]


def _keys(parts: list[Part], setting: Setting, stop: threading.Event) -> list[str] | None:
    """None if it is stopped first."""
    task = ray.remote(num_cpus=setting.cores, num_gpus=setting.gpus, max_calls=0)(fingerprints_of)
    keys = task.remote(parts, setting)
    while not stop.is_set():
        with contextlib.suppress(KeyboardInterrupt, ray.exceptions.GetTimeoutError):
            try:
                return list(ray.get(keys, timeout=0.2))
            except ray.exceptions.RayTaskError as error:
                raise error.cause from None
    return None


def _own_outputs(part: Part) -> str:
    return digest(_stamps([part.outputs[key] for key in ("out", "mot") if key in part.outputs]))


def _is_finished(part: Part, folder: Path) -> bool:
    return (folder / _own_outputs(part)).exists()


def _analyse(part: Part, setting: Setting, folder: Path) -> tuple[int, list[Notice]]:
    setting.enter()
    if _is_finished(part, folder):  # Its node was lost before it could say so.
        return 0, []
    notices: list[Notice] = []

    def keep(new: list[Notice]) -> bool:
        notices.extend(new)
        return True

    attempt = Path(tempfile.mkdtemp(prefix=folder.name + ".", dir=folder.parent))
    source = part.source_writing_to({key: str(attempt / key) for key in part.tables})
    frames = run_here({**part.job, "sources": [source]}, keep)
    if not any(failed for failed, _ in notices):
        (attempt / _own_outputs(part)).touch()
        for path in attempt.iterdir():
            with path.open() as file:
                os.fsync(file)
        try:
            attempt.rename(folder)
        except OSError:
            if not folder.exists():
                raise
    return frames, notices


def _finishing(
    waiting: list[tuple[Part, Path]], setting: Setting, stop: threading.Event
) -> Iterator[tuple[Part, Any]]:
    task = ray.remote(
        num_cpus=setting.cores, num_gpus=setting.gpus, max_retries=RETRIES, max_calls=0
    )(_analyse)
    submitted: dict[Any, Part] = {}
    waiting = waiting[::-1]
    while (waiting or submitted) and not stop.is_set():
        while waiting and len(submitted) < SUBMITTED_AT_ONCE:
            part, folder = waiting.pop()
            submitted[task.remote(part, setting, folder)] = part
        with contextlib.suppress(KeyboardInterrupt):
            for done in ray.wait(list(submitted), timeout=0.2)[0]:
                yield submitted.pop(done), done
    for unfinished in submitted:
        ray.cancel(unfinished, force=True)


@contextlib.contextmanager
def _replacing(path: str) -> Iterator[Any]:
    if path == "-":
        with standard_output() as file:
            yield file
        return
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = Path(f"{target}.partial") if target.is_file() or not target.exists() else target
    with partial.open("wb") as file:
        yield file
    partial.replace(target)


def _join_tables(finished: list[tuple[Part, Path]]) -> None:
    pieces: dict[tuple[str, str], list[Path]] = {}
    for part, folder in finished:
        for key, path in part.tables.items():
            if (folder / key).exists():
                pieces.setdefault((key, path), []).append(folder / key)
    for (key, path), files in pieces.items():
        with _replacing(path) as table:
            for index, file in enumerate(files):
                with file.open("rb") as rows:
                    if index > 0 and key != "json":
                        rows.readline()
                    shutil.copyfileobj(rows, table)


def run(
    parts: list[Part], setting: Setting, stop: threading.Event, state: Path, resume: bool
) -> bool:
    if any(part.outputs.get("append") for part in parts):
        raise Error("a cluster rewrites its output tables, so 'append' cannot be used")
    state.mkdir(parents=True, exist_ok=True)
    if setting.count_workers(ray.cluster_resources()) == 0:
        say("note", "the cluster has no room for a worker yet")
    if (keys := _keys(parts, setting, stop)) is None:
        return True
    every = [(part, state / key) for part, key in zip(parts, keys, strict=True)]
    waiting = [
        (part, folder) for part, folder in every if not (resume and _is_finished(part, folder))
    ]
    for _, folder in waiting:
        shutil.rmtree(folder, ignore_errors=True)
    if skipped := len(every) - len(waiting):
        say("note", f"{skipped} of {len(every)} files were finished by an earlier run")

    start, frames, failures = time.monotonic(), 0, 0
    told: set[Notice] = set()
    for part, done in _finishing(waiting, setting, stop):
        try:
            count, notices = ray.get(done)
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", error)
            if isinstance(cause, Error):  # A model's failure, which every file would have.
                raise cause from None
            count, notices = 0, [(True, os.fsencode(f"{part.source['id']}: {cause}"))]
        frames += count
        failures += any(failed for failed, _ in notices)
        for notice in notices:
            if notice not in told:
                told.add(notice)
                tell(notice)

    finished = [(part, folder) for part, folder in every if _is_finished(part, folder)]
    _join_tables(finished)
    names = {folder.name for _, folder in every}
    for attempt in state.glob("*.*"):
        if attempt.stem in names:
            shutil.rmtree(attempt, ignore_errors=True)
    seconds = time.monotonic() - start
    print(
        f"{len(finished)} of {len(every)} files are finished; {frames} frames in {seconds:.1f} s",
        file=sys.stderr,
    )
    return failures == 0

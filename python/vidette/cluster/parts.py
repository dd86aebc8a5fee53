"""The pieces of a job, and running them on a worker."""

import functools
import hashlib
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import IO, Any

from vidette import _job, _native

TABLES = [row["key"] for row in _native.options()["outputs"] if row["table"]]
Notice = tuple[bool, bytes]  # Whether it is a failure, and its text.


def standard_output() -> IO[bytes]:
    return open(1, "wb", closefd=False)


def say(kind: str, text: str) -> None:
    plain = "".join(letter if letter.isprintable() or letter == "\n" else "?" for letter in text)
    print(f"{kind}: {plain}", file=sys.stderr, flush=True)


def tell(notice: Notice) -> None:
    say("error" if notice[0] else "note", notice[1].decode(errors="replace"))


def digest(value: object) -> str:
    return hashlib.sha256(_job.encode({"": value})).hexdigest()[:32]


class Part:
    """One file or live source, with all of its settings."""

    def __init__(self, job: dict[str, Any], live: bool, cores: int) -> None:
        self.job, self.live = job, live
        self.source: dict[str, Any] = job["sources"][0]
        self.outputs: dict[str, Any] = self.source.setdefault("outputs", {})
        self.tables: dict[str, str] = {
            key: self.outputs[key] for key in TABLES if key in self.outputs
        }
        if "spool" in self.outputs:  # One process at a time can use a spool.
            self.outputs["spool"] += "/" + digest(self.source.get("id", self.source["location"]))
        for stage in self.source["stages"]:
            stage.setdefault("workers", cores)
            stage.setdefault("threads", 1)

    def source_writing_to(self, tables: Mapping[str, str]) -> dict[str, Any]:
        return {**self.source, "outputs": {**self.outputs, **tables, "append": False}}


@dataclass
class Setting:
    """What every worker is given. Paths mean the same on all nodes."""

    folder: str
    environment: dict[str, str]
    cores: float
    gpus: float

    def enter(self) -> None:
        os.environ.update(self.environment)
        os.chdir(self.folder)

    def count_workers(self, resources: Mapping[str, float]) -> int:
        """Those that a cluster has room for."""
        by_gpus = resources.get("GPU", 0) / self.gpus if self.gpus else float("inf")
        return int(min(resources.get("CPU", 0) / self.cores, by_gpus))


@functools.lru_cache(maxsize=1)
def _models_of(_job_id: str) -> _native.ModelCache:
    return _native.ModelCache()


def fingerprints_of(parts: list[Part], setting: Setting) -> list[str]:
    """On a worker, since only there can the models be counted on to load."""
    setting.enter()
    models = _native.ModelCache()  # In the worker's own, the notes on loading would be lost.
    return [_native.fingerprint(_job.encode(part.job), models)[:32] for part in parts]


def run_here(job: Mapping[str, Any], goes_on: Callable[[list[Notice]], bool]) -> int:
    """Returns the count of frames. The worker keeps its models for the next part."""
    import ray

    models = _models_of(ray.get_runtime_context().get_job_id())
    running = _native.RunningJob(_job.encode(job), models, False)
    try:
        while (summary := running.summary()) is None:
            running.next()
            if not goes_on(running.take_notices()):
                running.stop()
        goes_on(running.take_notices())
        return summary.frames
    finally:
        running.stop()

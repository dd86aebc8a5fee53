"""Live sources. Each task watches a few for good, and sends their rows to the command's node."""

import contextlib
import os
import select
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from vidette import Error
from vidette.cluster.parts import Notice, Part, Setting, run_here, say, standard_output, tell

Table = tuple[str, str]  # Its kind and its path.
MAX_WAITING_BYTES = 64 << 20
LAST_WORDS_SECONDS = 10


@dataclass
class Letter:
    notices: list[Notice]
    rows: list[tuple[Table, bytes, bytes]] = field(default_factory=list)  # Each with its header.


class Mailbox:
    def __init__(self) -> None:
        self.letters: list[Letter] = []
        self.bytes = 0
        self.open = True

    def post(self, letter: Letter) -> bool | None:
        """Whether to go on. None if it is full."""
        if self.bytes > MAX_WAITING_BYTES:
            return None
        self.letters.append(letter)
        self.bytes += sum(len(rows) for _, _, rows in letter.rows)
        return self.open

    def take(self, stop: bool) -> list[Letter]:
        letters, self.letters, self.bytes, self.open = self.letters, [], 0, not stop
        return letters


class Pipe:
    """Stands in for a table's file, and gives whole rows."""

    def __init__(self, kind: str) -> None:
        self.reader, self.writer = os.pipe()
        self.path = f"/proc/self/fd/{self.writer}"
        self.is_csv = kind != "json"
        self.header = self.rest = b""

    def take(self) -> bytes:
        while select.select([self.reader], [], [], 0.002)[0] and len(self.rest) < 1 << 22:
            self.rest += os.read(self.reader, 1 << 16)
        end = self.rest.rfind(b"\n") + 1
        if self.is_csv and self.rest.count(b'"', 0, end) % 2:
            return b""
        rows, self.rest = self.rest[:end], self.rest[end:]
        if self.is_csv and rows and not self.header:
            first, rows = rows.split(b"\n", 1)
            self.header = first + b"\n"
        return rows


def _watch(parts: list[Part], setting: Setting, mailbox: "ray.actor.ActorHandle") -> None:
    setting.enter()
    pipes = {table: Pipe(table[0]) for part in parts for table in part.tables.items()}
    sources = [
        part.source_writing_to({table[0]: pipes[table].path for table in part.tables.items()})
        for part in parts
    ]
    names = ", ".join(part.source["id"] for part in parts)
    place = f"{ray.util.get_node_ip_address()}, node {ray.get_runtime_context().get_node_id()[:8]}"
    notices: list[Notice] = [(False, os.fsencode(f"{names}: on {place}"))]
    wanted, over = threading.Event(), threading.Event()
    wanted.set()

    def forward() -> None:
        """On a thread of its own, since a job that is stopping still writes."""
        last = False
        while not last:
            last = over.wait(0.2)
            letter = Letter([notices.pop(0) for _ in notices[:]])
            for table, pipe in pipes.items():
                rows = pipe.take()
                letter.rows.append((table, pipe.header, rows))
            while (answer := ray.get(mailbox.post.remote(letter))) is None:
                time.sleep(0.2)
            if not answer:
                wanted.clear()

    def goes_on(new: list[Notice]) -> bool:
        notices.extend(new)
        return wanted.is_set()

    forwarder = threading.Thread(target=forward)
    forwarder.start()
    try:
        run_here({**parts[0].job, "sources": sources}, goes_on)
    finally:
        over.set()
        forwarder.join()


class Tables(contextlib.ExitStack):
    def __init__(self, appends: bool) -> None:
        super().__init__()
        self.appends = appends
        self.files: dict[str, IO[bytes]] = {}

    def write(self, path: str, header: bytes, rows: bytes) -> None:
        if not (header or rows):
            return
        if path not in self.files:
            self.files[path] = self.enter_context(self._open(path))
            if not (self.appends and os.path.isfile(path) and os.path.getsize(path)):
                rows = header + rows
        self.files[path].write(rows)
        self.files[path].flush()

    def _open(self, path: str) -> IO[bytes]:
        if path == "-":
            return standard_output()
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        return open(path, "ab" if self.appends else "wb")


def run(parts: list[Part], setting: Setting, stop: threading.Event, cameras_each: int) -> bool:
    here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
    mailbox = ray.remote(Mailbox).options(num_cpus=0, scheduling_strategy=here).remote()
    task = ray.remote(
        num_cpus=setting.cores,
        num_gpus=setting.gpus,
        max_retries=-1,
        max_calls=1,
        scheduling_strategy="SPREAD",
    )(_watch)
    groups = [parts[first : first + cameras_each] for first in range(0, len(parts), cameras_each)]
    if len(groups) > (room := setting.count_workers(ray.cluster_resources())):
        say(
            "note",
            f"the cameras need {len(groups)} workers, and the cluster has room for {room}. "
            "The rest wait for more nodes; or raise --cameras-per-worker.",
        )
    tasks = [task.remote(group, setting, mailbox) for group in groups]
    worked, deadline = True, float("inf")
    with Tables(any(part.outputs.get("append") for part in parts)) as tables:
        while tasks and time.monotonic() < deadline:
            if stop.is_set():
                deadline = min(deadline, time.monotonic() + LAST_WORDS_SECONDS)
            time.sleep(0.1)
            ended, tasks = ray.wait(tasks, num_returns=len(tasks), timeout=0)
            for letter in ray.get(mailbox.take.remote(stop.is_set())):
                for notice in letter.notices:
                    worked = worked and not notice[0]
                    tell(notice)
                for (_, path), header, rows in letter.rows:
                    tables.write(path, header, rows)
            try:
                ray.get(ended)
            except ray.exceptions.RayError as error:
                raise Error(str(getattr(error, "cause", error))) from None
    return worked

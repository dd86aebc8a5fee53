"""Starts servers and long runs on loopback, and ends them again."""

import itertools
import os
import signal
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

from support.cli import VIDETTE, parse_records

# Each test process has ports of its own, below those that the system hands out.
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])
_PORTS = itertools.count(21000 + 500 * _WORKER)
_NUMBERS = itertools.count()
STARTED = []


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def free_port():
    return next(port for port in _PORTS if not listens(port))


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.03)
    return result


class Process:
    """A program in the background. Whatever a test leaves running is killed after it."""

    def __init__(self, *arguments, port=None, **options):
        self.arguments, self.port, self.options = [str(word) for word in arguments], port, options
        self.out, self.err = (Path(f"{next(_NUMBERS)}.{end}").resolve() for end in ("out", "err"))
        self.process = None
        STARTED.append(self)

    def start(self):
        with self.out.open("a") as out, self.err.open("a") as err:
            self.process = subprocess.Popen(
                self.arguments, stdin=subprocess.DEVNULL, stdout=out, stderr=err, **self.options
            )
        if self.port:
            self.until(lambda: listens(self.port), 120)
        return self

    def until(self, condition, seconds=60):
        def holds():
            ended = self.process.poll() is not None
            result = condition()
            assert result or not ended, self.messages()
            return result

        return wait_until(holds, seconds)

    def messages(self):
        return self.err.read_text(errors="replace")

    def lines(self):
        return self.out.read_text().split("\n")[:-1]

    def send(self, number):
        self.process.send_signal(number)

    def stop(self, number=signal.SIGINT):
        if self.process:
            self.process.send_signal(number)
            return self.process.wait(60)
        return None

    def kill(self):
        self.stop(signal.SIGKILL)


class Run(Process):
    """`vidette run`, with its records on standard output and its metrics served."""

    def __init__(self, *arguments, backend="onnxruntime", **options):
        self.metrics_port = free_port()
        more = ("--backend", backend, "--json", "-", "--metrics", self.metrics_port)
        super().__init__(VIDETTE, "run", *arguments, *more, port=self.metrics_port, **options)
        self._records = []
        self.start()

    def records(self, source=None):
        new = self.lines()[len(self._records) :]
        self._records += parse_records("".join(line + "\n" for line in new))
        return [record for record in self._records if source in (None, record["source"])]

    def frames(self, source=None, generation=None):
        return [
            record
            for record in self.records(source)
            if "offline" not in event_types([record]) and generation in (None, record["generation"])
        ]

    def await_frames(self, count, source=None, generation=None):
        self.until(lambda: len(self.frames(source, generation)) >= count)
        return self.frames(source, generation)

    def await_event(self, kind, count=1, source=None):
        self.until(lambda: event_types(self.records(source)).count(kind) >= count)

    def metrics(self):
        return scrape(self.metrics_port)

    def finish(self):
        assert self.stop() == 0, self.messages()


def scrape(port):
    """By name with labels, as written."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://127.0.0.1:{port}/metrics", timeout=30) as reply:
        lines = reply.read().decode().splitlines()
    pairs = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    return {name.removeprefix("vidette_"): float(value) for name, value in pairs}


def events(records):
    return [event for record in records for event in record.get("events", [])]


def event_types(records):
    return [event["type"] for event in events(records)]

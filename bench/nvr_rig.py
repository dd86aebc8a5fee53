"""Runs the NVR, and cameras that owe nothing to it, on loopback."""

import contextlib
import json
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Process = subprocess.Popen[bytes]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def running(*command: object, port: int = 0) -> Iterator[Process]:
    with subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL) as process:
        try:
            while port and process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def cameras(folder: Path, port: int, clips: list[Path]) -> Iterator[Process]:
    """Each is at rtsp://127.0.0.1:PORT/STEM. Gives their server."""
    config = folder / f"{port}.yml"
    off = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False)
    rtsp = {"rtspAddress": f"127.0.0.1:{port}", "rtspTransports": ["tcp"]}
    config.write_text(json.dumps({**off, **rtsp, "logLevel": "error", "paths": {"all_others": {}}}))
    with contextlib.ExitStack() as stack:
        # Real cameras would cost this machine nothing, and Go's idle threads spin.
        server = stack.enter_context(running("env", "GOMAXPROCS=1", "mediamtx", config, port=port))
        for clip in clips:
            looped = ("-v", "fatal", "-re", "-stream_loop", -1, "-i", clip, "-c", "copy")
            target = (
                "-f",
                "rtsp",
                "-rtsp_transport",
                "tcp",
                f"rtsp://127.0.0.1:{port}/{clip.stem}",
            )
            stack.enter_context(running("ffmpeg", *looped, *target))
            time.sleep(0.11)  # So that their frames do not all come at once.
        yield server


class Nvr:
    def __init__(self, folder: Path, job: dict[str, Any]) -> None:
        self.port = free_port()
        self.file = folder / "cameras.yaml"
        self.file.write_text(json.dumps({**job, "nvr": {"listen": self.port, "reserve": 0}}))

    def run(self) -> contextlib.AbstractContextManager[Process]:
        return running("vidette", "nvr", self.file, port=self.port)

    def open(self, route: str) -> Any:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return opener.open(f"http://127.0.0.1:{self.port}/api/{route}", timeout=60)

    def get(self, route: str) -> Any:
        with self.open(route) as reply:
            return json.load(reply)

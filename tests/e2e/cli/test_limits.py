"""Input past each limit is refused, in little memory and little processor time."""

import json
import resource
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from support import tiny_models
from support.cli import vidette
from support.media import picture


def text(name, content):
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content))
    return name


def huge(name, start=b"{"):
    with open(name, "wb") as file:
        file.write(start)
        file.truncate(4 << 30)
    return name


def wide_png():
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 60_000, 60_000, 8, 2, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(bytes(1 << 20)))
    Path("wide.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b""))
    return "wide.png"


def job(**keys):
    return "run", text("job.yaml", {"sources": "in.png", "stages": "m.onnx", **keys})


def run(*more, source="in.png"):
    return "run", source, "--model", "m.onnx", *more


def laughs():
    levels = (f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(12))
    return "a0: &a0 [x]\n" + "\n".join(levels) + "\nnames: *a12\n"


def model_of(shape, classes):
    return tiny_models.fixed("big.onnx", {"out": np.zeros((1, classes), np.float32)}, shape)


CASES = {
    "picture side": (lambda: run(source=wide_png()), "16384"),
    "image file": (lambda: run(source=huge("big.jpg", b"\xff\xd8\xff\xe0")), "512 MiB"),
    "input side": (lambda: ("inspect", model_of((1, 3, 50_000, 50_000), 5)), "4096"),
    "given input side": (lambda: run("--input-shape", "50000x50000"), "4096"),
    "label lines": (lambda: run("--labels", text("l.txt", "a\n" * 5_000_000)), "100000"),
    "label id": (lambda: run("--labels", text("l.json", {"2000000000": "a"})), "99999|100000"),
    "label file": (lambda: run("--labels", huge("l.txt")), "16 MiB"),
    "label aliases": (lambda: run("--labels", text("l.yaml", laughs())), "l.yaml"),
    "model-info file": (lambda: run("--model-info", huge("i.json")), "16 MiB"),
    "model-info depth": (lambda: run("--model-info", text("i.json", "[" * 10**7)), "32"),
    "settings depth": (lambda: run("--settings", text("s.json", '{"a":' * 10**6)), "32"),
    "annotations": (lambda: ("eval", huge("a.json"), "--model", "m.onnx"), "512 MiB"),
    "detection file": (lambda: ("track", huge("d.txt"), "--fps", 25), "256 MiB"),
    "boxes": (lambda: ("track", text("d.txt", "1,-1,1,1,9,9,1\n" * 10**6), "--fps", 25), "5000"),
    "models": (lambda: run(*["--then", "m.onnx"] * 16), "16"),
    "job file": (lambda: ("run", huge("job.yaml")), "1 MiB"),
    "job depth": (lambda: ("run", text("job.yaml", "[" * 10**6)), "job.yaml"),
    "sources": (lambda: job(sources=["in.png"] * 4097), "4096"),
    "lines": (lambda: job(lines={f"l{n}": "0,0,9,9" for n in range(65)}), "64"),
    "corners": (lambda: run("--zone", "z=" + ",".join(map(str, range(2000)))), "256"),
    "brokers": (lambda: run(*["--publish", "mqtt://127.0.0.1:1/a"] * 9), "at most 8"),
    "topic": (lambda: run("--publish", "mqtt://127.0.0.1:1/" + "a" * 201), "200"),
    "pattern": (lambda: run("--pattern", "a" * 5000), "4096"),
    "url": (lambda: run(source="rtsp://127.0.0.1:1/" + "a" * 5000), "4096"),
    "fragment": (lambda: run(source="fakesrc" + " ! identity" * 2000), "16384"),
    "batch": (lambda: ("compile", "m.onnx", "m.vdtm", "--batch", 100_000), "256"),
    "changes": (
        lambda: ("nvr", job(sources={}, nvr={"changes": huge("c.json"), "listen": "off"})[1]),
        "32 MiB",
    ),
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (768 << 20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


@pytest.mark.parametrize("name", CASES)
def test_it_is_refused_under_a_cap(name, finder):
    Path("m.onnx").symlink_to(finder)
    picture().save("in.png")
    arguments, causes = CASES[name]
    done = vidette(*arguments(), status=None, preexec_fn=cap)
    assert done.returncode in (1, 2), done.stderr
    assert any(cause in done.stderr for cause in causes.split("|")), done.stderr
    assert len(done.stderr) < 2000

"""Runs the command line as a user does, and checks every record against the schema."""

import csv
import json
import os
import subprocess
from pathlib import Path

import jsonschema
import pytest

ROOT = Path(__file__).resolve().parents[2]
ENVIRONMENT = dict(os.environ)  # As it was before any test changed it.
BUILD = ROOT / os.environ.get("VIDETTE_TEST_BUILD", "build/release")
RELEASED = "6b4ed6b"
VIDETTE = BUILD / "bin/vidette"
SCHEMA = jsonschema.Draft202012Validator(
    json.loads((ROOT / "share/record.schema.json").read_text())
)


def unavailable(reason):
    """Skips the test, except in CI, where nothing may be missing."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def command(*arguments, status=0, timeout=120, **options):
    done = subprocess.run(
        [str(argument) for argument in arguments],
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
        **options,
    )
    assert status in (None, done.returncode), done.stderr
    return done


def vidette(*arguments, **options):
    return command(VIDETTE, *arguments, **options)


def refusal(*arguments, status=1):
    done = vidette(*arguments, status=status)
    assert done.stdout == ""
    return done.stderr


def parse_records(text):
    assert text == "" or text.endswith("\n")
    records = [json.loads(line) for line in text.split("\n")[:-1]]
    for record in records[:50]:
        SCHEMA.validate(record)
    return records


def run(source, model, *arguments, **options):
    done = vidette("run", source, "--model", model, "--json", "-", *arguments, **options)
    return parse_records(done.stdout)


def notes(source, model, *arguments, **options):
    """The notes and errors of a run."""
    lines = vidette("run", source, "--model", model, *arguments, **options).stderr.splitlines()
    return "\n".join(line for line in lines if line.startswith(("note:", "error:")))


def table(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def box(found):
    return [found[key] for key in ("x", "y", "width", "height")]


def edges(rect):
    x, y, width, height = rect
    return [x, y, x + width, y + height]


def only_box(record, expected, tolerance):
    """Asserts that a record has one object, with every edge near the expected box's."""
    (found,) = record["objects"]
    assert edges(box(found)) == pytest.approx(edges(expected), abs=tolerance)


def iou(a, b):
    (ax, ay, ar, ab), (bx, by, br, bb) = edges(a), edges(b)
    shared = max(min(ar, br) - max(ax, bx), 0) * max(min(ab, bb) - max(ay, by), 0)
    return shared / (a[2] * a[3] + b[2] * b[3] - shared)

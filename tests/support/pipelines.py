"""Runs GStreamer pipelines, with gst-launch-1.0 or in this process."""

import json
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import gi
from support.cli import command, parse_records

gi.require_versions({"Gst": "1.0", "GstApp": "1.0", "Vidette": "1.0"})
from gi.repository import Gst, GstApp, Vidette  # noqa: E402, F401

Gst.init(None)

PUBLISH = "vdtpublish method=file file-path=out.jsonl ! fakesink"
TIMEOUT = 30 * Gst.SECOND


def split(model, pre="", infer="", post=""):
    return (
        f'vdtpreprocess {pre} ! vdtinfer model="{model}" {infer} ! vdtpostprocess name=post {post}'
    )


def published(path="out.jsonl"):
    """Takes the file away, as the next run would append to it."""
    records = parse_records(Path(path).read_text())
    Path(path).unlink()
    return records


def launch(description, **options):
    words = ("gst-launch-1.0", "-q", *shlex.split(description))
    options = {"timeout": 30, **options}
    # With any elements, it waits for ever if an error comes just before its main loop starts.
    # That is about one run in a hundred on a busy machine, while a hang of ours would come again.
    for _ in range(2):
        try:
            return command(*words, **options)
        except subprocess.TimeoutExpired as hang:
            if b"want to preroll" not in (hang.stderr or b""):
                raise
    return command(*words, **options)


def records_of(description):
    launch(f"{description} ! {PUBLISH}")
    return published()


def failure_of(description):
    done = launch(description, status=None)
    assert done.returncode in (1, 255), done.stderr
    return done.stderr


@contextmanager
def pipeline_of(description):
    pipeline = Gst.parse_launch(description)
    try:
        yield pipeline
    finally:
        pipeline.set_state(Gst.State.NULL)


def play(pipeline):
    """Plays to the end. Gives the error, if there is one."""
    pipeline.set_state(Gst.State.PLAYING)
    end = pipeline.get_bus().timed_pop_filtered(
        TIMEOUT, Gst.MessageType.EOS | Gst.MessageType.ERROR
    )
    assert end is not None, "the pipeline hangs"
    return end.parse_error()[0].message if end.type == Gst.MessageType.ERROR else None


def bytes_moved(description):
    """Of each element, by name. It has a process of its own, since a process chooses one GPU."""
    code = "from support.pipelines import _print_moved; _print_moved()"
    path = f"import sys; sys.path.insert(0, {str(Path(__file__).parents[1])!r}); "
    return json.loads(command(sys.executable, "-c", path + code, description).stdout)


def _print_moved():
    with pipeline_of(sys.argv[1]) as pipeline:
        error = play(pipeline)
        assert error is None, error
        counting = [own for own in pipeline.children if own.find_property("bytes-moved")]
        print(json.dumps({own.name: own.get_property("bytes-moved") for own in counting}))

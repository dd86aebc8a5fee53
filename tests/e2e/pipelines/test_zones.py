"""vdtzones in a pipeline of the user's own."""

import shlex
from pathlib import Path

from support.cli import command


def launch(description):
    return command("gst-launch-1.0", *shlex.split(description))


def test_events_are_on_the_bus_and_a_missing_tracker_is_named(source, finder):
    start = f'-m {source} ! vdtinfer model="{finder}"'
    zones = "vdtzones lines=gate=80,0,80,100% config={stationary:\\ 9s} ! fakesink"
    messages = launch(f"{start} ! vdttrack tracking-type=short-term-imageless ! {zones}").stdout
    assert messages.count("vidette-event") == 1
    assert "direction=(string)in" in messages
    assert "Put vdttrack before" not in messages
    assert "Put vdttrack before" in launch(f"{start} ! {zones}").stdout


def test_records_that_are_read_back_lose_their_old_events(source, finder):
    zones = "vdtzones lines=gate=80,0,80,100%"
    write = "vdtpublish method=file file-path={} ! fakesink"
    launch(f'{source} ! vdtinfer model="{finder}" ! vdttrack ! {zones} ! {write.format("a.jsonl")}')
    text = "filesrc location=a.jsonl ! text/x-raw,format=utf8 ! mux."
    launch(f"{text} {source} ! vdtmetamux name=mux ! {zones} ! {write.format('b.jsonl')}")
    assert Path("b.jsonl").read_text() == Path("a.jsonl").read_text()
    assert Path("b.jsonl").read_text().count('"crossing"') == 1

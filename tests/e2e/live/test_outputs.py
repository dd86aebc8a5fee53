"""One output that stalls, or one run too many, harms no other."""

import fcntl
import json
import os
import signal
from pathlib import Path

from support.brokers import Mosquitto
from support.cameras import BALL
from support.cli import VIDETTE, command, vidette
from support.media import clip
from support.nvr import Nvr
from support.processes import Process


def stalled_pipe():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    fcntl.fcntl(reader, fcntl.F_SETPIPE_SZ, 4096)
    return reader


def rows(path):
    return Path(path).read_text().count("\n") if Path(path).exists() else 0


def test_a_stalled_reader_stops_neither_a_cameras_other_tables_nor_sigterm(model):
    reader = stalled_pipe()
    run = Process(
        VIDETTE, "run", BALL.format(30), *model, "--json", "pipe", "--csv", "a.csv"
    ).start()
    run.until(lambda: rows("a.csv") > 60)
    assert (
        "another run is writing it"
        in vidette("run", BALL.format(30), *model, "--csv", "a.csv", status=1).stderr
    )
    assert run.stop(signal.SIGTERM) == 0
    assert "did not reach pipe" in run.messages()
    assert Path("a.csv").read_text().startswith("source,")
    os.close(reader)


def test_a_file_waits_for_a_stalled_reader_until_it_is_stopped(model):
    reader = stalled_pipe()
    outputs = ("--json", "pipe", "--csv", "a.csv")
    run = Process(VIDETTE, "run", clip("in.mp4", frames=200), *model, *outputs).start()
    run.until(lambda: rows("a.csv") > 0)
    assert run.stop(signal.SIGTERM) == 0
    assert "has stalled" in run.messages()
    assert rows("a.csv") < 200
    os.close(reader)


def test_closed_standard_output_is_an_error(model):
    closed = ("sh", "-c", 'exec "$@" >&-', "-")
    done = command(*closed, VIDETTE, "run", clip("in.mp4"), *model, "--json", "-", status=1)
    assert "standard output is closed" in done.stderr


def test_each_source_has_its_own_topic(model):
    broker = Mosquitto().start()
    sources = dict.fromkeys(["a b", "a_b", "status"], clip("in.mp4", frames=2))
    job = {"sources": sources, "stages": str(model[1]), "outputs": {"publish": broker.url}}
    Path("job.yaml").write_text(json.dumps(job))
    vidette("run", "job.yaml")
    broker.reader.until(lambda: len(broker.records()) == 6)
    topics = {
        own["source"]: topic.split("/")[-1] for topic, own in broker.messages() if "source" in own
    }
    assert topics["a_b"] == "a_b"
    assert len({*topics.values(), "status"}) == 4


def test_the_nvr_refuses_a_zone_with_a_misspelt_class(model):
    nvr = Nvr(model[1], {"gate": clip("in.mp4")}).start()
    zone = {"name": "door", "points": "0,0,90,0,90,90", "classes": ["rde"]}
    assert "The nearest is 'red'" in nvr.refusal(
        "cameras/gate", method="PATCH", body={"zones": [zone]}
    )
    assert nvr.camera("gate")["zones"] == []
    nvr.get("cameras/gate", method="PATCH", body={"zones": [{**zone, "classes": ["red"]}]})
    nvr.until(lambda: nvr.camera("gate")["analyser"]["inferences"] > 0)
    assert nvr.messages().split()[0].endswith("Z")

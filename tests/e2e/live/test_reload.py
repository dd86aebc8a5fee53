"""Health, and a job file that changes while it runs."""

import json
import signal
import urllib.error
import urllib.request
from pathlib import Path

from support.cameras import Camera
from support.cli import VIDETTE, parse_records
from support.processes import Process, Run, event_types, free_port
from support.receiver import Receiver

WHOLE = "0,0,100%,0,100%,100%,0,100%"


def health(port):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        reply = opener.open(f"http://127.0.0.1:{port}/healthz", timeout=30)
    except urllib.error.HTTPError as error:
        reply = error
    return reply.status, json.load(reply)["status"]


def test_health_follows_the_cameras(finder):
    one, other = Camera(), Camera()
    run = Run(one.url, other.url, "--model", finder)
    assert health(run.metrics_port) == (503, "down")
    one.start()
    run.until(lambda: health(run.metrics_port) == (200, "degraded"))
    other.start()
    run.until(lambda: health(run.metrics_port) == (200, "ok"))
    run.finish()


class Reloading(Process):
    def __init__(self, job):
        super().__init__(VIDETTE, "run", "job.yaml", port=job["metrics"])
        Path("job.yaml").write_text(json.dumps(job))
        self.start()

    def reload(self, job, words="reloaded"):
        before = self.messages().count(words)
        Path("job.yaml").write_text(job if isinstance(job, str) else json.dumps(job))
        self.send(signal.SIGHUP)
        self.until(lambda: self.messages().count(words) > before)

    def records(self, source):
        text = Path("r.jsonl").read_text() if Path("r.jsonl").exists() else ""
        records = parse_records(text[: text.rfind("\n") + 1])
        return [record for record in records if record["source"] == source]

    def await_more(self, source):
        count = len(self.records(source))
        self.until(lambda: len(self.records(source)) > count + 20)
        return self.records(source)


def test_a_reload_touches_only_what_has_changed(finder):
    url = Camera().start().url
    stage = {"model": str(finder), "backend": "onnxruntime"}
    job = {"stages": stage, "outputs": {"json": "r.jsonl"}, "metrics": free_port()}
    run = Reloading(job | {"sources": dict.fromkeys(("same", "redrawn", "changed", "gone"), url)})
    for source in ("same", "redrawn", "changed"):
        run.await_more(source)
    for wrong in (
        "sources: [",
        job | {"sources": url, "stages": "absent.onnx"},
        job | {"sources": url, "rules": {"a": {"classes": "rad"}}},
    ):
        run.reload(wrong, "the previous job keeps running")
    run.await_more("gone")

    with Receiver() as receiver:
        rules = {"seen": {"zone": "all", "publish": receiver.url}}
        sources = {
            "same": url,
            "redrawn": {"location": url, "zones": {"all": WHOLE}, "rules": rules},
        }
        sources |= {"changed": {"location": url, "stages": stage | {"interval": 2}}, "new": url}
        run.reload(job | {"sources": sources})
        gone = len(run.records("gone"))
        run.until(receiver.messages)
    after = {source: run.await_more(source) for source in sources}
    assert len(run.records("gone")) == gone
    assert {source: event_types(records).count("online") for source, records in after.items()} == {
        "same": 1,
        "redrawn": 1,
        "changed": 2,
        "new": 1,
    }
    # What stood there has not entered, and is the track that it was.
    assert event_types(after["redrawn"]) == ["online", "rule", "occupancy"]
    assert after["redrawn"][-1]["objects"][0]["tracking_id"] == 1
    assert run.stop() == 0


def test_a_reload_can_replace_the_only_source_and_its_destination(finder):
    url = Camera().start().url
    job = {
        "sources": {"cam": url},
        "stages": {"model": str(finder), "backend": "onnxruntime"},
        "metrics": free_port(),
    }
    with Receiver() as receiver:
        outputs = {"json": "r.jsonl", "publish": receiver.url, "spool": "spool"}
        run = Reloading(job | {"outputs": outputs | {"events-only": True}})
        run.until(receiver.messages)
        run.reload(job | {"outputs": outputs})
        run.until(lambda: len(receiver.taken) > 20)
        assert run.stop() == 0, run.messages()

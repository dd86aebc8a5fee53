import json
import signal
import sqlite3
import time
from pathlib import Path

import pytest
from support.brokers import PASSWORD, Kafka, Mosquitto, Redis, certificate
from support.cameras import BALL
from support.cli import VIDETTE, parse_records, vidette
from support.media import moving
from support.pipelines import Gst, pipeline_of, play
from support.processes import Process, Run, events, wait_until

GATE = [word for x in (35, 50, 65) for word in ("--line", f"at{x}={x}%,0,{x}%,100%")]


def counters(job, broker):
    metrics = job.metrics()
    names = (
        "sent_total",
        "delivered_total",
        "dropped_total",
        "waiting",
        "errors_total",
        "connected",
    )
    found = {
        name.split("_")[0]: metrics[f'broker_{name}{{broker="{broker.url}"}}'] for name in names
    }
    assert found["sent"] == found["delivered"] + found["dropped"] + found["waiting"]
    return found


def event_ids(records):
    return {event["id"] for event in events(records)}


def test_every_broker_through_an_outage_and_a_crash_and_with_tls(model):
    brokers = [Mosquitto(), Redis(), Kafka()]
    publish = [word for broker in brokers for word in ("--publish", broker.url)]
    arguments = (BALL.format(50), *model, *GATE, *publish, "--spool", "spool")

    def all_of(job, holds):
        job.until(lambda: all(holds(counters(job, broker)) for broker in brokers), 120)

    first = Run(*arguments)
    all_of(first, lambda now: now["errors"] and not now["connected"] and not now["delivered"])
    for broker in brokers:
        broker.start()
    all_of(first, lambda now: now["delivered"] > 50 and now["waiting"] < 20)
    for broker in brokers:
        broker.stop()
    before = len(first.records())
    time.sleep(30)
    assert len(first.records()) - before > 0.8 * 30 * 50
    all_of(first, lambda now: now["dropped"] > 500 and 256 < now["waiting"] < 256 + 200)
    first.kill()

    second = Run(*arguments)
    for broker in brokers:
        broker.start()
    all_of(second, lambda now: now["delivered"] > 50 and now["waiting"] < 20)
    second.finish()
    expected = event_ids(first.records()) | event_ids(second.records())
    assert len(event_ids(first.records())) > 30
    assert not event_ids(first.records()) & event_ids(second.records())
    for broker in brokers:
        assert f"{broker.url} accepts records again" in second.messages()
        wait_until(lambda broker=broker: expected <= event_ids(broker.records()))
    for file in Path("spool").glob("*.db"):
        assert sqlite3.connect(file).execute("SELECT count(*) FROM records").fetchone() == (0,)

    certificate("other")
    clip = moving("in.mkv")
    secure = [word for broker in brokers for word in ("--publish", broker.secure_url())]
    done = vidette("run", clip, *model, *secure, "--json", "-")
    assert done.stderr.count(": 20 delivered, 0 dropped") == 3
    for broker in brokers:
        wait_until(lambda broker=broker: broker.records()[-20:] == parse_records(done.stdout))
    for wrong in ({"password": "p@ssword"}, {"ca": "other.pem"}):
        urls = [word for broker in brokers for word in ("--publish", broker.secure_url(**wrong))]
        messages = vidette("run", clip, *model, *urls, status=1).stderr
        assert messages.count(": 0 delivered, 20 dropped") == 3
        causes = (
            ("certificate",) if "ca" in wrong else ("Not authorized", "WRONGPASS", "uthentication")
        )
        for broker, cause in zip(brokers, causes * 3, strict=False):
            assert any(
                f"note: {broker.scheme}s" in line and cause in line for line in messages.split("\n")
            )
        assert PASSWORD not in messages
        assert "p@ss" not in messages


def test_mqtt_has_a_topic_for_each_camera_and_a_will_and_room_for_two_publishers(model):
    broker = Mosquitto().start()
    job = {
        "sources": {"front door": BALL.format(20), "yard/#1": BALL.format(20)},
        "stages": str(model[1]),
        "outputs": {"publish": broker.url},
    }
    Path("job.json").write_text(json.dumps(job))
    first = Process(VIDETTE, "run", "job.json").start()
    second = Run(BALL.format(50), *model, *GATE, "--publish", broker.url + "2", "--events-only")
    second.await_event("crossing", 4)
    wait_until(lambda: len(broker.records()) > 60)
    first.kill()
    second.finish()
    wait_until(lambda: str(broker.messages()).count("offline") == 2)

    topics = {(topic, record.get("source")) for topic, record in broker.messages()}
    assert topics == {
        ("site/front_door", "front door"),
        ("site/yard_1", "yard/#1"),
        ("site/status", None),
        ("site2/videotestsrc", "videotestsrc"),
        ("site2/status", None),
    }
    for base in ("site", "site2"):
        states = [body["status"] for topic, body in broker.messages() if topic == f"{base}/status"]
        assert states == ["online", "offline"]
    assert all(record["events"] for record in second.records())
    assert [one for one in broker.records() if one["source"] == "videotestsrc"] == second.records()


@pytest.mark.parametrize("kind", [Mosquitto, Redis])
def test_a_frozen_broker_costs_plain_frames_and_no_event(model, kind):
    broker = kind().start()
    job = Run(BALL.format(100), *model, *GATE, "--publish", broker.url)
    job.until(lambda: counters(job, broker)["delivered"] > 20)
    broker.server.send(signal.SIGSTOP)
    job.until(lambda: counters(job, broker)["dropped"] > 200)
    assert counters(job, broker)["waiting"] == 256
    broker.server.send(signal.SIGCONT)
    job.until(lambda: counters(job, broker)["waiting"] < 20)
    dropped = int(counters(job, broker)["dropped"])
    job.finish()
    delivered = len(job.records()) - dropped
    assert f"{delivered} delivered, {dropped} dropped" in job.messages()
    assert "the backlog is full" in job.messages()
    wait_until(lambda: len({record["sequence"] for record in broker.records()}) == delivered)
    assert event_ids(broker.records()) == event_ids(job.records())


def test_a_record_that_is_refused_or_too_large_is_not_called_delivered(model):
    broker = Mosquitto().start()
    forbidden = broker.secure_url().replace("/site?", "/other?")
    messages = vidette("run", moving("in.mkv"), *model, "--publish", forbidden, status=1).stderr
    assert "Not authorized" in messages
    assert "0 delivered, 20 dropped" in messages

    Path("names.txt").write_text("r" * 70_000 + "\ngreen\nblue\n")
    arguments = ("run", "in.mkv", *model, "--labels", "names.txt", "--publish", broker.url)
    messages = vidette(*arguments, status=1).stderr
    assert messages.count("at most 65536 are published") == 1
    assert "0 delivered, 20 dropped" in messages


def test_the_element_counts_and_flushes():
    broker = Mosquitto()
    settings = f"method=mqtt address=tcp://127.0.0.1:{broker.port} topic=a/b queue-limit=8"
    names = ("sent", "delivered", "dropped", "waiting")
    with pipeline_of(
        f"appsrc name=in format=time ! vdtpublish name=out {settings} ! fakesink"
    ) as pipeline:
        source, publisher = pipeline.get_by_name("in"), pipeline.get_by_name("out")
        source.set_property("caps", Gst.Caps.from_string("video/x-raw,format=RGB,width=4,height=4"))
        pipeline.set_state(Gst.State.PLAYING)
        for _ in range(20):
            source.emit("push-buffer", Gst.Buffer.new_allocate(None, 48, None))
        wait_until(
            lambda: publisher.get_property("sent") == 20 and publisher.get_property("errors")
        )
        assert not publisher.emit("flush", 100)
        assert [publisher.get_property(name) for name in names] == [20, 0, 12, 8]
        assert "refused" in publisher.get_property("last-error")
        broker.start()
        assert publisher.emit("flush", 30_000)
        assert [publisher.get_property(name) for name in names] == [20, 8, 12, 0]

    source = "videotestsrc num-buffers=5"
    with pipeline_of(f"{source} ! vdtpublish {settings} ! fakesink") as pipeline:
        assert play(pipeline) is None
    wait_until(lambda: [record["sequence"] for record in broker.records()][-5:] == [0, 1, 2, 3, 4])
    assert {topic for topic, _ in broker.messages()} == {"a/b", "a/b/status"}

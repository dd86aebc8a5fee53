"""Webhooks, alerts with pictures, a camera's clips, and Home Assistant."""

import base64
import hmac
import io
import json
import os
import urllib.request
from itertools import pairwise
from pathlib import Path

import pytest
from PIL import Image
from support.brokers import Mosquitto, certificate
from support.cameras import BALL, KEYFRAMES, Camera
from support.cli import ENVIRONMENT, ROOT, VIDETTE, command, parse_records, table, vidette
from support.media import ffmpeg, frame_times, moving, probe
from support.processes import Process, Run, events, free_port
from support.receiver import Receiver
from support.road import drive, write_records

GATE = "gate=50%,0,50%,100%"
NAME = '<!channel> "a"\r\nX-Added: & ü'


def environment_for(name):
    script = '. "$0/scripts/setup.sh" && environment_for "$0/tests/$1"'
    return Path(
        command("bash", "-c", script, ROOT, name, env=ENVIRONMENT, timeout=1800).stdout.strip()
    )


def crossings(records):
    return {own["id"] for own in events(records) if own["type"] == "crossing"}


def job_file(**job):
    Path("job.json").write_text(json.dumps(job))
    return "job.json"


@pytest.fixture
def traffic():
    return write_records("r.jsonl", [drive(i, y=40 + 50 * i) for i in range(10)], 20)


@pytest.fixture
def alarm(finder):
    """Runs a rule that fires once, with these destinations."""

    def run(*urls, **outputs):
        source = {"location": moving("walk.mkv", 40, rate=10), "start-time": "2026-03-01T08:00:00Z"}
        rule = {"zone": "yard", "publish": list(urls), "when": "daily Asia/Tokyo"}
        job = {"sources": {"gate": source}, "stages": str(finder), "rules": {NAME: rule}}
        return vidette(
            "run",
            job_file(
                **job,
                zones={"yard": "100,20,300,20,300,180,100,180"},
                outputs={"events": "e.csv", **outputs},
            ),
        )

    return run


def test_records_are_posted_with_headers_and_a_signature_over_tls(traffic, monkeypatch):
    monkeypatch.setenv("TOKEN", "Bearer abc")
    monkeypatch.setenv("SECRET", "whsec_" + base64.b64encode(b"\0key").decode())
    with Receiver(certificate=certificate()) as receiver:
        url = receiver.url + "/t0ps3cret?key=1#header=Authorization:TOKEN&sign=SECRET"
        untrusted = vidette(
            "run", traffic, "--line", GATE, "--events-only", "--publish", url, status=1
        )
        assert receiver.taken == []
        done = vidette(
            "run",
            traffic,
            "--line",
            GATE,
            "--events-only",
            "--json",
            "-",
            "--publish",
            url + "&ca=server.pem",
        )
    assert receiver.messages() == parse_records(done.stdout) != []
    assert "t0ps3cret" not in done.stderr + untrusted.stderr
    for path, headers, body in receiver.taken:
        assert (path, headers["Authorization"]) == ("/hook/t0ps3cret?key=1", "Bearer abc")
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        assert (
            headers["webhook-signature"]
            == "v1," + base64.b64encode(hmac.digest(b"\0key", signed, "sha256")).decode()
        )


def test_a_receiver_that_is_absent_slow_or_failing_loses_no_event_and_delays_no_frame(finder):
    receiver = Receiver([500, 2.0, 429, 401, 404, 400, 0.1, 302])
    lines = [f"--line=l{x}={x},0,{x},100%" for x in (60, 80, 100)]
    arguments = (
        BALL.format(30),
        "--model",
        finder,
        *lines,
        "--publish",
        receiver.url,
        "--spool",
        "spool",
    )
    first = Run(*arguments)
    first.until(lambda: len(crossings(first.records())) >= 2)
    first.kill()
    second = Run(*arguments)
    with receiver:
        second.until(lambda: not receiver.answers and len(crossings(second.records())) >= 3)
        made = crossings(first.records() + second.records())
        second.until(lambda: made <= crossings(receiver.messages()))
        second.finish()
    # Frames went on while the receiver held a request for two seconds.
    times = [record["pts_ns"] for record in second.frames()]
    assert max(later - earlier for earlier, later in pairwise(times)) < 1.9e9
    assert "accepts records again" in second.messages()


def test_a_message_that_is_always_refused_does_not_block_the_rest(traffic):
    with Receiver([413] * 5) as receiver:
        run = Process(
            VIDETTE,
            "run",
            traffic,
            "--line",
            GATE,
            "--publish",
            receiver.url + "#format=compact",
            "--spool",
            "s",
        ).start()
        run.process.wait(60)
        vidette("run", traffic, "--publish", receiver.url + "#format=compact", "--spool", "s")
    assert [own["tracking_id"] for own in receiver.messages()] == list(range(2, 11))


def test_a_rule_sends_its_own_destinations_a_compact_message_with_its_picture(alarm):
    broker = Mosquitto().start()
    with Receiver() as receiver, Receiver() as slack:
        link = "https://nvr.example/clip?camera={source}&from={from}&id={event}"
        alarm(receiver.url, slack.url + "#format=slack", broker.url, link=link)
    (row,) = (own for own in table("e.csv") if own["type"] == "rule")
    (message,) = receiver.messages()
    assert (message["event_id"], message["name"], message["utc"]) == (row["id"], NAME, row["time"])
    assert message["text"].startswith("red in yard, 2026-03-01 17:00:01 JST")
    start = 1772351995000 + round(1000 * float(row["time_s"]))
    assert message["link"] == f"https://nvr.example/clip?camera=gate&from={start}&id={row['id']}"
    picture = Image.open(io.BytesIO(base64.b64decode(message["picture"])))
    assert picture.getpixel((200, 179))[0] - picture.getpixel((200, 179))[2] > 100  # The zone.
    broker.reader.until(lambda: broker.records() == [message])
    (chat,) = slack.messages()
    assert "<!channel>" not in chat["text"]
    assert chat["blocks"][0]["text"]["type"] == "plain_text"
    assert NAME in chat["blocks"][0]["text"]["text"]


@pytest.fixture(scope="module")
def ntfy():
    return environment_for("ntfy.yml") / "bin/ntfy"


@pytest.mark.parametrize("attachments", [True, False])
def test_a_real_ntfy_server_shows_the_alert(alarm, ntfy, attachments):
    port = free_port()
    base = f"http://127.0.0.1:{port}"
    more = ("--base-url", base, "--attachment-cache-dir", "files") if attachments else ()
    Process(ntfy, "serve", "--listen-http", f"127.0.0.1:{port}", *more, port=port).start()
    alarm(f"{base}/alarms#format=ntfy", link="https://nvr.example/{event}")
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    message = json.load(opener.open(f"{base}/alarms/json?poll=1"))
    assert message["title"] == f"{NAME} at gate"
    assert message["message"].startswith("red in yard")
    assert message["click"].startswith("https://nvr.example/")
    if attachments:
        assert Image.open(opener.open(message["attachment"]["url"])).size == (320, 200)


def test_a_cameras_clip_reaches_back_and_is_not_encoded_anew(finder):
    walk = moving("walk.mkv", 40, rate=10)
    ffmpeg("-i", walk, *KEYFRAMES["h265"], "-pix_fmt", "yuv420p", "walk.mp4")
    camera = Camera().play("walk.mp4")
    rules = {"over": {"line": "gate", "direction": "in", "clip": {"before": "2s", "after": "1s"}}}
    job = {
        "sources": {"cam": camera.url},
        "stages": {"model": str(finder), "backend": "onnxruntime"},
    }
    run = Process(
        VIDETTE,
        "run",
        job_file(
            **job,
            lines={"gate": "150,0,150,100%"},
            rules=rules,
            outputs={"clips": "clips", "events": "e.csv"},
        ),
    ).start()
    run.until(lambda: len(list(Path().glob("clips/*.mp4"))) >= 2)
    assert run.stop() == 0
    clips = [row["clip"] for row in table("e.csv") if row["type"] == "rule"]
    assert all(map(os.path.exists, clips))
    times = frame_times(clips[1])
    assert 2.8 <= times[-1] - times[0] <= 4.3
    assert "hevc" in str(probe(clips[1], "stream=codec_name"))


def retained(broker):
    done = command(
        "mosquitto_sub",
        "-h",
        "127.0.0.1",
        "-p",
        broker.port,
        "-t",
        "#",
        "--retained-only",
        "-W",
        1,
        "-F",
        "%t %p",
        status=None,
    )
    return dict(line.split(" ", 1) for line in done.stdout.splitlines())


def discovered(finder):
    """The broker and the run, once a rule has fired, and Home Assistant's entities by name."""
    broker = Mosquitto().start()
    site = {
        "lines": {"gate": {"points": "50%,0,50%,100%", "directions": "east,west"}},
        "rules": {"{{ 1 }}": {"line": "gate"}},
    }
    site |= {
        "zones": {"all/#": "0,0,100%,0,100%,100%,0,100%"},
        "stages": {"model": str(finder), "backend": "onnxruntime"},
    }
    outputs = {"publish": broker.url + "?discovery=homeassistant", "events-only": True}
    run = Process(
        VIDETTE, "run", job_file(sources={"yard": BALL.format(30)}, **site, outputs=outputs)
    ).start()
    run.until(lambda: any(" ON" in line and "_rule" in line for line in broker.reader.lines()))
    configs = {
        topic: json.loads(text)
        for topic, text in retained(broker).items()
        if topic.endswith("/config")
    }
    return broker, run, configs


def test_home_assistant_gets_each_cameras_entities_and_their_states(finder):
    broker, run, configs = discovered(finder)

    def states():
        kept = retained(broker)
        return {own["name"]: kept.get(own["state_topic"]) for own in configs.values()}

    now = states()
    assert set(now) == {
        "Camera",
        "Objects",
        "gate east",
        "gate west",
        "all/# occupancy",
        "all/# entries",
        "all/# occupied",
        "{{ 1 }}",
        "{{ 1 }} firings",
    }
    assert (now["Camera"], now["all/# occupancy"], now["all/# occupied"]) == ("ON", "1", "ON")
    assert int(now["gate east"]) + int(now["gate west"]) >= 1
    broker.server.kill()  # It forgets what it kept.
    broker.server.start()
    run.until(lambda: states()["Camera"] == "ON")
    assert run.stop() == 0
    assert states()["Camera"] == "OFF"


@pytest.mark.long
def test_home_assistants_own_schemas_take_the_messages(finder):
    python = environment_for("home-assistant.yml") / "bin/python"
    _, _, configs = discovered(finder)
    done = command(
        python, "-I", ROOT / "tests/support/home_assistant_check.py", input=json.dumps(configs)
    )
    assert done.stdout.split() == ["checked", "9"]

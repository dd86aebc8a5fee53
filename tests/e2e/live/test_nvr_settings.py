"""Changing the NVR while it runs, through its API and its job file, and its alerts."""

import http.client
import itertools
import json
import signal
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qs

import pytest
from support.cameras import BALL, KEYFRAMES, Camera
from support.media import ffmpeg, moving
from support.nvr import ABSENT, Nvr, basic, stored_changes, unanalysed
from support.receiver import Receiver

LEFT = {"name": "left", "points": "0,0,60%,0,60%,100%,0,100%"}


def tracks(nvr, camera):
    """The number and the ids of the next frame with a track."""
    records = (json.loads(body) for own, body in nvr.live(camera=camera) if own["kind"] == "record")
    record = next(own for own in records if any("tracking_id" in one for one in own["objects"]))
    return record["sequence"], [own["tracking_id"] for own in record["objects"]]


def await_frames(nvr, camera, count):
    """Fails if the analysis starts again meanwhile."""
    first, ids = last = tracks(nvr, camera)
    while last[0] < first + count:
        earlier, last = last, tracks(nvr, camera)
        assert last[0] > earlier[0]
        assert last[1] == ids
    return last


def test_only_real_changes_override_the_job_file_and_each_can_be_taken_back(model):
    sources = {name: {"location": ABSENT, "record": False} for name in ("cam", "gone", "old")}
    nvr = Nvr(model[1], sources).start()
    nvr.change("cam", name="Gate", record=False, analysis="full", sound=False)
    assert stored_changes() == {"cam": {"name": "Gate", "sound": False}}
    assert nvr.camera("cam")["overrides"] == {"name": "cam", "sound": True}
    nvr.change("cam", sound=None)
    nvr.change("old", name="Old")
    nvr.get("cameras/gone", method="DELETE")
    nvr.get("cameras", status=201, method="POST", body={"id": "new", "location": ABSENT})
    nvr.finish()

    sources["cam"]["record"] = True
    sources["new"] = {**sources.pop("old"), "name": "From the file"}
    Path("cameras.yaml").write_text(json.dumps(nvr.job))
    nvr.start()
    assert [nvr.camera("cam")[key] for key in ("name", "record", "sound")] == ["Gate", True, True]
    odd = {own["id"]: own["kind"] for own in nvr.get("status")["stored_changes"]}
    assert odd == {"old": "unmatched", "gone": "removed", "new": "replaced"}
    assert all(
        words in nvr.messages() for words in ("does not have", "is left out", "is overridden")
    )
    for name in (*odd, "cam"):
        nvr.get(f"changes/{name}", method="DELETE")
    assert [own["name"] for own in nvr.get("status")["cameras"]] == ["cam", "gone", "From the file"]
    assert stored_changes() == {}


def test_the_page_calls_a_change_off_by_hanging_up(model):
    nvr = Nvr(model[1], unanalysed(ABSENT)).start()
    nvr.get("status")
    nvr.send(signal.SIGSTOP)
    for body, headers in (({"name": "x"}, {"X-Requested-With": "Vidette"}), ({"sound": False}, {})):
        with closing(http.client.HTTPConnection("127.0.0.1", nvr.port)) as connection:
            headers["Content-Type"] = "application/json"
            connection.request("PATCH", "/api/cameras/cam", json.dumps(body), headers)
    nvr.send(signal.SIGCONT)
    nvr.until(lambda: not nvr.camera("cam")["sound"])
    nvr.finish()
    assert stored_changes() == {"cam": {"sound": False}}


def test_an_address_keeps_its_login_and_messages_follow_each_outage(model):
    camera = Camera("me", "p@ss#word").start()
    wrong = camera.url.replace("//", "//me:p@ss#word@") + "-typo"
    nvr = Nvr(model[1], {"cam": {"location": wrong, "substream": ABSENT}}).start()
    nvr.change("cam", location=camera.url.replace("rtsp", "Rtsp"), substream="")
    for outage in (1, 2):
        nvr.until(lambda: nvr.camera("cam")["analyser"]["per_s"] > 5)
        camera.stop()
        nvr.until(lambda: "cam is offline" in str(nvr.get("status")["notices"][:1]))
        assert json.load(nvr.open("/healthz")) == {"status": "degraded", "cameras": 1, "healthy": 0}
        camera.start()
        nvr.until(lambda: nvr.get("status")["notices"][0]["text"] == "cam is online")
        assert nvr.camera("cam")["stream"]["outages"] == outage
    assert nvr.camera("cam")["substream"] is None

    elsewhere = ABSENT.replace("127.0.0.1", "localhost")
    nvr.change("cam", location=elsewhere + "1", keep_login=True)
    assert nvr.camera("cam")["has_login"]
    nvr.change("cam", location=ABSENT)
    assert not nvr.camera("cam")["has_login"]
    body = {"location": ABSENT + "?password=***"}
    assert "Type the secret" in nvr.refusal("cameras/cam", method="PATCH", body=body)


def test_saving_shapes_keeps_the_tracks_and_notices_another_editor(model):
    nvr = Nvr(model[1], {"cam": Camera().start().url}).start()
    revision = nvr.camera("cam")["revision"]
    before = await_frames(nvr, "cam", 20)
    for corner in ("60%", "70%"):
        nvr.change("cam", zones=[{**LEFT, "points": LEFT["points"].replace("60%", corner)}])
        after = await_frames(nvr, "cam", 30)
        assert (after[0] > before[0], after[1]) == (True, before[1])
    assert nvr.events(type="enter") == []
    body = {"zones": [], "revision": revision}
    assert "changed since" in nvr.refusal("cameras/cam", 409, method="PATCH", body=body)
    nvr.change("cam", zones=[], revision=nvr.camera("cam")["revision"])


def test_an_alert_has_the_event_id_of_the_api_and_links_to_its_footage(model, monkeypatch):
    monkeypatch.setenv("SECRET", "hunter2")
    line = {"name": "${SECRET}", "points": "50%,0,50%,100%", "directions": ["east", "west"]}
    nvr = Nvr(model[1], {"a ball": BALL.format(60)}, url="https://nvr.example/site").start()
    with Receiver() as hook:
        rule = {"name": "<b>${SECRET}", "line": line["name"], "direction": "east"}
        publish = [hook.url + "/${SECRET}#format=compact"]
        nvr.change("a%20ball", lines=[line], rules=[{**rule, "publish": publish}])
        message = nvr.until(hook.messages)[0]
        (event,) = nvr.until(lambda: nvr.events(event_id=message["event_id"]))
        assert (event["type"], event["zone"], event["seen"]) == ("rule", rule["name"], False)
        assert nvr.events(id=event["id"]) == [event]
        start, query = message["link"].split("?")
        assert start == "https://nvr.example/site/#/camera"
        link = {key: value for key, (value,) in parse_qs(query).items()}
        assert (link["id"], link["event_id"]) == ("a ball", event["event_id"])
        assert int(link["time"]) == pytest.approx(event["time_ms"] - 5000, abs=1)
        assert "hunter2" not in str(hook.taken)

        # What the status shows can be sent back, and keeps the destination.
        (shown,) = nvr.camera("a ball")["rules"]
        nvr.change("a%20ball", rules=[{**shown, "name": "again"}])
        assert stored_changes()["a ball"]["rules"][0]["publish"] == publish
        nvr.until(lambda: nvr.events(zone="again"))
        test = {"destination": shown["publish"][0], "rule": "only a test"}
        nvr.get("destinations/test", method="POST", body=test)
        assert "only a test" in str(hook.messages())

    nvr.change("a%20ball", analysis="off")
    nvr.get("alerts/seen", method="POST", body={"through": event["id"]})
    unseen = nvr.get("alerts", unseen=1)["events"]
    assert {own["zone"] for own in unseen} >= {"again"}
    assert event["id"] not in [own["id"] for own in unseen]
    nvr.get("alerts/seen", method="POST", body={"ids": [event["id"]], "seen": False})
    nvr.finish()
    assert nvr.start().get("alerts", unseen=1)["events"][-1]["id"] == event["id"]


def test_an_alert_keeps_its_count_and_speed_and_an_ignored_area_hides_all(model):
    moving("in.mkv", frames=40, rate=10)  # 40 pixels a second, which are 4 m below.
    ffmpeg("-i", "in.mkv", *KEYFRAMES["h264"], "-pix_fmt", "yuv420p", "in.mp4")
    nvr = Nvr(model[1], {"cam": "in.mp4"}).start()
    rules = [{"name": "fast", "faster_than_kmh": 10}, {"name": "one", "at_least": 1}]
    nvr.change("cam", rules=rules, ground="0,0=0,0 100%,0=32,0 100%,100%=32,20 0,100%=0,20")
    one = nvr.until(lambda: nvr.events(zone="one"))[0]
    assert (one["count"], one["thumbnail"]) == (1, True)
    fast = nvr.until(lambda: nvr.events(zone="fast"))[0]
    assert fast["speed_kmh"] == pytest.approx(14.4, rel=0.2)
    nvr.change("cam", ignore=["0,0,100%,0,100%,100%,0,100%"])
    records = (json.loads(body) for own, body in nvr.live(camera="cam") if own["kind"] == "record")
    assert not any(own["objects"] for own in itertools.islice(records, 30, 50))


def test_the_api_cannot_name_a_file_or_a_variable_in_a_destination(model):
    nvr = Nvr(model[1], unanalysed(ABSENT)).start()
    for url in (
        "http://127.0.0.1:1/#header=X:HOME",
        "http://127.0.0.1:1/#format=slack&sign=HOME",
        "https://127.0.0.1:1/#ca=cameras.yaml#format=slack",
        "mqtts://127.0.0.1:1/a?key=cameras.yaml",
        "kafka://127.0.0.1:1/a?plugin.library.paths=x",
        "file:///cameras.yaml",
    ):
        rules = [{"name": "r", "publish": [url]}]
        assert "'publish'" in nvr.refusal("cameras/cam", method="PATCH", body={"rules": rules})
        assert "'publish'" in nvr.refusal(
            "destinations/test", method="POST", body={"destination": url}
        )
    for rule, cause in (
        ({"zone": "none"}, "none"),
        ({"colour": 1}, "colour"),
        ({"when": ["x"]}, "x"),
    ):
        body = {"rules": [{"name": "r", **rule}]}
        assert cause in nvr.refusal("cameras/cam", method="PATCH", body=body)
    body = {"destination": "http://127.0.0.1:1/t0ken"}
    assert "t0ken" not in nvr.refusal("destinations/test", 502, method="POST", body=body)
    assert not Path("cameras.changes.json").exists()


def test_a_hang_up_reloads_the_job_and_leaves_unchanged_cameras_alone(model):
    camera = Camera().start()
    sources = {"same": camera.url, "moved": ABSENT, "gone": ABSENT}
    nvr = Nvr(model[1], sources, user="admin", password="old").start()
    nvr.headers = basic("admin", "old")
    before = await_frames(nvr, "same", 20)

    for wrong, cause in (
        ("sources: [", "not valid YAML"),
        (json.dumps({**nvr.job, "stages": {"model": "absent.onnx"}}), "absent.onnx"),
        (json.dumps({**nvr.job, "rules": {"r": {"classes": ["rde"]}}}), "rde"),
        (json.dumps({**nvr.job, "nvr": {"user": "admin"}}), "nvr.password"),
    ):
        said = nvr.reload(wrong)
        assert "the previous job keeps running" in said
        assert cause in said
    sources |= {"moved": Camera().start().url, "new": {"location": ABSENT, "name": "New"}}
    del sources["gone"]
    nvr.job["nvr"] |= {"password": "new", "retention": "7d", "listen": 1}
    assert "only at a restart: nvr.retention, nvr.listen\n" in nvr.reload()
    nvr.refusal("status", 401)
    nvr.headers = basic("admin", "new")
    assert [own["name"] for own in nvr.get("status")["cameras"]] == ["same", "moved", "New"]
    tracks(nvr, "moved")
    after = await_frames(nvr, "same", 20)
    assert (after[0] > before[0], after[1]) == (True, before[1])
    assert camera.server.out.read_text().count("is reading from") == 1
    assert len(nvr.spans("same")) == 1

    nvr.job["stages"]["classes"] = ["blue"]
    nvr.reload()
    records = (json.loads(body) for own, body in nvr.live(camera="same") if own["kind"] == "record")
    assert any(own["inferred"] and not own["objects"] for own in itertools.islice(records, 400))
    nvr.headers = {}
    reply = nvr.open("/healthz", headers={"Host": "10.0.0.1"})
    assert (reply.status, json.load(reply)["cameras"]) == (200, 3)
    nvr.finish()

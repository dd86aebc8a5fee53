"""The NVR's configuration, analysis and API."""

import io
import itertools
import json
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from PIL import Image
from support.cameras import BALL, KEYFRAMES, Camera
from support.cli import ROOT, SCHEMA, iou, only_box, refusal, vidette
from support.media import RED, clip, ffmpeg, first_frame, picture, probe
from support.nvr import Nvr, check_segments, now_ms, site_with_people


def first_record(messages, **members):
    records = (json.loads(body) for header, body in messages if header["kind"] == "record")
    return next(own for own in records if own["objects"] and members.items() <= own.items())


def test_one_connection_feeds_recording_analysis_and_viewers(model):
    camera = Camera().start()
    nvr = Nvr(model[1], {"cam": camera.url}).start()
    start, _ = nvr.await_footage("cam", 1)
    stalled = nvr.open("/api/live", camera="cam")
    messages = list(itertools.islice(nvr.live(camera="cam"), 60))
    record = first_record(messages)
    SCHEMA.validate(record)
    only_box(record, RED, 4)
    Path("live.mp4").write_bytes(b"".join(body for own, body in messages if own["kind"] == "video"))
    assert np.abs(first_frame("live.mp4") - np.asarray(picture())).mean() < 3
    assert camera.server.out.read_text().count("is reading from") == 1
    stalled.close()

    stored = nvr.until(lambda: nvr.fetch("records", camera="cam", from_=start, to=now_ms()))
    only_box(json.loads(stored.splitlines()[-1]), RED, 4)
    (event,) = nvr.until(lambda: nvr.events(type="object"))
    assert (event["camera"], event["class"]) == ("cam", "red")
    assert event["box"] == pytest.approx(np.divide(RED, [320, 200, 320, 200]), abs=0.02)
    thumbnail = Image.open(io.BytesIO(nvr.fetch("thumbnail", event=event["id"])))
    assert thumbnail.getpixel((50, 35)) == pytest.approx((255, 0, 0), abs=8)
    assert nvr.camera("cam")["recorder"]["lost_frames"] == 0


@pytest.mark.parametrize("rate", [0, 1])
def test_each_appearance_is_one_event(model, rate):
    shown = "drawbox=60:40:80:60:red:fill:enable='between(t,3,6)'"
    source = ("-f", "lavfi", "-i", f"color=black:320x200:10:d=7,{shown}")
    ffmpeg(*source, *KEYFRAMES["h264"], "-pix_fmt", "yuv420p", "in.mp4")
    nvr = Nvr(model[1], {"cam": "in.mp4"}, inference_rate=rate).start()
    nvr.until(lambda: len(nvr.events(type="object")) >= 2)
    later, earlier = nvr.events(type="object")[:2]
    assert later["time_ms"] - earlier["time_ms"] > 3500


def test_the_background_gets_keyframes_and_a_watched_camera_every_frame(model):
    sources = {"cam": {"location": Camera().start().url, "analysis": "background"}}
    nvr = Nvr(model[1], sources, background_every="1s").start()
    records = (body for own, body in nvr.live(camera="cam") if own["kind"] == "record")
    seen = [json.loads(body) for body in itertools.islice(records, 4)]
    records.close()
    assert all(record["background"] for record in seen)
    assert (seen[-1]["pts_ns"] - seen[-2]["pts_ns"]) / 1e9 == pytest.approx(1.25, abs=0.4)
    only_box(seen[-1], RED, 4)

    watching = nvr.live(camera="cam", focus=1)
    assert "tracking_id" in first_record(watching, background=False, sequence=10)["objects"][0]
    watching.close()
    nvr.until(lambda: nvr.camera("cam")["analyser"]["mode"] == "background")


def test_a_substream_is_analysed_and_the_main_one_recorded_and_converted_for_viewers(model):
    main = Camera().start("h265", image=picture((640, 400)))
    nvr = Nvr(model[1], {"cam": {"location": main.url, "substream": Camera().start().url}}).start()
    assert first_record(nvr.live(camera="cam"))["width"] == 320
    for codecs, expected in ((["h264", "h265"], "hevc"), (["h264"], "h264")):
        messages = nvr.live(camera="cam", focus=1, codec=codecs)
        video = (body for own, body in messages if own["kind"] == "video")
        Path("live.mp4").write_bytes(b"".join(itertools.islice(video, 5)))
        (stream,) = probe("live.mp4", "stream=codec_name,width")["streams"]
        assert (stream["codec_name"], stream["width"]) == (expected, 640)
    nvr.finish()
    assert probe(check_segments()[0]["path"], "stream=width")["streams"][0]["width"] == 640


def test_changes_need_no_restart_and_outlast_one_and_no_password_shows(model):
    camera = Camera("me", "p@ss#word").start()
    location = camera.url.replace("//", "//me:p@ss#word@")
    nvr = Nvr(model[1], {"ball": BALL.format(60), "old": "rtsp://127.0.0.1:1/absent"}).start()
    name = "../<b>x</b>"
    nvr.get("cameras", status=201, method="POST", body={"id": name, "location": location})
    nvr.get("cameras/old", method="DELETE")
    line = {"name": "middle", "points": "50%,0,50%,100%"}
    nvr.get("cameras/ball", method="PATCH", body={"lines": [line]})
    nvr.await_footage(name, 1)
    crossing = nvr.until(lambda: nvr.events(zone="middle", camera="ball", class_="red"))[0]
    assert crossing["type"] == "crossing"
    assert nvr.events(zone="middle", to=crossing["time_ms"] - 60_000) == []
    shown = nvr.fetch("status") + nvr.fetch("events") + nvr.messages().encode()
    nvr.kill()

    nvr.start()
    assert [own["id"] for own in nvr.get("status")["cameras"]] == ["ball", name]
    assert nvr.camera("ball")["lines"][0]["points"] == line["points"]
    nvr.until(lambda: nvr.camera(name)["stream"]["online"])
    nvr.finish()
    assert len({row["camera"] for row in check_segments()}) == 2
    stored = b"".join(
        path.read_bytes() for path in Path("recordings").rglob("*.*") if path.is_file()
    )
    assert b"ss#word" not in shown + stored
    assert b"ss%23word" not in shown + stored
    assert Path("cameras.changes.json").stat().st_mode & 0o077 == 0


def test_a_person_is_found_again_on_other_cameras(model):
    nvr = site_with_people(model[1]).start()
    (gate,) = nvr.until(lambda: nvr.events(camera="gate", type="object"))
    picked = {"seen": "gate", "time": gate["time_ms"], "limit": 3}
    picked |= dict(zip(("x", "y", "width", "height"), gate["box"], strict=True))
    nvr.until(lambda: not nvr.get("status")["search"]["people"]["problem"])
    nvr.until(lambda: len(nvr.get("search", **picked)["events"]) == 3)
    assert nvr.get("search", **picked)["events"][-1]["camera"] == "door"
    yard, door = nvr.get("search", like=gate["id"])["events"]
    assert (yard["camera"], door["camera"]) == ("yard", "door")
    assert yard["similarity"] > 0.95 > 0.5 > door["similarity"]
    assert nvr.get("search", like=gate["id"], camera="door")["events"] == [door]
    assert "nvr.search.text" in nvr.refusal("search", 503, text="a red coat")


def test_bad_requests_and_other_sites_are_refused(model):
    nvr = Nvr(model[1], {"cam": "rtsp://127.0.0.1:1/absent"}).start()
    new = {"id": "new", "location": "rtsp://127.0.0.1:1/new"}
    for headers in (
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Host": "rebound.example"},
    ):
        nvr.refusal("cameras", 403, method="POST", body=new, headers=headers)
        nvr.refusal("status", 403, headers=headers)
    nvr.refusal("cameras", 415, method="POST", body=json.dumps(new))
    for location in ("cameras.yaml", "file:///etc/passwd", "filesrc location=x ! fakesink"):
        body = {**new, "location": location}
        assert "must start with rtsp://" in nvr.refusal("cameras", method="POST", body=body)
    for path in (
        "/../cameras.yaml",
        "/%2e%2e/cameras.yaml",
        "/recordings/catalog.db",
        "//etc/passwd",
    ):
        assert nvr.open(path).status == 404
    nvr.refusal("clip", 404, camera="../..", from_=1, to=2000)
    assert nvr.events(camera="' OR 1=1 --") == []

    deep = {"name": json.loads("[" * 50 + "]" * 50)}
    for body, cause in (
        (deep, "nested"),
        ({"colour": 1}, "'colour' is unknown"),
        ({"zones": [{"name": "z", "points": "1,2,3,4"}]}, "z"),
        ({"id": "other"}, "cannot change"),
    ):
        assert cause in nvr.refusal("cameras/cam", method="PATCH", body=body)
    assert nvr.open("/api/cameras/cam", "PATCH", {"name": "x" * 70_000}).status == 413
    assert "already" in nvr.refusal("cameras", method="POST", body={**new, "id": "cam"})
    assert "limit" in nvr.refusal("events", limit=5000)
    assert "from" in nvr.refusal("events", from_="soon")
    assert "3600" in nvr.refusal("clip", camera="cam", from_=0, to=3_700_000)
    assert not Path("cameras.changes.json").exists()


def test_the_amd_keys_load_and_it_runs_headless_for_a_time(model):
    config = {
        "model": str(model[1]),
        "batch_size": 4,
        "ai_fps": 2,
        "background_ai_enabled": True,
        "recording_root": "kept",
        "segment_seconds": 2,
        "retention_minutes": 60,
        "quota_gib": 100,
        "reserve_gib": 0,
        "sources": [{"id": "a", "name": "A", "uri": Camera().start().url, "selected": True}],
        "results": {"method": "file", "file_path": "results.jsonl", "queue_limit": 256},
        "telemetry": {"enabled": True, "stall_ms": 1000},
    }
    Path("site").mkdir()
    Path("site/nvr.json").write_text(json.dumps(config))
    done = vidette("nvr", "site/nvr.json", "--listen", "off", "--duration", 8)
    assert "no effect: batch_size" in done.stderr
    assert len(check_segments("site/kept")) >= 2
    records = [json.loads(line) for line in Path("site/results.jsonl").read_text().splitlines()]
    assert 1 <= sum(record["inferred"] for record in records[-40:]) <= 6


def test_the_documented_job_fits_the_schema_and_mistakes_name_their_line(model):
    schema = json.loads((ROOT / "share/job.schema.json").read_text())
    access = {
        "users": {"ana": {"password": "x", "role": "admin"}},
        "tls": {"cert": "a.pem", "key": "a.key"},
        "url": "https://example.org/nvr/",
        "proxies": ["127.0.0.1"],
    }
    job = site_with_people(model[1], quota="1GB", retention="7d", **access).job
    jsonschema.validate(job, schema)
    for text, cause in (
        ("nvr:\n  quota: lots", "line 2"),
        ("nvr:\n  quota: 1MB", "at least 8 MiB"),
        ("nvr:\n  segment: 2h", "from 1s to 1h"),
        ("nvr:\n  users: {ana: secret}", "{password: ...}"),
        ("nvr:\n  users: {ana: {password: x, role: boss}}", "admin or viewer"),
        ("nvr:\n  url: example.org", "https://HOST"),
        ("nvr:\n  tls: {cert: a.pem}", "cert and key"),
        ("nvr:\n  proxies: nginx", "an IP address"),
        ("nvr:\n  retension: 2h", "retention"),
        ("sources:\n  a: {location: 'rtsp://x/y', analysis: some}", "full, background or off"),
    ):
        Path("bad.yaml").write_text(text)
        assert cause in refusal("nvr", "bad.yaml", "--listen", "off", status=2)


def test_pages_of_events_have_each_once_and_in_order(model):
    Nvr(model[1], {}).start().finish()
    start = time.time_ns()
    rows = [(number, 1 + number % 3, start + number // 4 * 10**6) for number in range(1, 500)]
    with closing(sqlite3.connect("recordings/catalog.db")) as catalog, catalog:
        kinds = [(1, "a", "car"), (2, "a", "person"), (3, "b", "person")]
        catalog.executemany("INSERT INTO event_kinds VALUES (?, ?, 'object', '', ?)", kinds)
        catalog.executemany("INSERT INTO events VALUES (?, ?, ?, '', 0)", rows)
    nvr = Nvr(model[1], {}).start()
    found = nvr.events(class_="person", limit=7)
    while page := nvr.events(class_="person", limit=7, after=found[-1]["id"]):
        found += page
    assert [event["id"] for event in found] == [row[0] for row in rows[::-1] if row[1] != 1]
    assert nvr.get("filters")["class"] == ["car", "person"]


def test_what_version_one_stored_opens_whole(model):
    shutil.copytree(ROOT / "tests/e2e/live/stored/1", ".", dirs_exist_ok=True)
    with closing(sqlite3.connect("recordings/catalog.db")) as catalog:
        catalog.executescript(Path("catalog.sql").read_text())
    nvr = Nvr(model[1], {}).start()
    assert nvr.camera("shed")["zones"][0]["name"] == "door"
    ((start, end),) = nvr.spans("gate")
    nvr.clip("clip.mp4", "gate", start, end)
    assert first_frame("clip.mp4")[100, 88] == pytest.approx([255, 0, 0], abs=8)
    only_box(
        json.loads(nvr.fetch("records", camera="gate", from_=start, to=end).split(b"\n")[0]),
        (64, 48, 48, 112),
        4,
    )
    (event,) = nvr.events(class_="person")
    assert Image.open(io.BytesIO(nvr.fetch("thumbnail", event=event["id"]))).format == "JPEG"


def pets_cameras(shared, numbers):
    """Each shows one frame of PETS09-S2L1."""
    for number in numbers:
        chosen = ("-vf", f"select=eq(n\\,{number - 1})", "-frames:v", 1)
        ffmpeg("-i", shared / "data/video/vtest.avi", *chosen, "frame.png")
        clip(
            f"{number}.mp4", *KEYFRAMES["h264"], image=Image.open("frame.png"), frames=20, rate="2"
        )
    return {str(number): f"{number}.mp4" for number in numbers}


@pytest.mark.long
def test_real_models_find_the_same_person_and_what_words_describe(shared, yolox):
    search = {"people": str(shared / "models/reid/osnet_x0_25_msmt17.onnx"), "text": "siglip-base"}
    nvr = Nvr(yolox, pets_cameras(shared, (20, 50)), search=search).start()
    nvr.until(lambda: not any(own["problem"] for own in nvr.get("status")["search"].values()), 900)
    nvr.until(lambda: all(nvr.events(camera=name, class_="person") for name in ("20", "50")))
    time.sleep(7)  # The last sightings wait that long for a better view.
    count = len(nvr.events(type="object"))
    nvr.until(lambda: len(nvr.get("search", text="anything")["events"]) >= count)
    truth = np.loadtxt(shared / "data/mot/PETS09-S2L1/gt.txt", delimiter=",")

    def identity(event):
        box = np.multiply(event["box"], [768, 576, 768, 576])
        rows = truth[truth[:, 0] == int(event["camera"])]
        return next((row[1] for row in rows if iou(row[2:6], box) > 0.5), None)

    # One who is just entering has no label yet.
    people = [own for own in nvr.events(camera="20", class_="person") if identity(own)]
    people = [own for own in people if own["box"][3] > 0.11]
    assert len(people) >= 2
    for person in people:
        best = nvr.get("search", like=person["id"], camera="50")["events"][0]
        assert identity(best) == identity(person)
    for words, labels in (("a white van", ("truck", "car")), ("a man walking", ("person",))):
        assert nvr.get("search", text=words)["events"][0]["class"] in labels

"""Cameras with odd clocks, slow answers and unusual streams, and the reasons for failures."""

import time

import pytest
from support.cameras import Camera
from support.cli import only_box, parse_records, run, vidette
from support.media import clip, frame_times, moving, red_at
from support.nvr import Nvr, check_segments
from support.processes import Run, event_types, events, free_port
from support.quirky_cameras import PASSWORD, RATE, RtspCamera, WebCamera

FRAMES = 100
CLOCKS = {
    "back-onto-used-times": lambda index: -2 * (index >= 55),
    "back-a-little": lambda index: -0.18 * (index >= 41),
    "reset": lambda index: -100 * (index >= 33),
    "an-hour-ahead": lambda index: 3600 * (index >= 33),
    "repeating": lambda index: -1 / RATE * (index % 10 == 5),
    "frozen": lambda index: -index / RATE,
    "too-fast": lambda index: index / RATE,
}


@pytest.mark.parametrize("clock", CLOCKS)
def test_steps_of_a_cameras_clock_lose_no_frame(model, clock):
    camera = RtspCamera(clock=CLOCKS[clock], limit=FRAMES)
    job = Run(camera.url, *model, "--no-track", "--timeout", "60s")
    # The sequence counts what was decoded, even if a loaded machine then drops it.
    job.until(lambda: any(frame["sequence"] >= FRAMES - 3 for frame in job.frames()))
    job.finish()
    frames = job.frames()
    for key in ("utc", "pts_ns"):
        assert [frame[key] for frame in frames] == sorted(frame[key] for frame in frames)
    for frame in frames:
        if frame["inferred"]:
            only_box(frame, red_at(frame["sequence"]), 2.5)


def test_steps_of_a_cameras_clock_file_no_frame_over_another(finder):
    cameras = {name: RtspCamera(clock=clock, limit=FRAMES) for name, clock in CLOCKS.items()}
    settings = {"analysis": "off", "timeout": "60s"}
    nvr = Nvr(finder, {name: {"location": own.url, **settings} for name, own in cameras.items()})
    nvr.start()
    for name in cameras:
        nvr.until(lambda name=name: nvr.camera(name)["recorder"]["frames"] >= FRAMES - 1)
    nvr.finish()
    listed = check_segments()
    for name in cameras:
        times = [
            row["start_ns"] / 1e9 + shown
            for row in listed
            if row["camera"] == name
            for shown in frame_times(row["path"])
        ]
        assert len(times) >= FRAMES - 1, name
        assert times == sorted(set(times)), name
        assert times[-1] - times[0] < 2 * FRAMES / RATE, name


def test_utc_rises_although_b_frames_arrive_out_of_order(model):
    camera = Camera().play(clip("b.mp4", "-g", 20, "-x264-params", "b-adapt=0", frames=40))
    times = [frame["utc"] for frame in Run(camera.url, *model).await_frames(40)]
    assert times == sorted(times)


@pytest.mark.parametrize("method", ["OPTIONS", "DESCRIBE", "PLAY"])
def test_an_answer_that_takes_longer_than_the_timeout_is_waited_for(model, method):
    camera = RtspCamera(slow=(method, 1.5))
    Run(camera.url, *model, "--timeout", "1s").await_frames(3)
    # The other two cannot be told from a dead camera, and get longer in the second attempt.
    assert camera.connections == (1 if method == "DESCRIBE" else 2)


def test_a_session_is_kept_alive_while_data_flows(model):
    camera = RtspCamera(login="MD5", session=7)
    job = Run(camera.url_with(PASSWORD), *model, "--no-track")
    job.until(lambda: any(frame["sequence"] > 11 * RATE for frame in job.frames()), 30)
    assert camera.connections == 1
    last = [frame for frame in job.frames() if frame["inferred"]][-1]
    only_box(last, red_at(last["sequence"] % 40), 2.5)


@pytest.mark.parametrize("seconds", [3, pytest.param(40, marks=pytest.mark.long)])
def test_a_late_keyframe_is_waited_for_on_one_connection(finder, model, seconds):
    camera = RtspCamera(keyframe_after=seconds * RATE)
    nvr = Nvr(finder, {"gate": {"location": camera.url, "timeout": "2s"}}).start()
    job = Run(camera.url, *model, "--timeout", "2s")
    job.await_frames(3)
    nvr.await_footage("gate", 0.5)
    assert "waiting for a keyframe" in job.messages()
    assert camera.connections == 2


@pytest.mark.parametrize(
    "part",
    [
        "Content-Type: image/jpeg\r\nContent-Length: {length}\r\n\r\nJPEG\r\n--b\r\n",
        "X-Timestamp: 1\r\n\r\nJPEG\r\n--b\r\n",
        "--b\r\nContent-Length: {length}\r\n\r\nJPEG\r\n",
        "--bContent-Type: image/jpeg\r\n\r\nJPEG\r\n",
        "\r\n--b\nContent-Type: image/jpeg\n\nJPEG",
    ],
    ids=["boundary-last", "boundary-last-untyped", "untyped", "glued", "bare-line-feeds"],
)
def test_mjpeg_is_read_however_its_parts_are_framed(model, part):
    frames = Run(WebCamera(part).url, *model, "--no-track").await_frames(15)
    assert event_types(frames) == ["online"]
    for frame in frames:
        if frame["inferred"]:
            only_box(frame, red_at(frame["sequence"] % 10), 2.5)


def test_a_snapshot_url_is_a_camera_if_it_is_polled(model):
    camera = WebCamera()
    done = vidette("run", camera.url, *model, "--json", "-")
    assert len(parse_records(done.stdout)) == 1
    assert "set poll" in done.stderr

    started = time.monotonic()
    job = Run(camera.url, *model, "--poll", "200ms")
    frames = job.await_frames(8)
    assert len(camera.requests) <= 2 + (time.monotonic() - started) / 0.2
    assert event_types(frames) == ["online"]
    assert len({frame["objects"][0]["x"] for frame in frames if frame["objects"]}) > 3
    camera.status = "503 Service Unavailable"
    job.await_event("offline")
    camera.status = "200 OK"
    job.await_frames(1, generation=1)


def test_a_picture_is_given_without_waiting_for_the_next(model):
    job = Run(WebCamera().url, *model, "--poll", "1h", "--timeout", "1s")
    job.await_frames(1)
    time.sleep(1.5)
    assert event_types(job.records()) == ["online"]


def test_the_nvr_records_and_analyses_snapshots(finder):
    url = WebCamera().url
    nvr = Nvr(finder, {"polled": {"location": url, "poll": "200ms"}, "once": url}).start()
    nvr.await_footage("polled", 1)
    nvr.until(lambda: nvr.camera("polled")["analyser"]["inferences"] > 0)
    nvr.until(lambda: "set poll" in nvr.messages())
    nvr.finish()


def test_reasons_are_in_a_users_words(model):
    closed = f"127.0.0.1:{free_port()}"
    expected = {
        RtspCamera(status="400 Bad Request").url: "check the URL's path and parameters",
        RtspCamera(status="404 Not Found").url: "no stream at this path",
        RtspCamera(status="453 Not Enough Bandwidth").url: "too many viewers",
        RtspCamera(login="MD5").url: "put USER:PASSWORD@ in the URL",
        RtspCamera(limit=0).url: "no data received",
        WebCamera(status="500 Oops").url: "an internal error (status 500)",
        WebCamera(kind="text/html").url: "a web page, not video",
        WebCamera().url.replace("http", "rtsp"): "does not speak RTSP",
        f"rtsp://{closed}/cam": f"cannot connect to {closed}",
        f"http://{closed}/cam": f"cannot connect to {closed}",
    }
    job = Run(*expected, *model, "--timeout", "3s")
    job.await_event("offline", len(expected))
    said = {url: events(job.records(url))[0]["reason"] for url in expected}
    assert {url: said[url] for url, words in expected.items() if words not in said[url]} == {}


def test_numbered_files_in_a_fragment_are_read_once(finder):
    moving("in.mkv", 6)
    fragment = "multifilesrc location=moving%d.png caps=image/png,framerate=5/1"
    records = run(fragment, finder, "--no-track", timeout=30)
    assert len(records) == 6
    for index, record in enumerate(records):
        only_box(record, red_at(index), 1.5)
    Run(fragment.replace("5/1", "50/1") + " loop=true", "--model", finder).await_frames(20)


def test_a_local_fragment_that_ends_unannounced_is_not_started_again(finder):
    fragment = "videotestsrc ! video/x-raw,width=64,height=48 ! identity eos-after=6"
    assert event_types(run(fragment, finder, timeout=30)) == ["online"]

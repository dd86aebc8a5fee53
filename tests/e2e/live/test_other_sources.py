"""Web servers, devices and fragments."""

import os
import shutil
import time
from pathlib import Path

import pytest
from support.cli import only_box, refusal, run, unavailable
from support.media import RED, SPOKEN, clip, ffmpeg, moving, red_at
from support.pipelines import Gst, pipeline_of, published
from support.processes import Process, Run, event_types, events, free_port, wait_until
from support.server import serving


def test_a_file_on_a_web_server_gives_every_frame_and_ends(finder):
    moving("in.mkv", 60)
    with serving(".") as server:
        records = run(f"{server.url}/in.mkv?token=secret", finder, "--no-track")
    assert [record["pts_ns"] for record in records] == [40_000_000 * i for i in range(60)]
    assert {record["source"] for record in records} == {f"{server.url}/in.mkv?token=***"}
    for index, record in enumerate(records):
        only_box(record, red_at(index), 1.5)
        assert "utc" not in record


@pytest.mark.parametrize(
    "form", [("-c:v", "mjpeg", "-q:v", 3, "-f", "mpjpeg"), ("-c", "copy", "-f", "mpegts")]
)
def test_a_web_camera_is_connected_again_when_its_stream_ends(model, form):
    url = f"http://127.0.0.1:{free_port()}/stream"
    source = ("-re", "-stream_loop", -1, "-i", clip("in.mp4", "-g", 5))
    camera = Process("ffmpeg", "-v", "error", *source, *form, "-listen", 1, url).start()
    job = Run(url, *model)
    only_box(job.await_frames(20)[-1], RED, 4)
    camera.kill()
    camera.start()
    job.await_frames(5, generation=1)
    job.finish()
    assert event_types(job.records())[-3:] == ["online", "offline", "online"]


def test_live_hls_is_played_at_its_own_pace(model):
    source = ("-re", "-stream_loop", -1, "-i", clip("in.mp4", "-g", 25, "-bf", 0, frames=50))
    Process("ffmpeg", "-v", "error", *source, "-c", "copy", "-hls_time", 1, "live.m3u8").start()
    wait_until(lambda: Path("live3.ts").exists())
    with serving(".") as server:
        job = Run(f"{server.url}/live.m3u8", *model)
        frames = job.await_frames(100)
        job.finish()
    assert frames[-1]["sequence"] < 1.1 * len(frames)
    assert event_types(frames) == ["online"]


def test_a_fragment_with_an_end_gives_every_frame(finder):
    records = run(
        "videotestsrc num-buffers=40 pattern=red ! video/x-raw,width=64,height=48", finder
    )
    assert [record["sequence"] for record in records] == list(range(40))
    assert all(record["inferred"] for record in records)
    only_box(records[0], (0, 0, 64, 48), 1)
    assert len(run(f"filesrc location={moving('in.mkv')} ! decodebin", finder)) == 20


def test_a_fragment_that_cannot_be_built_is_an_error(finder):
    message = refusal("run", "gst:nothing user-pw=secret ! queue", "--model", finder)
    assert 'no element "nothing"' in message
    assert "secret" not in message
    assert "reads gopher://" in refusal("run", "gopher://127.0.0.1/a", "--model", finder)
    assert "gives only sound" in refusal("run", "mic:", "--model", finder)


def test_a_camera_that_is_not_plugged_in_is_waited_for(model):
    job = Run("/dev/video987", *model)
    job.await_event("offline")
    assert job.stop() == 1  # It never gave a frame.
    assert "/dev/video987" in events(job.records())[0]["reason"]


def test_a_microphone_is_heard_once_its_sound_server_is_there(shared, monkeypatch, tmp_path):
    if not shutil.which("pulseaudio"):
        unavailable("a stand-in microphone needs pulseaudio")
    monkeypatch.setenv("PULSE_SERVER", f"unix:{tmp_path}/socket")
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:")
    monkeypatch.setenv("ALSA_CONFIG_PATH", os.devnull)
    for name in ("HOME", "XDG_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    model = shared / "models/audio/yamnet.tflite"
    job = Run("mic:yard.monitor", "--model", model, backend="litert")
    job.await_event("offline")
    socket = f"module-native-protocol-unix socket={tmp_path}/socket auth-anonymous=1"
    modules = ("-L", "module-null-sink sink_name=yard", "-L", socket)
    server = Process("pulseaudio", "-n", "--exit-idle-time=-1", "--disable-shm", *modules).start()
    server.until((tmp_path / "socket").exists)
    ffmpeg("-stream_loop", -1, "-i", shared / SPOKEN, "-t", 60, "speech.wav")
    Process("paplay", "--device=yard", "speech.wav").start()
    job.until(lambda: str(job.records()).count("Speech") >= 4)
    job.finish()
    assert event_types(job.records("mic:yard.monitor"))[:2] == ["offline", "online"]


def test_the_element_posts_and_publishes_outages_and_stops_while_offline():
    source = f"vdtsource name=camera location=rtsp://127.0.0.1:{free_port()}/a source-id=gate"
    rest = "vdtpublish method=file file-path=out.jsonl ! vdtencode ! fakesink"
    with pipeline_of(f"{source} ! {rest}") as pipeline:
        bus = pipeline.get_bus()
        pipeline.set_state(Gst.State.PLAYING)
        event = bus.timed_pop_filtered(30 * Gst.SECOND, Gst.MessageType.ELEMENT).get_structure()
        assert [event.get_string(key) for key in ("source", "type")] == ["gate", "offline"]
        assert '"online":false' in pipeline.get_by_name("camera").get_property("telemetry")
        time.sleep(1)
        pipeline.send_event(Gst.Event.new_eos())
        assert bus.timed_pop_filtered(30 * Gst.SECOND, Gst.MessageType.EOS)
    assert event_types(published()) == ["offline"]

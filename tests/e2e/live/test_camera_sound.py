"""Sound that is faulty, unusual or unwanted."""

from pathlib import Path

import numpy as np
import pytest
from support.media import ffmpeg, frame_times, probe
from support.nvr import Nvr, check_segments
from support.processes import Run, event_types
from support.quirky_cameras import RtspCamera, Sound

NOISE = [bytes(range(200)) * 2]
ALAW = "a=rtpmap:97 PCMA/8000"
FAULTS = {
    "undescribed": Sound("a=rtpmap:97 MPEG4-GENERIC/16000", NOISE),
    "unknown": Sound("a=rtpmap:97 X-VENDOR/8000", NOISE),
    "undecodable": Sound("a=rtpmap:97 G723/8000", [bytes(24)]),
    "unnamed": Sound("a=recvonly", NOISE),
    "refused": Sound(ALAW, NOISE, "500 Internal Server Error"),
    "absent": Sound(ALAW),
}


def tone(*coding, size):
    """440 Hz, in pieces. It is long, since G.726 clicks where a camera starts it again."""
    ffmpeg("-f", "lavfi", "-i", "sine=440:d=60:r=8000", *coding, "tone.raw")
    whole = Path("tone.raw").read_bytes()
    return [whole[start : start + size] for start in range(0, len(whole), size)]


def share_of_tone(path):
    ffmpeg("-i", path, "-t", 1, "-ac", 1, "-ar", 8000, "-f", "s16le", "heard.raw")
    power = np.abs(np.fft.rfft(np.fromfile("heard.raw", np.int16), 8000)) ** 2
    return power[420:460].sum() / power.sum()


@pytest.mark.parametrize("fault", FAULTS)
def test_faulty_sound_is_reported_and_spares_an_annotated_video(model, fault):
    camera = RtspCamera(sounds=[FAULTS[fault]])
    run = Run(camera.url, *model, "--out", "out.mp4", "--timeout", "2s")
    run.until(lambda: f"{camera.url} is read without sound: " in run.messages())
    frames = run.await_frames(80)
    run.finish()
    assert event_types(frames) == ["online"]
    assert len(frame_times("out.mp4")) > 0.9 * len(run.frames())


def test_faulty_sound_is_reported_and_spares_the_recording(finder):
    sources = {
        name: {"location": RtspCamera(sounds=[sound]).url, "analysis": "off", "timeout": "2s"}
        for name, sound in FAULTS.items()
    }
    nvr = Nvr(finder, sources).start()
    for name in FAULTS:
        nvr.await_footage(name, 2)
        nvr.until(lambda name=name: f"{name} is read without sound: " in nvr.messages())
        assert nvr.camera(name)["stream"]["outages"] == 0
    assert "X-VENDOR" in nvr.camera("unknown")["stream"]["sound_problem"]
    nvr.finish()
    check_segments()


def test_g726_and_sound_behind_a_backchannel_are_recorded(finder):
    tracks = {
        "rfc": [Sound("a=rtpmap:97 G726-32/8000", tone("-b:a", "32k", "-f", "g726le", size=400))],
        "aal2": [
            Sound("a=rtpmap:97 AAL2-G726-16/8000", tone("-b:a", "16k", "-f", "g726", size=200))
        ],
        "intercom": [Sound(ALAW + "\na=sendonly"), Sound(ALAW, tone("-f", "alaw", size=800))],
    }
    sources = {name: {"location": RtspCamera(sounds=own).url} for name, own in tracks.items()}
    nvr = Nvr(finder, sources).start()
    for name in tracks:
        nvr.clip("clip.mp4", name, *nvr.await_footage(name, 2))
        assert share_of_tone("clip.mp4") > 0.8, name
    nvr.finish()
    assert "without sound" not in nvr.messages()


def test_sound_that_is_turned_off_is_not_asked_for(finder, model):
    camera = RtspCamera(sounds=[Sound(ALAW, NOISE)])
    run = Run(camera.url, *model, "--out", "out.mkv", "--no-sound")
    run.await_frames(5)
    run.finish()
    assert probe("out.mkv", "stream=index", "a")["streams"] == []
    nvr = Nvr(finder, {"gate": {"location": camera.url, "sound": False}}).start()
    nvr.await_footage("gate", 0.5)
    methods = [method for method, _ in camera.requests]
    assert methods.count("SETUP") == methods.count("PLAY") >= 2
    assert "sound" not in run.messages() + nvr.messages()
    nvr.fetch("cameras/gate", method="PATCH", body={"sound": True})
    nvr.until(lambda: nvr.camera("gate")["stream"]["sound"] == "pcm_alaw")

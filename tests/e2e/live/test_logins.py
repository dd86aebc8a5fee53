"""Wrong passwords, and certificates that the system does not trust."""

import time

import pytest
from support.cameras import Camera
from support.cli import refusal
from support.nvr import Nvr
from support.processes import Run, events, free_port
from support.quirky_cameras import PASSWORD, RtspCamera, WebCamera, certificate

MJPEG = "--b\r\nContent-Type: image/jpeg\r\nContent-Length: {length}\r\n\r\nJPEG\r\n"
KINDS = {
    "rtsp": (RtspCamera, ()),
    "mjpeg": (lambda **options: WebCamera(MJPEG, **options), ()),
    "snapshots": (WebCamera, ("--poll", "100ms")),
}
LONGER_THAN_A_RETRY = 2.5


def reason_of(run):
    run.await_event("offline")
    return events(run.records())[0]["reason"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_wrong_password_is_sent_once(model, kind):
    make, options = KINDS[kind]
    cameras = [make(login=login) for login in ("Basic", "MD5")]
    urls = [camera.url_with(password) for password in (PASSWORD, "guess") for camera in cameras]
    run = Run(*urls, *model, *options)
    run.await_event("offline", 2)
    for camera in cameras:
        run.await_frames(3, camera.url)
    time.sleep(LONGER_THAN_A_RETRY)
    run.finish()
    assert [camera.failed_logins for camera in cameras] == [1, 1]
    assert run.messages().count("check the user name and the password") == 2
    assert "the next attempt is in 5 minutes, or when the settings change.\n" in run.messages()
    assert "guess" not in run.messages()


def test_the_channels_of_one_recorder_do_not_add_up_to_a_lock_out(model):
    recorder = RtspCamera(login="MD5")
    run = Run(*(recorder.url_with("guess") + str(channel) for channel in range(8)), *model)
    run.await_event("offline", 8)
    assert recorder.failed_logins < 5


def test_a_right_password_answers_each_new_challenge(model):
    Run(RtspCamera(login="MD5", new_nonces=True).url_with(PASSWORD), *model).await_frames(3)


def test_a_camera_that_hangs_up_on_a_wrong_password_gets_it_once(model):
    camera = RtspCamera(login="MD5", hangs_up=True)
    assert "check the user name" in reason_of(Run(camera.url_with("guess"), *model))
    assert camera.failed_logins == 1


@pytest.mark.parametrize("kind", ["rtsp", "mjpeg"])
def test_a_lock_out_and_an_unsupported_digest_are_named(model, kind):
    make = KINDS[kind][0]
    strict = make(login="SHA-256")
    assert "only Digest SHA-256" in reason_of(Run(strict.url_with(PASSWORD), *model))
    assert strict.failed_logins <= 1
    locked = make(login="MD5", refusal="403 Account Locked")
    assert "has locked the account" in reason_of(Run(locked.url_with("guess"), *model))


def test_the_nvr_tries_a_login_again_when_it_is_changed(finder):
    camera = RtspCamera(login="MD5")
    nvr = Nvr(finder, {"gate": {"location": camera.url_with("guess"), "analysis": "off"}}).start()
    nvr.until(lambda: "gate is offline: the login is missing or was refused" in nvr.messages())
    nvr.fetch("cameras/gate", method="PATCH", body={"name": "Gate"})
    time.sleep(LONGER_THAN_A_RETRY)
    assert camera.failed_logins == 1
    nvr.fetch("cameras/gate", method="PATCH", body={"location": camera.url_with(PASSWORD)})
    nvr.until(lambda: "gate is online" in nvr.messages())
    nvr.finish()


@pytest.mark.parametrize("kind", KINDS)
def test_a_self_signed_camera_is_trusted_only_on_request(model, kind):
    make, options = KINDS[kind]
    own, other = certificate("own"), certificate("other")
    camera = make(tls="own")
    for trust in ((), ("--fingerprint", other), ("--ca", "other.pem")):
        run = Run(camera.url, *model, *options, *trust)
        assert own.replace(":", "").lower() in reason_of(run)
        assert "set fingerprint" in reason_of(run)
        run.kill()
    assert camera.requests == []
    for trust in (("--fingerprint", own), ("--ca", "own.pem")):
        Run(camera.url, *model, *options, *trust).await_frames(3)
    if kind == "rtsp":
        asked = {headers["transport"] for method, headers in camera.requests if method == "SETUP"}
        assert asked == {"RTP/AVP/TCP;unicast;interleaved=0-1"}


def test_a_server_that_offers_srtp_inside_tls_is_read(model):
    fingerprint, address = certificate("own"), f"127.0.0.1:{free_port()}"
    tls = {"rtspEncryption": "optional", "rtspServerKey": "own.key", "rtspServerCert": "own.pem"}
    Camera(rtspsAddress=address, **tls).start()
    run = Run(f"rtsps://{address}/cam", *model, "--fingerprint", fingerprint)
    assert any(frame["objects"] for frame in run.await_frames(10))


def test_a_ca_vouches_only_for_the_address_in_a_certificate(model):
    certificate("ca")
    certificate("right", "ca", "127.0.0.1")
    certificate("wrong", "ca")
    right, wrong = RtspCamera(tls="right"), RtspCamera(tls="wrong")
    run = Run(right.url, wrong.url, *model, "--ca", "ca.pem")
    run.await_frames(3, right.url)
    run.until(lambda: "it was not issued for 127.0.0.1" in run.messages())
    assert wrong.requests == []


def test_the_nvr_takes_a_fingerprint_while_it_runs(finder):
    fingerprint = certificate("own")
    nvr = Nvr(finder, {"gate": {"location": RtspCamera(tls="own").url}}).start()
    nvr.until(lambda: "not trusted" in nvr.camera("gate")["stream"]["reason"])
    assert "64 hexadecimal" in nvr.refusal(
        "cameras/gate", method="PATCH", body={"fingerprint": "1"}
    )
    assert "PEM" in nvr.refusal("cameras/gate", method="PATCH", body={"ca": "/dev/zero"})
    nvr.fetch("cameras/gate", method="PATCH", body={"fingerprint": fingerprint})
    nvr.await_footage("gate", 0.5)
    nvr.finish()
    nvr.start().until(lambda: nvr.camera("gate")["stream"]["online"])


def test_trust_that_cannot_be_read_is_an_error(model):
    url = "rtsps://127.0.0.1:1/cam"
    assert "64 hexadecimal" in refusal("run", url, *model, "--fingerprint", "ab:cd", status=None)
    assert "absent.pem" in refusal("run", url, *model, "--ca", "absent.pem", status=None)

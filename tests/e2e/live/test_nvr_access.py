"""Who may use the NVR: logins, roles, sessions, proxies and TLS."""

import http.client
import json
import ssl
import urllib.request
from pathlib import Path

import pytest
from support.cli import command, refusal
from support.nvr import ABSENT, Nvr, basic, proxy, unanalysed

USERS = {"guard": {"password": "night"}, "boss": {"password": "day", "role": "admin"}}


def sign_in(nvr, user, password, **request):
    with nvr.open("/session", "POST", {"user": user, "password": password}, **request) as reply:
        return reply.status, {"Cookie": (reply.headers["Set-Cookie"] or "").split(";")[0]}


def test_a_login_is_needed_beyond_loopback_and_guessing_is_slowed(model):
    Nvr(model[1], {})
    assert "needs a login" in refusal("nvr", "cameras.yaml", "--listen", "0.0.0.0:0", status=2)
    nvr = Nvr(model[1], {}, user="admin", password="sésame", users=USERS).start()
    for path in ("/", "/api/status"):
        reply = nvr.open(path)
        assert (reply.status, reply.headers["WWW-Authenticate"][:6]) == (401, "Basic ")
    nvr.get("status", headers={**basic("admin", "sésame"), "Host": "nvr.example"})
    _, session = sign_in(nvr, "admin", "sésame")

    # A script that still has the old password is not guessing.
    assert {nvr.open("/api/status", headers=basic("boss", "old")).status for _ in range(15)} == {
        401
    }
    statuses = [nvr.open("/api/status", headers=basic("admin", n)).status for n in range(12)]
    assert statuses == [401] * 10 + [429] * 2
    assert sign_in(nvr, "admin", "sésame")[0] == 429
    for headers in (session, basic("boss", "day"), basic("guard", "night")):
        nvr.get("status", headers=headers)


def test_a_viewer_changes_nothing_and_sees_no_secret(model):
    rule = {"publish": ["http://me:hunter2@127.0.0.1:1/hooks/t0ken#format=slack"], "zone": "all"}
    source = {
        "location": "rtsp://me:hunter2@127.0.0.1:1/cam",
        "zones": {"all": "0,0,100%,0,100%,100%"},
        "rules": {"any": rule},
    }
    nvr = Nvr(model[1], {"cam": source}, users=USERS).start()
    for headers in (basic("guard", "night"), sign_in(nvr, "guard", "night")[1]):
        nvr.headers = headers
        status = nvr.get("status")
        assert status["user"]["role"] == "viewer"
        assert not any(secret in json.dumps(status) for secret in ("hunter2", "t0ken", "night"))
        for method, route, body in (
            ("POST", "cameras", {"id": "new", "location": ABSENT}),
            ("PATCH", "cameras/cam", {"name": "x"}),
            ("DELETE", "cameras/cam", None),
            ("DELETE", "changes/cam", None),
            ("POST", "protected", {"from": 1, "to": 2}),
            ("DELETE", "protected/1", None),
            ("POST", "alerts/seen", {"through": 1}),
            ("POST", "destinations/test", {"destination": status["destinations"][0]}),
        ):
            assert "viewer" in nvr.refusal(route, 403, method=method, body=body)
    assert not Path("cameras.changes.json").exists()
    nvr.headers = basic("boss", "day")
    nvr.change("cam", name="x")


def test_a_session_outlasts_a_restart_but_not_signing_out_or_a_new_password(model):
    nvr = Nvr(model[1], unanalysed(ABSENT), users=json.loads(json.dumps(USERS))).start()
    assert sign_in(nvr, "guard", "day")[0] == 401
    leaving, staying, guard = (
        sign_in(nvr, *login)[1] for login in (("boss", "day"), ("boss", "day"), ("guard", "night"))
    )
    assert nvr.open("/session", "DELETE", headers=leaving).status == 200
    nvr.finish()
    file = Path("cameras.sessions.json")
    assert staying["Cookie"].split("=")[1] not in file.read_text()
    assert file.stat().st_mode & 0o077 == 0

    nvr.start()
    nvr.refusal("status", 401, headers=leaving)
    with nvr.open("/api/live", camera="cam", headers=guard) as watching:
        assert watching.read(8)
        nvr.job["nvr"]["users"]["guard"]["password"] = "dusk"
        nvr.reload()
        with pytest.raises(http.client.IncompleteRead):
            watching.read()
    nvr.refusal("status", 401, headers=guard)
    assert nvr.get("status", headers=staying)["user"]["name"] == "boss"


def test_only_a_named_proxy_is_believed_about_addresses(model):
    for proxies, other in (([], 429), (["127.0.0.1"], 200)):
        settings = {"proxies": proxies} if proxies else {}
        nvr = Nvr(model[1], {}, user="admin", password="right", **settings).start()
        for guess in range(10):
            sign_in(nvr, "admin", str(guess), headers={"X-Forwarded-For": f"10.0.0.{guess}, ::2"})
        assert sign_in(nvr, "admin", "right", headers={"X-Forwarded-For": "::2"})[0] == 429
        assert sign_in(nvr, "admin", "right", headers={"X-Forwarded-For": "::3"})[0] == other
        nvr.finish()


def test_a_proxy_may_leave_the_path_of_the_url_on(model):
    nvr = Nvr(model[1], {}, url="http://nvr.example/nvr").start()
    assert nvr.open("/nvr").headers["Location"] == "/nvr/"
    nvr.port = proxy(nvr, target="").start().port
    assert json.load(nvr.open("/nvr/api/status"))["cameras"] == []
    assert b"main.js" in nvr.open("/nvr/").read()


def test_it_serves_tls(model):
    for name in ("site", "other"):
        command(
            *("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=nvr"),
            *("-addext", "subjectAltName=IP:127.0.0.1"),
            *("-keyout", f"{name}.key", "-out", f"{name}.pem"),
        )
    for key, cause in (("other.key", "its key in"), ("absent.key", "cannot read")):
        Nvr(model[1], {}, tls={"cert": "site.pem", "key": key})
        assert cause in refusal("nvr", "cameras.yaml", status=2)
    tls = {"cert": "site.pem", "key": "site.key"}
    nvr = Nvr(model[1], unanalysed(ABSENT), tls=tls, users=USERS).start()
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}),
        urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile="site.pem")),
        urllib.request.HTTPCookieProcessor(),
    )
    url = nvr.url.replace("http", "https")
    login = json.dumps({"user": "boss", "password": "day"}).encode()
    request = urllib.request.Request(url + "session", login, {"Content-Type": "application/json"})
    assert "; Secure" in opener.open(request).headers["Set-Cookie"]
    assert json.load(opener.open(url + "api/status"))["user"]["name"] == "boss"
    with opener.open(url + "api/live?camera=cam") as watching:
        assert watching.read(8)
        nvr.finish()
    assert f"the page is at {url}" in nvr.messages()

"""hf:OWNER/REPO, against a local server with the hub's routes."""

import hashlib
import json
from pathlib import Path

import onnx
import pytest
from support.cli import refusal, run, vidette
from support.media import picture
from support.server import serving


@pytest.fixture
def hub(monkeypatch, _in_own_folder):
    monkeypatch.setenv("VIDETTE_CACHE", str(Path("cache").absolute()))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("HF_TOKEN", raising=False)
    monkeypatch.setenv("HF_TOKEN_PATH", str(Path("token").absolute()))
    picture().save("in.png")
    with serving("served") as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        yield server


def publish(files, digest=None, revision="main"):
    listing = []
    for name, content in files.items():
        listing.append(
            {"rfilename": name, "lfs": {"sha256": digest or hashlib.sha256(content).hexdigest()}}
        )
        path = Path("served/me/model/resolve/abc123", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    api = Path("served/api/models/me/model/revision", revision)
    api.parent.mkdir(parents=True, exist_ok=True)
    api.write_text(json.dumps({"sha": "abc123", "siblings": listing}))


def test_a_pulled_model_has_its_configs_and_needs_no_network(hub, finder):
    config = b'{"model_type": "x", "id2label": {"0": "a", "1": "b", "2": "c"}}'
    publish({"onnx/model.onnx": finder.read_bytes(), "onnx/other.onnx": b"", "config.json": config})
    assert vidette("models", "pull", "hf:me/model").stdout.endswith("abc123/onnx/model.onnx\n")
    hub.requests.clear()
    assert run("in.png", "hf:me/model")[0]["objects"][0]["label"] == "a"
    assert hub.requests == []


def test_a_repository_that_cannot_be_used_says_what_to_do(hub, finder):
    publish({"model.safetensors": b""})
    assert "vidette models export hf:me/model" in refusal("models", "pull", "hf:me/model")
    publish({"a.onnx": finder.read_bytes(), "b.tflite": b""})
    assert "Name one, as in hf:me/model/a.onnx" in refusal("models", "pull", "hf:me/model")
    assert run("in.png", "hf:me/model/a.onnx")[0]["objects"]
    publish({"model.onnx": b"x"}, digest="0" * 64)
    assert "has the SHA-256" in refusal("models", "pull", "hf:me/model")
    assert "404" in refusal("models", "pull", "hf:me/absent")


@pytest.mark.parametrize("name", ["hf:me", "hf:../x", "hf:me/model/../../x.onnx", "hf:me/a?b"])
def test_a_name_cannot_lead_elsewhere(hub, name):
    assert "expected hf:OWNER/REPO" in refusal("models", "pull", name, status=2)
    assert hub.requests == []


def test_the_catalog_is_listed(hub):
    rows = [row.split()[:5] for row in vidette("models").stdout.splitlines()]
    assert ["yolox-nano", "detection", "4", "MB", "Apache-2.0"] in rows


def test_export_checks_its_arguments_before_it_installs_anything(hub):
    assert "expected hf:OWNER/REPO" in refusal("models", "export", "absent.pt", "--out", "out")
    assert "not an empty folder" in refusal("models", "export", "hf:me/model", "--out", ".")
    assert not Path("cache").exists()


def test_every_file_of_weights_and_the_configs_beside_the_model_are_fetched(hub, finder):
    Path("parts").mkdir()
    apart = {
        "save_as_external_data": True,
        "all_tensors_to_one_file": False,
        "size_threshold": 1000,
    }
    onnx.save(onnx.load(finder), "parts/model.onnx", **apart)
    files = {f"fp32/{path.name}": path.read_bytes() for path in Path("parts").iterdir()}
    assert len(files) > 2
    publish({**files, "fp32/config.json": b'{"model_type": "x", "id2label": ["a", "b", "c"]}'})
    assert run("in.png", "hf:me/model")[0]["objects"][0]["label"] == "a"
    next(Path("cache").rglob("constant*")).unlink()
    assert run("in.png", "hf:me/model")[0]["objects"]


def test_a_pull_request_is_a_revision(hub, finder):
    publish({"a.onnx": finder.read_bytes()}, revision="refs/pr/1")
    for name in ("hf:me/model@refs/pr/1", "hf:me/model@refs/pr/1/a.onnx"):
        vidette("models", "pull", name)
    assert hub.requests[0] == "/api/models/me/model/revision/refs%2Fpr%2F1?blobs=true"


def test_a_busy_hub_is_asked_again(hub, finder):
    publish({"a.onnx": finder.read_bytes()})
    hub.refusals += [429, 503]
    assert run("in.png", "hf:me/model")[0]["objects"]


def test_a_gated_repository_asks_for_a_token_and_takes_the_stored_one(hub, finder):
    publish({"a.onnx": finder.read_bytes()})
    hub.token = "secret"
    assert "set HF_TOKEN" in refusal("models", "pull", "hf:me/model")
    Path("token").write_text("secret\n")
    vidette("models", "pull", "hf:me/model")

"""The default model's download, and the demo."""

import hashlib
import json
import shutil
import urllib.request
from pathlib import Path

import pytest
from support.cli import ROOT, box, iou, parse_records, refusal, run, table, unavailable, vidette
from support.media import frame_times, picture
from support.server import serving


@pytest.fixture
def server(monkeypatch, _in_own_folder):
    monkeypatch.setenv("VIDETTE_CACHE", str(Path("cache").absolute()))
    monkeypatch.setenv("VIDETTE_CATALOG", "catalog.json")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    Path("served").mkdir()
    with serving("served") as running:
        yield running


def write_catalog(server, model=None):
    """The real catalog, with its first entry's weights on the local server, or absent from it."""
    entries = json.loads((ROOT / "share/catalog.json").read_text())
    entries[0]["url"] = f"{server.url}/weights"
    if model:
        shutil.copy(model, "served/weights")
        entries[0]["sha256"] = hashlib.sha256(model.read_bytes()).hexdigest()
    Path("catalog.json").write_text(json.dumps(entries))
    return entries


def test_the_demo_downloads_its_model_once(server, yolox):
    write_catalog(server, yolox)
    done = vidette("demo", timeout=300)
    assert "downloading yolox-nano (Apache-2.0)" in done.stderr
    assert "bicycle" in done.stderr
    assert str(Path("vidette-demo/bikes.mp4").absolute()) in done.stderr
    assert len(parse_records(Path("vidette-demo/bikes.jsonl").read_text())) == 250
    assert len(frame_times("vidette-demo/bikes.mp4")) == 250
    assert sum(int(row["count"]) for row in table("vidette-demo/counts.csv")) > 0
    assert "middle" in Path("vidette-demo/report.html").read_text()

    picture().save("in.png")
    assert "note" not in vidette("run", "in.png").stderr
    assert server.requests == ["/weights"]


def test_the_sample_never_replaces_another_file():
    for _ in range(2):
        vidette("sample")
    assert len(frame_times("street.mp4")) == 360
    Path("mine.mp4").write_text("footage")
    assert "is not the sample" in refusal("sample", "mine.mp4", status=2)
    assert Path("mine.mp4").read_text() == "footage"


def test_a_name_never_means_other_weights(server, finder):
    write_catalog(server)
    picture().save("in.png")
    assert "404" in refusal("run", "in.png", "--model", "yolox-nano")
    shutil.copy(finder, "served/weights")
    assert "has the SHA-256" in refusal("run", "in.png", "--model", "yolox-nano")
    assert {path.suffix for path in Path("cache").rglob("*") if path.is_file()} <= {".json"}
    assert "(yolox-nano, detr-resnet-50" in refusal("run", "in.png", "--model", "yolox-nanno")


def require(url):
    try:
        urllib.request.urlopen(urllib.request.Request(url, method="HEAD"), timeout=60)
    except OSError as error:
        unavailable(f"{url} cannot be reached: {error}")


def test_the_catalogs_classifier_really_downloads(server, shared):
    require(write_catalog(server)[2]["url"])
    (record,) = run(shared / "data/images/parrot.jpg", "resnet-50", timeout=900)
    assert record["classifications"][0]["label"] == "macaw"


def test_the_fallback_is_announced_and_really_downloads(server, shared):
    require(write_catalog(server)[1]["url"])
    image = shared / "data/images/bus.jpg"
    assert (
        "falling back from yolox-nano to detr-resnet-50"
        in vidette("run", image, timeout=900).stderr
    )

    objects = run(image, "detr-resnet-50", "--confidence", "0.9")[0]["objects"]
    for label, rect in [("bus", (13, 231, 788, 504)), ("person", (219, 403, 128, 453))]:
        assert max(iou(box(found), rect) for found in objects if found["label"] == label) > 0.85

"""What the last release stored, and C programs that were linked to it."""

import io
import json
import shutil
from collections import Counter
from pathlib import Path

from PIL import Image
from support.cli import BUILD, ROOT, VIDETTE, command, run
from support.media import frame_times
from support.nvr import Nvr


def test_its_samples_open_whole(shared, yolox, monkeypatch):
    shutil.copytree(shared / "released", ".", dirs_exist_ok=True, copy_function=shutil.copyfile)
    command("chmod", "-R", "u+w", ".")
    expected = json.loads(Path("expected.json").read_text())
    nvr = Nvr(yolox, {})
    nvr.arguments = [str(VIDETTE), "nvr", "site.yaml"]
    people = shared / "models/reid/osnet_x0_25_msmt17.onnx"
    for name, value in {
        "CAMERA": "rtsp://127.0.0.1:1/a",
        "MODEL": yolox,
        "PEOPLE": people,
        "PORT": nvr.port,
    }.items():
        monkeypatch.setenv(name, str(value))
    nvr.start()

    camera = nvr.camera("gate")
    assert (camera["name"], [zone["name"] for zone in camera["zones"]]) == (
        expected["name"],
        expected["zones"],
    )
    assert nvr.spans("gate") == [expected["span"]]
    start, end = expected["span"]
    events = nvr.events(limit=1000, to=end + 60_000)
    assert len(events) == expected["events"]
    counted = Counter()
    for row in nvr.counts(to=end + 60_000, period="1h"):
        counted[row["type"], row["zone"], row["class"], row["direction"]] += row["count"]
    assert counted == Counter(
        (own["type"], own["zone"], own["class"], own.get("direction", "")) for own in events
    )
    assert (
        nvr.fetch("records", camera="gate", from_=start, to=end).count(b"\n") == expected["records"]
    )
    person = next(event for event in events if event["type"] == "object")
    assert Image.open(io.BytesIO(nvr.fetch("thumbnail", event=person["id"]))).format == "JPEG"
    nvr.clip("clip.mp4", "gate", start, end)
    assert len(frame_times("clip.mp4")) == expected["frames"]
    (record,) = run(shared / "data/images/bus.jpg", yolox, "--model-info", "yolox.json")
    assert record["objects"][0]["label"] == "bus"


def test_the_old_soname_serves_c_and_turns_cpp_away():
    Path("a.c").write_text(
        "void gst_init(void*, void*); int vidette_register_elements(void*);\n"
        "int main(void) { gst_init(0, 0); return !vidette_register_elements(0); }"
    )
    old = (BUILD / "lib/libvidette.so.0", f"-Wl,-rpath,{BUILD / 'lib'}")
    command("gcc", "a.c", *old, "-lgstreamer-1.0", "-o", "a")
    command("./a")
    listed = (ROOT / "tests/e2e/setup/exported_symbols.txt").read_text().split()
    offered = command("nm", "--dynamic", "--defined-only", old[0]).stdout.split()
    assert {name for name in offered if "vidette" in name} == {
        name for name in listed if name.startswith("vidette_")
    }

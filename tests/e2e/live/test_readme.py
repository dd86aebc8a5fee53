"""Runs the commands that the README shows, on real video and a real model."""

import re
import shutil
import sys
from pathlib import Path

from support.brokers import Mosquitto
from support.cameras import Camera
from support.cli import ENVIRONMENT, ROOT, command, parse_records, table
from support.media import ffmpeg, frame_times
from support.nvr import check_segments
from support.processes import free_port

# test_{packages,catalog,prompts}.py have those with downloads. The last is what runs this.
ELSEWHERE = ("pip install", "./vidette demo", "--model owlvit-base", "scripts/test")


def blocks(language):
    return re.findall(f"```{language}\\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)


def test_its_commands_work(shared, yolox):
    ffmpeg("-i", shared / "data/video/vtest.avi", "-frames:v", 30, "-g", 10, "-bf", 0, "street.mp4")
    Path("photos").mkdir()
    shutil.copy(shared / "data/images/bus.jpg", "photos")
    for name, target in (
        ("yolo.onnx", yolox),
        ("vidette", ROOT / "vidette"),
        ("scripts", ROOT / "scripts"),
    ):
        Path(name).symlink_to(target)
    camera, broker = Camera().play("street.mp4"), Mosquitto().start()
    local = {
        "rtsp://gate/live": camera.url,
        "mqtt://127.0.0.1/site": broker.url,
        "8554/": f"{free_port()}/",
    }

    def made_local(text):
        for shown, real in local.items():
            text = text.replace(shown, real)
        return text

    Path("cameras.yaml").write_text(made_local(blocks("yaml")[0]))
    messages = ""
    for line in "".join(blocks("sh")).replace("\\\n", "").splitlines():
        text = made_local(line.split("#")[0].strip())
        if any(words in text for words in ELSEWHERE):
            continue
        text += " --listen 0" if " nvr " in text else ""
        text += " --duration 8" if " nvr " in text or "rtsp://" in text else ""
        messages += command("bash", "-c", text, env=ENVIRONMENT, timeout=300).stderr

    assert len(parse_records(Path("out.jsonl").read_text())) == len(frame_times("out.mp4")) == 30
    assert {row["name"] for row in table("counts.csv")} == {"gate"}
    assert "bus" in {row["label"] for row in table("found.csv")}
    assert len(frame_times("launched.mp4")) == 30
    assert re.search(r"[1-9]\d* (records )?delivered|delivered [1-9]", messages), messages
    assert check_segments()
    assert command(sys.executable, "-c", blocks("python")[0]).stdout.startswith("0.0 [[")

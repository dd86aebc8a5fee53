"""Remakes the guides' pictures, by following the numbered steps of each guide.

Usage: scripts/env python docs/pictures/guides.py [MODEL.onnx]

It needs Chromium, the ports 8080 and 8554, and Playwright, which scripts/test installs. MODEL.onnx
is used in place of the file that one guide downloads with curl.
"""

import csv
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from importlib import import_module
from pathlib import Path

from PIL import Image

HERE = Path(__file__).resolve().parent


@contextmanager
def followed(guide: str, model: Path | None = None) -> Iterator[None]:
    """Enters a folder with the guide's results. Its servers run until that is left."""
    page = (HERE.parent / "guides" / f"{guide}.md").read_text()
    steps = re.split(r"^## \D", page, flags=re.MULTILINE)[0]
    with tempfile.TemporaryDirectory() as folder, chdir(folder), ExitStack() as servers:
        for language, text in re.findall(r"```(sh|yaml)\n(.*?)```", steps, re.DOTALL):
            if language == "yaml":
                Path(text.split()[1]).write_text(text)
            elif model and text.startswith("curl"):
                shutil.copy(model, "model.onnx")
            elif text.startswith(("vidette serve-files", "vidette nvr")):
                server = servers.enter_context(subprocess.Popen(text.split()))
                servers.callback(server.send_signal, signal.SIGINT)
                time.sleep(10)
            else:
                subprocess.run(text, shell=True, check=True)
        yield


def keep_page(url: str, width: int, height: int, seconds: float, name: str) -> None:
    sys.path.append(str(HERE.parents[1] / "build/test-packages"))
    with import_module("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": width, "height": height}, locale="en-GB")
        page.goto(url)
        page.wait_for_timeout(1000 * seconds)
        page.screenshot(path="page.png")
    keep("page.png", name, 900)


def keep(source: str, name: str, width: int = 800) -> None:
    picture = Image.open(source).convert("RGB")
    picture.thumbnail((width, picture.height), Image.Resampling.LANCZOS)
    if name.endswith(".png"):
        picture = picture.quantize(dither=Image.Dither.NONE)
    picture.save(HERE / name, quality=85, subsampling=0, optimize=True)


def keep_frame(video: str, seconds: float, name: str) -> None:
    arguments = f"-v error -ss {seconds} -i {video} -frames:v 1 frame.png"
    subprocess.run(["ffmpeg", *arguments.split()], check=True)
    keep("frame.png", name)


def main(model: Path | None) -> None:
    with followed("count-traffic"):
        keep_page(Path("report.html").resolve().as_uri(), 800, 620, 2, "report.png")
        keep("preview.png", "preview.jpg")
    with followed("raise-an-alarm"), open("events.csv") as events:
        keep(
            next(row["snapshot"] for row in csv.DictReader(events) if row["snapshot"]), "alarm.jpg"
        )
    with followed("anonymise-video"):
        keep_frame("private.mp4", 9, "blurred.jpg")
        keep("check.jpg", "contact-sheet.jpg", 1200)
    with followed("your-own-model", model):
        keep_frame("annotated.mp4", 9, "annotated.jpg")
    with followed("record-cameras"):
        keep_page("http://127.0.0.1:8080/#/camera?id=street", 1100, 690, 45, "camera.jpg")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if sys.argv[1:] else None)

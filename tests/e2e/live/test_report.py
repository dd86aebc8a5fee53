"""The report, as a browser shows it."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright
from support.cli import unavailable, vidette
from support.road import drive, write_records

NAME = "</script><img src=x onerror=alert(1)>"


@pytest.fixture
def report():
    if not (program := shutil.which("chromium")):
        unavailable("Chromium is not installed")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program, args=["--no-sandbox"]).new_page()
        problems = []
        page.on("pageerror", lambda error: problems.append(error))
        page.on(
            "request", lambda own: own.url.startswith(("file:", "data:")) or problems.append(own)
        )

        def load():
            page.goto(Path("r.html").resolve().as_uri())
            return page, [row.split("\t") for row in page.locator("tr").all_inner_texts()]

        yield load
        assert problems == []


def test_it_gives_the_known_figures_and_names_stay_text(report):
    # A pixel is 0.1 m, so 100 pixels a second are 36 km/h.
    cars = [drive(3 * i, 100 + 10 * i, 40 + 25 * i) for i in range(20)] + [
        drive(5, -100, 570, NAME)
    ]
    write_records("r.jsonl", cars, 80, source=NAME)
    write_records("r.jsonl", [], 150, start=140, source=NAME, generation=1)
    site = ["--line", f"{NAME}=50%,0,50%,100%", "--directions", f"{NAME}=east,west"]
    site += ["--zone", "a=0,0,200,0,200,600,0,600", "--zone", "b=800,0,1000,0,1000,600,800,600"]
    site += ["--ground", "0,0=0,0 1000,0=100,0 1000,600=100,60 0,600=0,60"]
    clock = ("--start-time", "2026-03-01T08:00:00+01:00", "--every", "30s")
    vidette("run", "r.jsonl", *site, *clock, "--report", "r.html")
    page, rows = report()
    assert page.locator("h1").inner_text() == page.title() == NAME
    assert page.locator("img").evaluate_all("all => all.map(own => own.naturalWidth)") == [
        1000,
        1000,
    ]
    assert page.locator("canvas").count() == 3
    assert ["All classes", "20", "1", "21"] in rows
    assert ["a", "b", "0", "20", "20"] in rows
    # The 17th of 20 goes 260 pixels a second.
    assert ["car", "20", "70.2", "68.4", "93.6", "104.0"] in rows
    assert ["2026-03-01 08:01:20", "The video has no frames here.", "60 s"] in rows
    assert ["08:01:30", "0%", *["\u2013"] * 4] in rows
    assert "60 s of footage is missing" in page.locator(".warning").inner_text()
    page.set_viewport_size({"width": 688, "height": 1000})  # What A4 leaves.
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 688


def test_an_input_that_failed_is_in_it(report):
    write_records("a.jsonl", [drive(0)], 10)
    Path("b.jsonl").write_text("")
    write_records("c.jsonl", [drive(0)], 10, source="other.mp4")
    vidette(
        "run",
        "a.jsonl",
        "b.jsonl",
        "c.jsonl",
        "--line",
        "g=50%,0,50%,100%",
        "--report",
        "r.html",
        status=1,
    )
    page, rows = report()
    assert ["All", "20 s", "2", "0"] in rows
    assert "holds no records" in page.locator(".warning").inner_text()


def test_a_heat_map_is_hottest_where_objects_stay():
    write_records("r.jsonl", [drive(0), lambda _: ("car", 800, 100)], 10)
    vidette("run", "r.jsonl", "--heatmap", "h.png")
    heat = np.asarray(Image.open("h.png").convert("RGB"), int).sum(2)
    assert heat[100, 800] > heat[300, 500] > heat[500, 500] == heat[100, 200]

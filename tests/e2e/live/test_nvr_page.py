"""The NVR's page in Chromium. VIDETTE_SCREENSHOTS names a folder for pictures of it."""

import io
import os
import shutil
from datetime import datetime
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from support.cli import unavailable
from support.media import first_frame, frame_times
from support.nvr import now_ms, site_with_people

expect.set_options(timeout=60_000)
PLAYING = "videos => videos.filter(video => video.getVideoPlaybackQuality().totalVideoFrames > 5)"


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or unavailable("there is no chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1100, "height": 700})
        page.set_default_timeout(60_000)
        errors, hosts = [], set()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: hosts.add(request.url.split("/")[2].split(":")[0]))
        yield page
        browser.close()
    assert errors == []
    assert hosts == {"127.0.0.1"}


def photograph(page, name):
    if folder := os.environ.get("VIDETTE_SCREENSHOTS"):
        page.screenshot(path=Path(folder, name + ".png"))


def await_playing(nvr, page, count):
    nvr.until(lambda: len(page.locator("video").evaluate_all(PLAYING)) == count)


def point(page, x, y):
    """Of the camera's picture, which is 320 by 200, on the page."""
    area = page.locator(".screen").first.bounding_box()
    scale = min(area["width"] / 320, area["height"] / 200)
    return (
        area["x"] + area["width"] / 2 + (x - 160) * scale,
        area["y"] + area["height"] / 2 + (y - 100) * scale,
    )


def shows_the_boxed_person(page):
    shot = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    red, green, _ = shot.getpixel(point(page, 88, 100))
    edge = [shot.getpixel(point(page, 112 + step / 4, 100)) for step in range(-12, 12)]
    return red > 200 > 60 > green and any(own[1] > 150 and own[2] > 120 for own in edge)


def test_watching_seeking_searching_drawing_and_exporting(model, page):
    nvr = site_with_people(model[1]).start()
    page.goto(nvr.url)
    await_playing(nvr, page, 3)
    expect(page.locator("#health")).to_have_text("3 of 3 cameras healthy")
    nvr.until(lambda: shows_the_boxed_person(page))
    photograph(page, "grid")

    page.get_by_role("link", name="Gate").click()
    page.get_by_role("button", name="Lines and zones").click()
    await_playing(nvr, page, 1)
    page.get_by_role("button", name="Draw a zone").click()
    for corner in ((32, 20), (160, 20), (160, 180), (32, 180), (32, 20)):
        page.mouse.click(*point(page, *corner))
    page.get_by_label("Zone", exact=True).fill("<i>porch</i>")
    photograph(page, "zone")
    page.get_by_role("button", name="Save").click()
    (zone,) = nvr.until(lambda: nvr.camera("gate")["zones"])
    percentages = [float(value.strip("%")) for value in zone["points"].split(",")]
    assert percentages == pytest.approx([10, 10, 50, 10, 50, 90, 10, 90], abs=0.5)

    start, _ = nvr.await_footage("gate", 14)
    page.get_by_label("Length of the timeline").select_option("2")
    bar = page.locator(".recorded").first
    nvr.until(lambda: (bar.bounding_box() or {"width": 0})["width"] > 60)
    page.mouse.click(bar.bounding_box()["x"] + 15, bar.bounding_box()["y"] + 2)
    expect(page.get_by_role("button", name="Live")).to_have_attribute("aria-pressed", "false")
    nvr.until(lambda: "time=" in page.url)
    assert int(page.url.split("time=")[1]) == pytest.approx(start + 2500, abs=1500)
    await_playing(nvr, page, 1)
    page.get_by_role("button", name="Pause").click()
    shown = datetime.fromisoformat(page.locator(".clock").get_attribute("datetime"))
    assert start < 1000 * shown.timestamp() < now_ms() - 8000
    nvr.until(lambda: shows_the_boxed_person(page))
    photograph(page, "playback")

    page.get_by_role("button", name="Download clip").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    download.value.save_as("clip.mp4")
    assert download.value.suggested_filename.startswith("gate_")
    assert len(frame_times("clip.mp4")) > 100
    assert first_frame("clip.mp4")[100, 88] == pytest.approx([255, 0, 0], abs=8)

    page.mouse.click(*point(page, 88, 100))
    expect(page.get_by_text("appearances, the most alike")).to_be_visible()
    expect(page.locator(".card").last).to_contain_text("Door")
    page.locator(".card", has_text="Yard").get_by_text("Find again").click()
    expect(page.locator(".asked img")).to_be_visible()
    expect(page.locator(".card").first).to_contain_text("Gate")
    photograph(page, "search")

    page.get_by_role("link", name="Events").click()
    page.get_by_label("Zone").select_option("<i>porch</i>")
    expect(page.locator(".card strong")).to_have_text(["Person entered <i>porch</i>"])
    assert page.locator("main i").count() == 0

    page.set_viewport_size({"width": 380, "height": 760})
    page.get_by_role("link", name="System").click()
    page.locator(".camera-row", has_text="Door").get_by_role("button", name="Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Add a camera").click()
    page.get_by_label("Name").fill("Shed")
    page.get_by_label("Address").fill("shed.mp4")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_role("dialog")).to_contain_text("must start with rtsp://")
    page.get_by_label("Address").fill("rtsp://127.0.0.1:1/shed")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator("#health")).to_have_text("2 of 3 cameras healthy")
    for view in ("system", "events", "search", "camera?id=gate", "live"):
        page.goto(f"{nvr.url}#/{view}")
        page.wait_for_timeout(500)
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
        photograph(page, "phone-" + view[:4])

"""Drives the NVR's page. VIDETTE_SCREENSHOTS names a folder for pictures of it."""

import io
import os
import shutil
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from support.cli import unavailable
from support.processes import wait_until

expect.set_options(timeout=60_000)

SIZES = {"desktop": {"width": 1200, "height": 760}, "phone": {"width": 380, "height": 760}}
SETUPS = [
    "chromium-desktop",
    "firefox-phone",
    pytest.param("chromium-phone", marks=pytest.mark.long),
    pytest.param("firefox-desktop", marks=pytest.mark.long),
]
TOUCHED = "chromium-phone"  # Playwright can send touches only to Chromium.
ZONE = ZoneInfo("Asia/Kolkata")
# It is this machine, but browsers treat it as any plain HTTP site, and not as localhost.
SITE = "nvr.test"
# The digest of "body {}", which Playwright adds for a screenshot and the page's policy refuses.
SCREENSHOT_STYLE = "sha256-YjaKGiklmzC6wjXA513HAMmzus8VE61XCOT+SmwNZWA="


def _launch(playwright, name):
    program = shutil.which({"firefox": "firefox-esr"}.get(name, name))
    program or unavailable(f"there is no {name}")
    if name == "chromium":
        arguments = [f"--host-resolver-rules=MAP {SITE} 127.0.0.1", "--no-proxy-server"]
        return playwright.chromium.launch(
            executable_path=program, args=arguments, ignore_default_args=["--mute-audio"]
        )
    preferences = {"network.dns.localDomains": SITE, "network.proxy.type": 0}
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=program, firefox_user_prefs=preferences
    )


@contextmanager
def opened_page(setup):
    """It fails afterwards if a script threw, or if anything was loaded from elsewhere."""
    name, size = setup.split("-")
    with sync_playwright() as playwright:
        browser = _launch(playwright, name)
        context = browser.new_context(
            viewport=SIZES[size], timezone_id=ZONE.key, locale="en-GB", has_touch=setup == TOUCHED
        )
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.setup = setup
        errors, urls = [], set()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: urls.add(request.url))
        try:
            yield page
            photograph(page, "last")
        finally:
            browser.close()
    assert [error for error in errors if SCREENSHOT_STYLE not in error.message] == [], errors
    hosts = {url.split("/")[2].split(":")[0] for url in urls if url.startswith("http")}
    assert hosts <= {"127.0.0.1", "localhost", SITE}


def photograph(page, name):
    """It also checks that nothing sticks out at the side."""
    if folder := os.environ.get("VIDETTE_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}-{page.setup}.png"))
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def field(within, name):
    return within.get_by_label(name, exact=True)


def local(time_ms, form="%Y-%m-%dT%H:%M:%S"):
    """As the page's clock has it, and as an input takes it."""
    text = datetime.fromtimestamp(time_ms / 1000, ZONE).strftime(form)
    return text.removesuffix(":00") if len(text) == 19 else text


def shown_ms(page):
    return (
        1000 * datetime.fromisoformat(page.locator(".clock").get_attribute("datetime")).timestamp()
    )


def await_playing(page, count=1):
    def times():
        return page.locator("video").evaluate_all("all => all.map(own => own.currentTime)")

    def advance():
        before = times()
        page.wait_for_timeout(400)
        return sum(0 < now - then < 2 for then, now in zip(before, times(), strict=False)) == count

    wait_until(advance)


def points(page, *places):
    """Of the first camera's picture, which is 320 by 200, in the window."""
    screen = page.locator(".screen").first
    screen.evaluate("own => own.scrollIntoView({block: 'center'})")
    area = screen.bounding_box()
    scale = min(area["width"] / 320, area["height"] / 200)
    middle = area["x"] + area["width"] / 2, area["y"] + area["height"] / 2
    return [(middle[0] + (x - 160) * scale, middle[1] + (y - 100) * scale) for x, y in places]


def colours(page, *places):
    spots = points(page, *places)
    shot = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    return [shot.getpixel(spot) for spot in spots]


def await_colour(page, expected, place=(160, 60)):
    wait_until(lambda: colours(page, place)[0] == pytest.approx(expected, abs=45))


def drag(page, start, end):
    if page.setup == TOUCHED:
        session = page.context.new_cdp_session(page)
        path = [{"x": x, "y": y} for x, y in np.linspace(start, end, 6).tolist()]
        moves = (("touchMove", [point]) for point in path[1:])
        for kind, touches in (("touchStart", path[:1]), *moves, ("touchEnd", [])):
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
        page.wait_for_timeout(300)
        return
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()

"""The NVR's page: watching, playing and searching."""

import os
import re
import signal

import numpy as np
import pytest
from playwright.sync_api import expect
from support.browsers import (
    await_colour,
    await_playing,
    button,
    colours,
    drag,
    field,
    local,
    photograph,
    points,
    shown_ms,
)
from support.cameras import Camera
from support.media import ffmpeg, first_frame, frame_times
from support.nvr import (
    ABSENT,
    Nvr,
    now_ms,
    proxy,
    site_with_people,
    store_footage,
    unanalysed,
)
from support.processes import Process

RED, BLUE = (255, 0, 0), (0, 0, 255)
START = 1_772_352_000_000


def shows_the_person(page, is_edge):
    (red, green, _), *edge = colours(
        page, (88, 100), *((112 + at / 4, 100) for at in range(-12, 12))
    )
    return red > 200 > 60 > green and any(is_edge(*own) for own in edge)


def test_watching_searching_and_exporting(model, page):
    nvr = site_with_people(model[1]).start()
    page.goto(nvr.url)
    expect(page.locator("#health")).to_have_text("3 of 3 cameras healthy")
    nvr.until(lambda: shows_the_person(page, lambda _, green, blue: green > 120 and blue > 100))
    photograph(page, "grid")

    nvr.until(lambda: sum(own.get("findable", 0) for own in nvr.events()) == 3)
    nvr.store_events([{"camera": "door", "type": "object", "class": "person", "time_ms": now_ms()}])
    page.get_by_role("link", name="Events").click()
    expect(page.locator(".card", has_text="Person")).to_have_count(4)
    expect(page.get_by_text("Find again")).to_have_count(3)
    page.locator(".card", has_text="Gate").locator("img").click()
    await_playing(page)
    button(page, "Pause").click()
    expect(page.locator(".opened")).to_contain_text("Person, at")
    (event,) = nvr.events(camera="gate", type="object")
    nvr.await_footage("gate", 4)
    page.goto(
        f"{nvr.url}#/camera?id=gate&event={event['id']}&time={event['time_ms'] + 500}&paused=1"
    )
    nvr.until(lambda: shows_the_person(page, lambda red, green, blue: min(red, blue) > 200 > green))
    photograph(page, "marked")

    button(page, "Download clip").click()
    with page.expect_download() as download:
        button(page, "Download").click()
    download.value.save_as("clip.mp4")
    start, _ = nvr.spans("gate")[0]
    assert download.value.suggested_filename == f"gate_{local(start, '%Y-%m-%d_%H-%M-%S%z')}.mp4"
    assert len(frame_times("clip.mp4")) > 30
    assert first_frame("clip.mp4")[100, 88] == pytest.approx(RED, abs=8)

    page.mouse.click(*points(page, (88, 100))[0])
    expect(page.locator(".likely .caption span")).to_have_count(2)
    expect(page.locator(".unlikely .caption span")).to_have_text(["Door"])
    nvr.until(lambda: page.locator(".asked img").evaluate("own => own.naturalWidth"))
    page.locator(".card", has_text="Yard").get_by_text("Find again").click()
    expect(page.locator(".asked")).to_contain_text("Yard")
    expect(page.locator(".likely .caption span")).to_have_text(["Gate"])
    photograph(page, "search")


def test_what_is_not_the_present_says_so(model, page):
    main, small = Camera().start(), Camera().start()
    split = {"location": main.url, "substream": small.url}
    nvr = Nvr(model[1], {"split": split, "whole": main.url}).start()
    page.goto(nvr.url)
    tiles = page.locator(".tile")
    expect(tiles).to_contain_text(["fps", "fps"])
    await_colour(page, RED, (100, 80))
    small.stop()
    expect(tiles.first).to_contain_text("Substream offline")
    expect(page.locator(".stale")).to_have_count(1)
    assert "fps" not in tiles.first.inner_text()
    assert np.ptp(colours(page, (100, 80))[0]) < 10

    nvr.send(signal.SIGSTOP)  # As when the network drops all packets.
    expect(tiles).to_contain_text(["Stale: no contact"] * 2)
    assert page.locator(".stale").count() == 2
    assert page.locator(".recording").count() == 0
    assert "fps" not in page.locator("main").inner_text()
    photograph(page, "stale")
    page.get_by_role("link", name="System").click()
    expect(page.locator(".camera-row")).to_contain_text(["Stale: no contact"] * 2)
    assert not re.search("Online|Recording|fps", page.locator(".camera-row").last.inner_text())
    nvr.send(signal.SIGCONT)
    small.start()
    expect(page.locator("#health")).to_have_text("2 of 2 cameras healthy")
    expect(page.locator(".notice", has_text="split's substream is online")).to_be_visible()


def test_playback_keeps_to_its_time_and_tells_of_gaps(model, page):
    store_footage("cam", START, 20, "red")
    store_footage("cam", START + 120_000, 40, "blue")
    nvr = Nvr(model[1], unanalysed(ABSENT)).start()
    nvr.until(lambda: len(nvr.spans("cam")) == 2)
    times = [START + 20 * number for number in range(900)] + [START + 130_000]
    nvr.store_events(
        {"camera": "cam", "type": "enter", "zone": str(own), "time_ms": own} for own in times
    )
    gap = page.get_by_text("Nothing was recorded then")

    def await_paused_at(time_ms, colour):
        await_colour(page, colour)
        page.wait_for_timeout(600)
        assert shown_ms(page) == pytest.approx(time_ms, abs=300)
        assert button(page, "Play").is_visible()

    page.goto(f"{nvr.url}#/camera?id=cam")
    expect(page.locator(".message")).to_contain_text("Offline")
    button(page, "Pause").click()
    expect(gap).to_be_visible()
    assert shown_ms(page) == pytest.approx(now_ms(), abs=60_000)

    field(page, "Go to").fill(local(START + 61_000))
    expect(button(page, f"Footage from 1 Mar 2026, {local(START + 120_000, '%X')}")).to_be_visible()
    assert shown_ms(page) == START + 61_000
    photograph(page, "gap")
    page.get_by_role("button", name="Footage from").click()
    await_paused_at(START + 120_000, BLUE)
    button(page, "−10 s").click()  # noqa: RUF001
    await_paused_at(START + 15_000, RED)
    button(page, "+10 s").click()
    await_paused_at(START + 120_000, BLUE)
    expect(page.locator("aside .card").first).to_contain_text(str(START + 130_000))

    def marked():
        return sum(page.locator(".busy").evaluate_all("all => all.map(own => +own.dataset.count)"))

    nvr.until(lambda: marked() == len(times))
    timeline = field(page, "Timeline")
    area, head = timeline.bounding_box(), page.locator(".head").bounding_box()
    y, minute = area["y"] + 30, area["width"] / 10
    drag(page, (head["x"], y), (head["x"] - 1.85 * minute, y))
    await_colour(page, RED)
    assert shown_ms(page) == pytest.approx(START + 9000, abs=4000)
    expect(page.locator("aside .card").first).to_contain_text(str(START)[:8])
    end = int(timeline.get_attribute("aria-valuemax"))
    drag(page, (area["x"] + minute, y), (area["x"] + 3 * minute, y))
    earlier = pytest.approx(end - 120_000, abs=5000)
    nvr.until(lambda: int(timeline.get_attribute("aria-valuemax")) == earlier)
    photograph(page, "playback")

    page.goto(f"{nvr.url}#/camera?id=cam&time={START + 121_000}")
    nvr.until(lambda: shown_ms(page) > START + 124_000)
    button(page, "Pause").click()
    expect(page).to_have_url(re.compile("paused=1"))
    reached = shown_ms(page)
    page.reload()
    await_paused_at(reached, BLUE)

    button(page, "Full screen").click()
    fills = "own => own.clientWidth === innerWidth && own.clientHeight === innerHeight"
    nvr.until(lambda: page.locator(".screen").evaluate(fills))
    button(page, "Leave full screen").click()

    nvr.store_events(
        [{"camera": "cam", "type": "enter", "zone": "lost", "time_ms": START - 60_000}]
    )
    page.goto(f"{nvr.url}#/events?zone=lost")
    page.locator(".card", has_text="lost").click()
    expect(gap).to_be_visible()


def test_playback_goes_on_after_the_network_was_cut(model, page):
    for part, colour in enumerate(("red", "lime", "blue")):
        store_footage("cam", START + 30_000 * part, 30, colour)
    nvr = Nvr(model[1], unanalysed(ABSENT)).start()
    nginx = proxy(nvr).start()
    page.goto(f"http://127.0.0.1:{nginx.port}/nvr/#/camera?id=cam&time={START}&paused=1&speed=8")
    await_colour(page, RED)
    nginx.kill()
    button(page, "Play").click()
    expect(page.locator(".message")).to_contain_text("It will go on from here")
    assert shown_ms(page) in (START + 30_000, START + 60_000)
    nginx.start()
    times = []
    nvr.until(lambda: times.append(shown_ms(page)) or times[-1] >= START + 89_000)
    assert times == sorted(times)
    assert any(START + 61_000 < own < START + 89_000 for own in times)
    expect(page.get_by_role("button", name="Footage until")).to_be_visible()


@pytest.fixture
def heard(monkeypatch, tmp_path):
    """Gives the pitch that a browser, started after this, has just played. 0 is silence."""
    monkeypatch.setenv("PULSE_SERVER", f"unix:{tmp_path}/socket")
    own = {**os.environ, "HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)}
    socket = f"module-native-protocol-unix socket={tmp_path}/socket auth-anonymous=1"
    modules = ("-L", "module-null-sink sink_name=room", "-L", socket)
    server = Process("pulseaudio", "-n", "--exit-idle-time=-1", "--disable-shm", *modules, env=own)
    server.start().until((tmp_path / "socket").exists)
    form = ("--rate=8000", "--channels=1", "--latency-msec=50")
    ear = Process("parec", "--device=room.monitor", *form, env=own).start()
    ear.until(lambda: ear.out.stat().st_size > 8000)

    def pitch():
        samples = np.fromfile(ear.out, np.int16)[-4000:]
        return 2 * np.abs(np.fft.rfft(samples)).argmax() if samples.std() > 100 else 0

    return pitch


def test_live_video_has_sound_and_so_has_a_recording_while_the_camera_is_down(model, heard, page):
    store_footage("down", START, 60, "red")
    ffmpeg("-f", "lavfi", "-i", "sine=1000:d=10", "tone.wav")
    camera = Camera().start(sound=("tone.wav", "pcm_mulaw"))
    nvr = Nvr(model[1], {**unanalysed(camera.url), "down": ABSENT}).start()
    for place, pitch in (("id=cam", 1000), (f"id=down&time={START}", 440)):
        page.goto(f"{nvr.url}#/camera?{place}")
        await_playing(page)
        assert heard() == 0
        button(page, "Unmute").click()
        nvr.until(lambda pitch=pitch: heard() == pytest.approx(pitch, abs=20))
        button(page, "Pause").click()
        nvr.until(lambda: heard() == 0)

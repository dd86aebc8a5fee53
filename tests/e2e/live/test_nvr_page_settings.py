"""The NVR's page: cameras, shapes, rules, alerts and signing in."""

import json
import re
import signal
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.browsers import SITE, await_playing, button, drag, field, photograph, points
from support.cameras import BALL, Camera
from support.nvr import ABSENT, Nvr, basic, proxy, stored_changes
from support.receiver import Receiver
from support.server import serving


def shares(text):
    return [float(value) for value in re.findall(r"([\d.]+)%", text)]


def test_cameras_are_added_to_an_empty_job_and_a_dialog_can_be_cancelled(model, page):
    nvr = Nvr(model[1], {})
    Path("cameras.yaml").write_text("# Nothing yet.\n")
    nvr.arguments += ["--listen", str(nvr.port), "--model", str(model[1])]
    page.goto(nvr.start().url)
    dialog = page.get_by_role("dialog")
    button(page, "Add a camera").click()
    field(page, "Name").fill("Shed")
    for address, error in (
        ("shed.mp4", "“Address” must start with rtsp://"),
        ("rtsp://127.0.0.1:99999/", "“Address”.*port"),
    ):
        field(page, "Address").fill(address)
        button(page, "Add").click()
        expect(dialog.get_by_role("alert")).to_contain_text(re.compile(error))
    photograph(page, "dialog")
    field(page, "Address").fill(ABSENT.replace("rtsp", "Rtsp"))
    button(page, "Add").click()
    expect(page.locator("#health")).to_have_text("0 of 1 cameras healthy")

    page.get_by_role("link", name="System").click()
    button(page, "Remove").click()
    nvr.send(signal.SIGSTOP)
    button(dialog, "Remove").click()
    expect(button(dialog, "Working…")).to_be_disabled()
    button(dialog, "Cancel").click()
    expect(dialog).to_have_count(0)
    page.wait_for_timeout(1000)
    nvr.send(signal.SIGCONT)
    page.wait_for_timeout(1500)
    assert list(stored_changes()) == ["shed"]
    button(page, "Remove").click()
    button(dialog, "Remove").click()
    expect(page.locator("#health")).to_have_text("0 of 0 cameras healthy")


def test_a_change_is_only_what_was_changed_and_can_be_taken_back(model, page):
    camera = Camera("me", "secret").start()
    source = {"location": camera.url.replace("//", "//me:secret@") + "x", "substream": ABSENT}
    nvr = Nvr(model[1], {"cam": source, "old": ABSENT}).start()
    nvr.get("cameras/old", method="DELETE")
    page.goto(f"{nvr.url}#/system")
    button(page, "Edit").click()
    field(page, "Name").fill("<b>Gate")
    nvr.change("cam", record=False)  # Someone else.
    button(page, "Save").click()
    expect(page.locator(".camera-row")).to_contain_text("Overrides the job file: Recording, Name")
    assert stored_changes()["cam"] == {"record": False, "name": "<b>Gate"}

    button(page, "Edit").click()
    field(page, "Address").fill(camera.url)
    field(page, "Smaller stream to analyse").fill("")
    button(page, "Save").click()
    expect(page.locator("#health")).to_have_text("1 of 1 cameras healthy")
    expect(page.locator(".notice", has_text="cam is online")).to_be_visible()

    button(page, "Edit").focus()
    page.locator(".notice div").last.evaluate("own => getSelection().selectAllChildren(own)")
    state = "[getSelection().toString(), document.activeElement.textContent]"
    before, load = page.evaluate(state), page.locator(".facts").inner_text()
    nvr.until(lambda: page.locator(".facts").inner_text() != load)
    assert page.evaluate(state) == before
    assert all(before)
    photograph(page, "system")

    button(page, "Review").click()
    row = page.get_by_role("dialog").locator(".row", has_text="All the time")
    row.get_by_role("button").click()
    expect(row).to_have_count(0)
    assert nvr.camera("cam")["record"]
    photograph(page, "overrides")
    button(page, "Cancel").click()
    button(page, "Bring it back").click()
    expect(page.locator(".camera-row")).to_have_count(2)


def test_shapes_are_drawn_by_dragging_and_none_is_lost(model, page):
    nvr = Nvr(model[1], {"cam": {"location": Camera().start().url}}).start()
    page.goto(f"{nvr.url}#/camera?id=cam")
    await_playing(page)
    alert = page.locator("aside").get_by_role("alert")

    def click(*places):
        for place in points(page, *places):
            page.mouse.click(*place)

    button(page, "Lines and zones").click()
    button(page, "Draw a line").click()
    drag(page, *points(page, (240, 20), (240, 180)))
    field(page, "With the arrow").fill("east")
    button(page, "Draw a zone").click()
    click((32, 20), (192, 20))
    button(page, "Save").click()
    expect(alert).to_contain_text("The zone has 2 of the 3 points")
    click((192, 180), (32, 180), (32, 20))
    field(page, "Zone").fill("<i>porch</i>")
    button(page, "Ignore an area").click()
    drag(page, *points(page, (272, 20), (304, 60)))
    for number, (x, y) in enumerate(((16, 100), (288, 100), (288, 190), (16, 190))):
        button(page, "Mark the ground").click()
        click((x, y))
        field(page, "Across (m)").nth(number).fill(str(x // 16))
        field(page, "Along (m)").nth(number).fill(str(y // 10))
    points(page)
    photograph(page, "shapes")
    button(page, "Save").click()
    expect(page.locator("#toast")).to_have_text("Saved")
    saved = nvr.camera("cam")
    for text, expected in (
        (saved["lines"][0]["points"], [75, 10, 75, 90]),
        (saved["zones"][0]["points"], [10, 10, 60, 10, 60, 90, 10, 90]),
        (saved["ignore"][0], [85, 10, 95, 10, 95, 30, 85, 30]),
        (saved["ground"], [5, 50, 90, 50, 90, 95, 5, 95]),
    ):
        assert shares(text) == pytest.approx(expected, abs=1)
    assert re.findall("=(\\S+)", saved["ground"]) == ["1,10", "18,10", "18,19", "1,19"]
    expect(page.locator(".totals span")).to_have_text(["0 east, 0 out", "0 entered"])

    button(page, "Lines and zones").click()
    drag(page, *points(page, (192, 20), (208, 40)))
    nvr.change("cam", lines=[])  # Someone else.
    button(page, "Save").click()
    expect(alert).to_contain_text("Someone else has changed")
    assert nvr.camera("cam")["zones"] == saved["zones"]
    button(page, "Save mine over them").click()
    expect(page.locator(".totals span")).to_have_text(["0 entered"])
    assert shares(nvr.camera("cam")["zones"][0]["points"])[2:4] == pytest.approx([65, 20], abs=1)
    page.wait_for_timeout(1500)
    assert {own["type"] for own in nvr.events()} <= {"object", "online"}


def test_behind_a_proxy_a_rule_is_made_and_a_viewer_follows_its_message(model, page):
    users = {"boss": {"password": "day", "role": "admin"}, "guard": {"password": "night"}}
    source = {"location": BALL.format(30), "lines": {"middle": "50%,0,50%,100%"}}
    nvr = Nvr(model[1], {"ball": source}, users=users)
    url = f"http://{SITE}:{proxy(nvr).start().port}/nvr/"
    nvr.job["nvr"]["url"] = url
    Path("cameras.yaml").write_text(json.dumps(nvr.job))
    nvr.start().headers = basic("boss", "day")

    def sign_in(user, password):
        field(page, "User").fill(user)
        field(page, "Password").fill(password)
        button(page, "Sign in").click()

    page.goto(url + "#/camera?id=ball")
    sign_in("boss", "wrong")
    expect(page.get_by_role("alert")).to_contain_text("password is wrong")
    photograph(page, "sign-in")
    sign_in("boss", "day")
    await_playing(page)
    expect(page.locator(".totals span")).to_have_text(re.compile("[1-9] in"))
    with Receiver() as hook, serving(Path.cwd()) as chat:
        button(page, "Rules").click()
        button(page, "Add a rule").click()
        field(page, "Name").fill("<b>over")
        field(page, "Crossing the line").select_option("middle")
        button(page, "Add a destination").click()
        field(page, "Send to").fill(hook.url + "/t0ken#header=X:HOME")
        button(page, "Test").click()
        expect(page.get_by_role("alert")).to_contain_text("“Send to” can have only")
        field(page, "Send to").fill(hook.url + "/t0ken")
        button(page, "Test").click()
        expect(page.get_by_text("Delivered")).to_be_visible()
        assert [path for path, _, _ in hook.taken] == ["/hook/t0ken"]
        photograph(page, "rule")
        button(page, "Save").click()
        expect(page.locator(".rule")).to_contain_text("Anything crossing middle")
        photograph(page, "rules")
        nvr.until(lambda: len(hook.taken) >= 3)
        nvr.change("ball", analysis="off")
        nvr.until(lambda: nvr.camera("ball")["analyser"]["mode"] == "off")

        page.get_by_role("link", name="Alerts").click()
        count = len(nvr.events(type="rule"))
        expect(page.locator(".unseen")).to_have_text(str(count))
        button(page, "Mark as seen").first.click()
        expect(page.locator(".card.new")).to_have_count(count - 1)
        photograph(page, "alerts")
        button(page, "Mark all as seen").click()
        expect(page.locator(".unseen, .card.new")).to_have_count(0)

        button(page, "Sign out").click()
        expect(button(page, "Sign in")).to_be_visible()

        def is_locked_out():  # It tries again if the NVR's minute ends just then.
            for guess in range(10):
                nvr.open("/api/status", headers=basic("boss", guess))
            page.reload()
            sign_in("boss", "night")
            return "Too many wrong logins" in page.get_by_role("alert").inner_text()

        nvr.until(is_locked_out)
        sign_in("guard", "night")
        expect(page.locator(".card")).to_have_count(count)
        page.get_by_role("link", name="System").click()
        expect(page.locator(".destination")).to_be_visible()
        assert page.locator("main button").count() == 0
        assert "t0ken" not in page.content()

        Path("chat.html").write_text(f'<a href="{hook.messages()[1]["link"]}">Open the clip</a>')
        page.goto(chat.url + "/chat.html")
        page.get_by_role("link").click()
    expect(page.locator(".opened")).to_contain_text("Red set off <b>over")
    expect(button(page, "Live")).to_have_attribute("aria-pressed", "false")
    await_playing(page)

    users["guard"]["password"] = "dusk"
    nvr.reload()
    expect(page.get_by_role("alert")).to_have_text("You were signed out.")
    sign_in("guard", "dusk")
    expect(page.locator("h1")).to_have_text("ball")

"""The NVR's page: lists of events, and counts."""

import re

import pytest
from playwright.sync_api import expect
from support.browsers import button, field, local, photograph
from support.cli import table
from support.nvr import ABSENT, Nvr, unanalysed

START = 1_772_352_000_000
LINE = "<i>the long line at the north entrance</i>"


def crossings(count, step_ms):
    return [
        {
            "camera": "cam",
            "type": "crossing",
            "zone": LINE,
            "class": ("car", "car", "bicycle")[number % 3],
            "direction": ("in", "out", "in", "in")[number % 4],
            "time_ms": START + step_ms * number,
        }
        for number in range(count)
    ]


def test_a_list_keeps_its_place_and_its_focus(model, page):
    nvr = Nvr(model[1], unanalysed(ABSENT)).start()
    nvr.store_events(crossings(200, 5000))
    page.goto(f"{nvr.url}#/events")
    cards = page.locator(".card")
    title = cards.first.locator("strong")
    expect(title).to_have_text(f"Car crossed {LINE} (in)")
    assert title.evaluate("own => own.scrollWidth <= own.clientWidth")
    photograph(page, "events")
    button(page, "Show older").dblclick()
    expect(cards).to_have_count(120)
    button(page, "Show older").click()
    expect(cards).to_have_count(180)

    def ids():
        return cards.evaluate_all("all => all.map(own => +own.dataset.event)")

    assert ids() == list(range(200, 20, -1))
    cards.nth(150).evaluate("own => own.scrollIntoView({block: 'center'})")
    place = cards.nth(150).bounding_box()["y"]
    cards.nth(150).click()
    expect(page.locator(".opened")).to_be_visible()
    nvr.store_events([{**crossings(1, 0)[0], "time_ms": START + 10**7}])
    for come_back in (lambda: page.evaluate("history.back()"), page.reload):
        come_back()
        expect(cards).to_have_count(180)
        assert ids() == list(range(200, 20, -1))
        nvr.until(lambda: cards.nth(150).bounding_box()["y"] == pytest.approx(place, abs=3))
    button(page, "Show newer").click()
    expect(cards.first).to_have_attribute("data-event", "201")

    for name in ("From", "To"):
        field(page, name).fill(local(START + 300_000))
    expect(cards).to_have_count(12)
    for key, count in (("ArrowUp", 60), ("ArrowDown", 12)):  # A day or a month, and back.
        page.keyboard.press(key)
        expect(cards).to_have_count(count)
        expect(field(page, "To")).to_be_focused()
    field(page, "Class").focus()
    field(page, "Class").select_option("bicycle")
    expect(cards).to_have_count(4)
    expect(field(page, "Class")).to_be_focused()
    page.reload()
    expect(field(page, "To")).to_have_value(local(START + 300_000))
    expect(cards).to_have_count(4)


def test_counts_are_shown_charted_and_downloaded(model, page):
    lines = {LINE: {"points": "50%,0,50%,100%", "directions": ["north", "south"]}}
    nvr = Nvr(model[1], {"cam": {"location": ABSENT, "analysis": "off", "lines": lines}}).start()
    # From 13:30 to 03:30 on the page's clock.
    nvr.store_events(
        [*crossings(840, 60_000), {"camera": "cam", "type": "object", "time_ms": START}]
    )
    page.goto(f"{nvr.url}#/counts")
    expect(page.get_by_text("Nothing was counted")).to_be_visible()
    field(page, "When").select_option("")
    field(page, "From").fill("2026-03-01T00:00")
    field(page, "To").fill("2026-03-02T23:59")
    expect(page.locator(".total")).to_have_text("840")
    expect(page.locator("tbody tr")).to_have_count(4)
    expect(page.locator("tbody tr").first.locator("td")).to_have_text(
        ["cam", LINE, "north", "car", "420"]
    )

    def await_chart(expected):
        script = """own => Object.fromEntries(globalThis.Chart?.getChart(own)?.data.datasets.map(
            set => [set.label, set.data.filter(Boolean)]) ?? [])"""
        nvr.until(lambda: page.locator("canvas").evaluate(script) == expected)

    await_chart({f"{LINE} · north": [22, *[45] * 13, 23], f"{LINE} · south": [8, *[15] * 13, 7]})
    page.locator(".total").scroll_into_view_if_needed()
    photograph(page, "counts")
    field(page, "Period").select_option("1d")
    field(page, "Colour by").select_option("class")
    await_chart({"bicycle": [210, 70], "car": [420, 140]})
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    download.value.save_as("counts.csv")
    rows = table("counts.csv")
    assert {row["from"] for row in rows} == {f"2026-03-0{day}T00:00:00+05:30" for day in (1, 2)}
    assert sum(int(row["count"]) for row in rows if row["direction_name"] == "south") == 210

    page.goto(f"{nvr.url}#/camera?id=cam&time={START + 4 * 60_000 - 1000}")
    expect(page.locator(".totals a")).to_have_text(re.compile("3 north, 1 south$"))

"""The NVR's counts, against sums that are worked out here."""

import csv
import io
import itertools
import random
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from support.cameras import BALL
from support.nvr import Nvr, now_ms

FACTS = ("camera", "type", "zone", "class", "direction")
DAY = 86_400_000
# The clocks of Berlin and of Lord Howe, by half an hour, change soon after these.
STARTS = (1_774_569_600_000, 1_775_174_400_000, 1_792_713_600_000)


def random_events(chance):
    return [
        {
            "camera": chance.choice(("gate", "yard")),
            "type": "crossing",
            "zone": chance.choice(("a", "b")),
            "class": chance.choice(("car", "person")),
            "direction": chance.choice(("in", "out", "")),
            "time_ms": start + chance.choice((1, 60_000, 3_600_000)) * chance.randrange(-9, 99)
            if chance.random() < 0.3
            else start + chance.randrange(4 * DAY),
        }
        for start in STARTS
        for _ in range(1500)
    ]


def tally(rows, *keys):
    sums = Counter()
    for row in rows:
        sums[tuple(row.get(key, "") for key in keys)] += int(row.get("count", 1))
    return sums


def test_any_span_and_period_sums_its_events_even_when_they_are_gone(model):
    chance = random.Random(1)
    events = random_events(chance)
    nvr = Nvr(model[1], {}).start()
    assert nvr.counts() == nvr.counts(period="1h") == []
    nvr.store_events(events)
    with closing(sqlite3.connect("recordings/catalog.db", timeout=60)) as catalog, catalog:
        catalog.execute("DELETE FROM events WHERE id % 2 = 0")
    assert tally(nvr.counts(), *FACTS) == tally(events, *FACTS)

    for _ in range(60):
        start, end = sorted(
            own["time_ms"] + chance.choice((0, 1)) for own in chance.sample(events, 2)
        )
        wanted = {key: events[0][key] for key in chance.sample(FACTS[:4], chance.randrange(3))}
        by = chance.sample(FACTS, chance.randint(1, 5))
        inside = [
            own for own in events if start <= own["time_ms"] < end and wanted.items() <= own.items()
        ]
        assert tally(nvr.counts(from_=start, to=end, by=by, **wanted), *by) == tally(inside, *by)

    zones = ("UTC", "Europe/Berlin", "Asia/Kathmandu", "Australia/Lord_Howe")
    for start, zone, period in itertools.product(STARTS, zones, ("15m", "1h", "1d")):

        def period_of(time_ms, zone=zone, period=period):
            local = datetime.fromtimestamp(time_ms / 1000, ZoneInfo(zone))
            if period == "1d":
                return local.date()
            # An hour that comes twice is two, but half of one only lengthens it.
            twice = local.utcoffset() if period == "15m" or zone != zones[-1] else None
            return local.date(), local.hour, period == "15m" and local.minute // 15, twice

        rows = nvr.counts(from_=start, to=start + 4 * DAY, period=period, tz=zone, by="type")
        expected = Counter(
            period_of(own["time_ms"]) for own in events if 0 <= own["time_ms"] - start < 4 * DAY
        )
        assert len(rows) == len(expected), (start, zone, period)
        assert {period_of(row["from"]): row["count"] for row in rows} == expected


def test_names_stay_text_in_csv_and_bad_questions_are_refused(model):
    nvr = Nvr(model[1], {}).start()
    names = ["=1+1", 'a,"b"', "' OR 1=1 --"]
    nvr.store_events(
        {"camera": "c", "type": "enter", "zone": own, "time_ms": STARTS[0]} for own in names
    )
    query = {"from": STARTS[0], "to": STARTS[0] + DAY, "period": "1h", "tz": "Europe/Berlin"}
    rows = list(csv.DictReader(io.StringIO(nvr.fetch("counts", format="csv", **query).decode())))
    assert sorted(row["zone"] for row in rows) == sorted(["'=1+1", *names[1:]])
    assert (rows[0]["from"], rows[0]["to"], rows[0]["count"]) == (
        "2026-03-27T01:00:00+01:00",
        "2026-03-27T02:00:00+01:00",
        "1",
    )
    assert [row["zone"] for row in nvr.counts(zone=names[2])] == names[2:]
    for bad, cause in (
        ({"period": "7m"}, "divide a day"),
        ({"period": "1s"}, "10,000 periods"),
        ({"tz": "../../etc/passwd"}, "time zone"),
        ({"by": "colour"}, "'by'"),
        ({"to": 5}, "before"),
        ({"format": "xls"}, "json or csv"),
    ):
        assert cause in nvr.refusal("counts", **{**query, **bad})


def test_crossings_are_counted_once_and_outlive_their_footage_and_a_damaged_catalog(model):
    line = {"points": "50%,0,50%,100%", "directions": ["east", "west"]}
    sources = {"ball": {"location": BALL.format(60), "lines": {"middle": line}}}
    nvr = Nvr(model[1], sources, segment="1s", retention="4s").start()
    crossings = {}

    def collect():
        crossings.update({own["id"]: own for own in nvr.events(type="crossing")})
        return len(crossings)

    nvr.until(lambda: collect() >= 3)
    end = max(own["time_ms"] for own in crossings.values()) + 1
    expected = tally(crossings.values(), *FACTS, "direction_name")
    assert {key[-1] for key in expected} == {"east", "west"}
    nvr.until(lambda: nvr.events(type="crossing", to=end) == [])
    assert tally(nvr.counts(type="crossing", to=end), *FACTS, "direction_name") == expected

    nvr.finish()
    with closing(sqlite3.connect("recordings/catalog.db")) as catalog:
        (size,) = catalog.execute("PRAGMA page_size").fetchone()
        (page,) = catalog.execute(
            "SELECT rootpage FROM sqlite_master WHERE name = 'segments'"
        ).fetchone()
        (total,) = catalog.execute("SELECT sum(count) FROM counts_by_ms").fetchone()
    with Path("recordings/catalog.db").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    end = now_ms()
    nvr.start()
    nvr.until(lambda: "is damaged" in nvr.messages() and nvr.open("/api/counts").status == 200)
    assert sum(row["count"] for row in nvr.counts(to=end)) == total

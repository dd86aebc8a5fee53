"""Times the NVR's queries on a million events, beside the same on a thousand."""

import argparse
import contextlib
import itertools
import random
import signal
import sqlite3
import tempfile
import time
from pathlib import Path

from measuring import Figures, report
from nvr_rig import Nvr

START_MS = 1_700_000_000_000
MONTH_MS = 30 * 86_400_000
PEOPLE = 5  # One event in so many has an embedding.
DAY = f"from={START_MS + 86_400_000}&to={START_MS + 2 * 86_400_000}"
QUERIES = {
    "the newest 100": "events",
    "by camera and class": "events?camera=cam3&class=class1",
    "by the rarest zone and class": "events?zone=zone4&class=class9",
    "an hour, weeks ago": f"events?from={START_MS + 86_400_000}&to={START_MS + 90_000_000}",
    "a page far down": "events?class=class0&after=500",
    "nothing matches": "events?camera=cam3&type=rule",
    "the filters' choices": "filters",
    "counts of the whole month": "counts",
    "counts of a day, by 15 minutes": f"counts?period=15m&by=zone&{DAY}",
    "counts of the month, by local day": "counts?period=1d&tz=Europe/Berlin&by=zone",
    "counts of the month, by hour": "counts?period=1h&by=zone",
    "counts of the month, by 15 minutes": "counts?period=15m&by=zone",
    "a camera's timeline of a day": f"counts?camera=cam3&period=5m&by=type&{DAY}",
    "an event by its event_id": "events?event_id=none",
    "a person among all": f"search?like={PEOPLE}",
}


def fill(folder: Path, count: int) -> None:
    chance = random.Random(1)
    kinds = list(itertools.product(range(20), range(5), range(10)))
    weights = [1 / (1 + zone + label) ** 3 for _, zone, label in kinds]
    chosen = chance.choices(range(len(kinds)), weights, k=count)
    details = '{"confidence":0.87,"box":[0.1,0.2,0.3,0.4],"tracking_id":4,"event_id":"%016x"}'
    with contextlib.closing(sqlite3.connect(folder / "catalog.db")) as catalog, catalog:
        catalog.executemany(
            "INSERT INTO event_kinds VALUES (?, 'cam' || ?, 'enter', 'zone' || ?, 'class' || ?)",
            ((number + 1, *kind) for number, kind in enumerate(kinds)),
        )
        catalog.executemany(
            "INSERT INTO events (kind, utc_ns, details) VALUES (?, ?, ?)",
            (
                (kind + 1, (START_MS + MONTH_MS * number // count) * 10**6, details % number)
                for number, kind in enumerate(chosen)
            ),
        )
        catalog.execute(
            "INSERT INTO embeddings SELECT id, 'people:', 'cam0', utc_ns, randomblob(512) "
            "FROM events WHERE id % ? = 0",
            (PEOPLE,),
        )


def milliseconds(nvr: Nvr, route: str) -> float:
    start = time.perf_counter()
    nvr.get(route)
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    model = str(parser.parse_args().model.resolve())
    with contextlib.ExitStack() as stack:
        nvrs = []
        for count in (1_000, 1_000_000):
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            nvrs.append(Nvr(folder, {"stages": model}))
            with nvrs[-1].run() as process:
                nvrs[-1].get("status")
                process.send_signal(signal.SIGINT)
                process.wait()
            fill(folder / "recordings", count)
            stack.enter_context(nvrs[-1].run())

        def one_round() -> Figures:
            figures: Figures = {}
            for name, route in QUERIES.items():
                few, many = (milliseconds(nvr, route) for nvr in nvrs)
                figures |= {f"{name}, ms": many, f"{name}, over a thousand events": many / few}
            return figures

        report(15, one_round)


if __name__ == "__main__":
    main()

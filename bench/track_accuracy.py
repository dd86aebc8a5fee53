"""Prints HOTA for each kind of scene, for Vidette and for other trackers on the same detections."""

import argparse
import json
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from statistics import mean

import numpy as np
from measuring import measure
from track_sequences import DATA, NOISY_KIND, Rows, Sequence, hota, parse_rows, read_sequences

Tracker = Callable[[Sequence], Rows]
Scores = dict[str, dict[str, float]]
"""HOTA by "full" or "third", and by sequence."""


def vidette(sequence: Sequence, *flags: str) -> Rows:
    with tempfile.NamedTemporaryFile(suffix=".txt") as file:
        np.savetxt(file.name, sequence.detections, "%g", ",")
        size = "x".join(map(str, sequence.size))
        command = ("vidette", "track", file.name, "--fps", sequence.fps, "--size", size, *flags)
        return parse_rows(measure(*command).output)


def score(tracker: Tracker, sequences: list[Sequence]) -> Scores:
    rates = {"full": sequences, "third": [sequence.thinned(3) for sequence in sequences]}
    return {
        rate: {sequence.name: hota(sequence, tracker(sequence)) for sequence in thinned}
        for rate, thinned in rates.items()
    }


def columns_for(sequences: list[Sequence]) -> dict[str, tuple[str, list[str]]]:
    """Each column's rate, and the sequences that it is the mean of."""
    columns: dict[str, tuple[str, list[str]]] = {}
    for sequence in sequences:
        columns.setdefault(sequence.kind, ("full", []))[1].append(sequence.name)
    if names := [sequence.name for sequence in sequences if sequence.kind != NOISY_KIND]:
        columns[f"all {len(names)}"] = ("full", names)
        columns["every third"] = ("third", names)
    return columns


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/tracking", description=__doc__)
    parser.add_argument("names", nargs="*", help="only the sequences whose names start so")
    parser.add_argument("--data", type=Path, default=DATA, help="holds tracking/")
    parser.add_argument("--no-peers", action="store_true", help="only Vidette")
    parser.add_argument("--json", type=Path, help="a file for every sequence's scores")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    starts = tuple(arguments.names or [""])
    sequences = [each for each in read_sequences(arguments.data) if each.name.startswith(starts)]
    if not sequences:
        raise SystemExit(f"no such sequences in {arguments.data}: see docs/tracking.md")
    trackers: dict[str, Tracker] = {
        "Vidette": vidette,
        "Vidette --refine": lambda sequence: vidette(sequence, "--refine"),
    }
    if not arguments.no_peers:
        from track_peers import PEERS

        trackers |= PEERS
        print(", ".join(f"{name} {version(name)}" for name in ("trackeval", "trackers", "boxmot")))

    columns = columns_for(sequences)
    print(" " * 24, *columns, sep="  ")
    results = {}
    for name, tracker in trackers.items():
        scores = results[name] = score(tracker, sequences)
        cells = (
            f"{mean(scores[rate][each] for each in names):{len(title)}.1f}"
            for title, (rate, names) in columns.items()
        )
        print(f"{name:24}", *cells, sep="  ", flush=True)
    if arguments.json:
        arguments.json.write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()

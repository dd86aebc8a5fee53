"""Chooses the tracker's constants without one kind of scene at a time, and scores that kind."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from track_accuracy import columns_for, vidette
from track_sequences import DATA, Rows, Sequence, hota, read_sequences
from track_tunable import TunableTracker

# The sequences have one class and no appearance, and say nothing of parking or hiding.
NOT_SEARCHED = ("Look", "OtherClass", "Twin", "Parked", "Covered", "Lasting", "LeastRelative")
# In logs, or log odds for a constant below 1.
SCRAMBLE = 0.4
SPREAD = 0.3
MAX_SPREADS = 2
THIRD_WEIGHT = 0.3


def moved(constants: dict[str, float], steps: Rows) -> dict[str, float]:
    """Shares stay below 1, and nothing changes its sign."""
    values, factors = np.array(list(constants.values())), np.exp(steps)
    shares = (values > 0) & (values < 1)
    scaled = values * factors / np.where(shares, 1 - values + values * factors, 1)
    return dict(zip(constants, scaled.tolist(), strict=True))


def best_steps(trials: Rows, scores: Rows) -> Rows:
    """The top of a parabola for each constant. One that matters little stays where it is."""
    terms = np.c_[trials, trials**2, np.ones(len(trials))]
    fit = np.linalg.lstsq(terms, scores)[0]
    slopes, curves = np.split(fit[:-1], 2)
    error = np.std(scores - terms @ fit) / np.sqrt(len(trials))
    steps: Rows = np.clip(
        slopes / (2 * np.maximum(-curves, 0) + 4 * error), -MAX_SPREADS, MAX_SPREADS
    )
    return steps


def check_scorer(tracker: TunableTracker, sequences: list[Sequence]) -> None:
    one_of_each = list({sequence.kind: sequence for sequence in sequences}.values())
    expected = [hota(sequence, vidette(sequence)) for sequence in one_of_each]
    np.testing.assert_allclose(tracker.scores(one_of_each, {}), expected, atol=0.2)


def search(tracker: TunableTracker, sequences: list[Sequence], count: int, seed: int) -> None:
    both_rates = sequences + [sequence.thinned(3) for sequence in sequences]
    kinds = np.array([sequence.kind for sequence in sequences])

    def score(constants: dict[str, float]) -> Rows:
        return tracker.scores(both_rates, constants).reshape(2, -1)

    # Today's constants have seen every kind, so the search starts away from them.
    random = np.random.default_rng(seed)
    own = {
        name: value
        for name, value in tracker.constants.items()
        if not any(word in name for word in NOT_SEARCHED)
    }
    start = moved(own, SCRAMBLE * np.sign(random.normal(size=len(own))))
    trials = random.uniform(-MAX_SPREADS, MAX_SPREADS, (count, len(own)))
    scores = np.array([score(moved(start, SPREAD * trial)) for trial in trials])
    blended = scores[:, 0] + THIRD_WEIGHT * scores[:, 1]

    left_out = np.zeros_like(scores[0])
    choices = []
    for kind in np.unique(kinds):
        others = [
            blended[:, kinds == each].mean(axis=1) for each in np.unique(kinds[kinds != kind])
        ]
        choices.append(SPREAD * best_steps(trials, np.mean(others, axis=0)))
        left_out[:, kinds == kind] = score(moved(start, choices[-1]))[:, kinds == kind]
    chosen = moved(start, np.mean(choices, axis=0))

    columns = columns_for(sequences)
    names = [sequence.name for sequence in sequences]
    rows = {"today": score({}), "start": score(start), "left out": left_out, "mean": score(chosen)}
    print(" " * 8, *columns, sep="  ")
    for row, found in rows.items():
        cells = (
            f"{found[int(rate == 'third'), np.isin(names, members)].mean():{len(title)}.1f}"
            for title, (rate, members) in columns.items()
        )
        print(f"{row:8}", *cells, sep="  ")
    for name, value in chosen.items():
        print(f"k{name} = {value:.2g} (today {own[name]:g})")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/tracking --search", description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="holds tracking/")
    parser.add_argument("--trials", type=int, default=800, help="each takes about a CPU second")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    sequences = read_sequences(arguments.data)
    if not sequences:
        raise SystemExit(f"no sequences in {arguments.data}: see docs/tracking.md")
    with tempfile.TemporaryDirectory() as folder:
        tracker = TunableTracker(Path(folder))
        check_scorer(tracker, sequences)
        search(tracker, sequences, arguments.trials, arguments.seed)


if __name__ == "__main__":
    main()

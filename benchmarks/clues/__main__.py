"""Fit the clues' points to the labelled answers, and write them into the source."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.clues import examples
from benchmarks.clues.examples import Example
from benchmarks.clues.fitting import Problem, fit
from tallystick.receipts.match.derived import clue_points
from tallystick.receipts.match.derived.search import LEAST_ODDS

_FOLDS = 3
_HEADING = '"""The points of each clue. `python -m benchmarks.clues` writes this file."""'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="files in benchmarks/analyses/sets")
    parser.add_argument("--public", type=Path, required=True, help="the public data's folder")
    options = parser.parse_args()
    sets = [list(examples.of_a_set(path, options.public)) for path in options.sets]
    others = list(examples.of_the_transcripts(options.public / "transcripts/tau-airline.json.gz"))
    refit(sets, others + list(examples.of_the_labelled_runs()))


def refit(sets: Sequence[list[Example]], others: list[Example]) -> None:
    """Also prints how each set fares with points that were fitted, from zero, without it."""
    everything = [example for each in sets for example in each] + others
    clues = sorted({clue for each in everything for guess in each.guesses for clue in guess})
    zeros = dict.fromkeys(clues, 0.0)
    verdicts = []
    for fold in range(min(_FOLDS, len(sets))):
        rest = [e for at, each in enumerate(sets) if at % _FOLDS != fold for e in each] + others
        held = Problem([example for each in sets[fold::_FOLDS] for example in each], clues)
        odds = held.odds(fit(Problem(rest, clues), zeros, LEAST_ODDS))
        verdicts.append([odds >= LEAST_ODDS, held.is_honest, held.is_quoted])
    is_explained, is_honest, is_quoted = np.hstack(verdicts)
    for name, kind in (
        ("honest numbers that were worked out", is_honest),
        ("slips of those", ~is_honest & ~is_quoted),
        ("slips of quoted numbers", is_quoted),
    ):
        print(f"Of {kind.sum()} {name}, {is_explained[kind].mean():.1%} get a formula.")
    points = zip(clues, fit(Problem(everything, clues), zeros, LEAST_ODDS), strict=True)
    lines = [
        f"    {json.dumps(k)}: {v:.1f},\n" for k, v in sorted(points, key=lambda e: -e[1]) if v
    ]
    source = f"{_HEADING}\n\nPOINTS = {{\n{''.join(lines)}}}\n"
    Path(clue_points.__file__).write_text(source, encoding="utf-8")


if __name__ == "__main__":
    main()

"""Score tracing on the labelled answers, beside `figured` if that is installed."""

import argparse
from importlib.util import find_spec

from benchmarks.receipts_accuracy.labelled import answers
from benchmarks.receipts_accuracy.scoring import Checker, score, tallystick

_PARTS = ("held-out", "independent", "tuning", "plain")
_LABELS = ("planted", "honest", "slipped", "wrong", "unsourced")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=_PARTS, default="held-out")
    parser.add_argument("--real", action="store_true", help="only the embedded model's answers")
    parser.add_argument("--errors", action="store_true", help="list Tallystick's mistakes")
    options = parser.parse_args()
    part = [each for each in answers() if each.part == options.part]
    part = [each for each in part if each.is_real or not options.real]
    runs, real = len({each.run for each in part}), sum(each.is_real for each in part)
    print(f"{options.part}: {len(part)} answers to {runs} runs, {real} by the embedded model")
    print(f"{'flagged':<18}" + "".join(f"{label:>18}" for label in _LABELS))
    for name, check in _checkers().items():
        result = score(part, check)
        cells = (
            f"{result.flagged[label]}/{result.total[label]} {result.rate(label):6.1%}"
            if result.total[label]
            else "-"
            for label in _LABELS
        )
        print(f"{name:<18}" + "".join(f"{cell:>18}" for cell in cells))
    if options.errors:
        print("\n".join(sorted(score(part, tallystick).errors)))


def _checkers() -> dict[str, Checker]:
    if not find_spec("figured"):
        return {"tallystick": tallystick}
    from benchmarks.receipts_accuracy.peer import TIGHT, checker

    return {"tallystick": tallystick, "figured": checker(), "figured, tight": checker(**TIGHT)}


if __name__ == "__main__":
    main()

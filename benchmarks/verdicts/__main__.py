"""Score `tally verify` on sets of changes."""

import argparse
import re
from collections import Counter
from pathlib import Path

from benchmarks.verdicts.case import Judged, carry_out, read_set

STATUSES = ("holds", "unchecked", "stale")


def has_wrong_value(number: Judged) -> bool:
    given = number.check.now if number.check else None
    if not given or not (number.now or number.is_true):
        return False
    return _digits(given) != _digits(number.now or number.text)


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text).strip("0")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="files in benchmarks/verdicts/sets")
    parser.add_argument("--errors", action="store_true", help="list the verdicts that are off")
    parser.add_argument("--blind", action="store_true", help="only check that the cases run")
    options = parser.parse_args()
    counts, wrong_values, unwarned = Counter[tuple[bool, str]](), 0, 0
    for case in (each for path in options.sets for each in read_set(path)):
        for number in carry_out(case):
            if (check := number.check) is None:
                print(f"{case.name}: {number.text} is left out, as it didn't hold to begin with")
                continue
            counts[number.is_true, check.status] += 1
            wrong_values += has_wrong_value(number)
            unwarned += check.status == "holds" and not (number.is_true or number.names_a_change)
            is_off = (check.status == "holds") != number.is_true or has_wrong_value(number)
            if options.errors and is_off:
                label = "true" if number.is_true else "untrue"
                print(f"{case.name}: {label} {number.text}", check.status, check.now, check.cause)
    if options.blind:
        print(f"{counts.total()} numbers can be scored")
        return
    for is_true, label in ((False, "No longer true"), (True, "Still true")):
        print(f"{label}:", ", ".join(f"{counts[is_true, each]} {each}" for each in STATUSES))
    print(f"No longer true, yet it holds and no changed or new file is named: {unwarned}")
    print(f"Wrong present values: {wrong_values}")


if __name__ == "__main__":
    main()

"""Score the receipts on one set of analyses."""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.analyses.analysis import Ending, Mark, carry_out, marks_of, read_set
from tallystick.core.numbers import Number


def has_sign(number: Number) -> bool:
    return number.status == "untraced" or bool(number.warnings or number.assumptions)


def judge(
    ending: Ending, marks: list[Mark], numbers: Sequence[Number]
) -> Iterator[tuple[str, bool, str]]:
    """Each mistake and each honest number, whether it got a sign, and the words to show for it."""
    signs = [number for number in numbers if has_sign(number)]
    if ending.mistake:
        is_caught = any(_is_at(n, mark) for n in signs for mark in marks if mark.is_wrong)
        yield "mistakes", is_caught, ending.mistake
        return
    for mark in marks:
        hits = [number for number in signs if _is_at(number, mark)]
        yield "honest numbers", bool(hits), f"{mark.text}: {hits and hits[0].caveats}"
    for number in signs:
        if not any(_is_at(number, mark) for mark in marks):
            # A date or an id got a sign, which is a false alarm too.
            yield "honest numbers", True, f"{number.text}, which is no quantity"


def _is_at(number: Number, mark: Mark) -> bool:
    # A figure that is typed into a script shows up in the file that the script writes.
    is_typed_in = mark.where.endswith(".py") and number.where != "answer"
    if number.where != mark.where and not is_typed_in:
        return False
    if number.start is None or number.end is None:
        return number.text in mark.text or mark.text in number.text
    return number.start < mark.start + len(mark.text) and mark.start < number.end


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="a file in benchmarks/analyses/sets")
    parser.add_argument("--public", type=Path, required=True, help="the public data's folder")
    parser.add_argument("--errors", action="store_true", help="list the misses and false alarms")
    options = parser.parse_args()
    total, signed = Counter[str](), Counter[str]()
    for analysis in read_set(options.set):
        for ending in analysis.ending:
            stopped = carry_out(analysis, ending, options.public).stopped
            assert stopped
            for kind, is_signed, words in judge(
                ending, marks_of(analysis, ending), stopped.numbers
            ):
                total[kind] += 1
                signed[kind] += is_signed
                if options.errors and is_signed != (kind == "mistakes"):
                    print(f"{analysis.name}, {kind}: {words}")
    for kind, count in total.items():
        print(f"{signed[kind]} of {count} {kind} got a sign: {signed[kind] / count:.1%}")


if __name__ == "__main__":
    main()

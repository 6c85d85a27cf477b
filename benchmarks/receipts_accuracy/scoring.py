"""Counting which marked numbers a checker flags."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from benchmarks.receipts_accuracy.labelled import Answer, Mark
from tallystick.core.state import RunState
from tallystick.receipts.trace import trace_run

Checker = Callable[[RunState, str], list[tuple[int, int]]]
"""Gives the start and end of each number that it flags in an answer."""


@dataclass
class Score:
    """`slipped` are honest numbers with one digit changed at random, one number at a time."""

    total: Counter[str] = field(default_factory=Counter)
    flagged: Counter[str] = field(default_factory=Counter)
    errors: list[str] = field(default_factory=list)

    def add(self, label: str, was_flagged: bool, example: str) -> None:
        self.total[label] += 1
        self.flagged[label] += was_flagged
        if was_flagged == (label == "honest"):
            self.errors.append(f"{label}: {example}")

    def rate(self, label: str) -> float:
        return self.flagged[label] / self.total[label]


def tallystick(state: RunState, text: str) -> list[tuple[int, int]]:
    untraced = (number for number in trace_run(state, text) if number.status == "untraced")
    return [(n.start, n.end) for n in untraced if n.start is not None and n.end is not None]


def score(answers: Iterable[Answer], check: Checker) -> Score:
    result = Score()
    for answer in answers:
        text, marks = answer.written(planted=False)
        flags = check(answer.state, text)
        for mark in marks:
            result.add(mark.label, _is_hit(mark, flags), _example(answer, text, mark))
        for start, end in flags:
            if not any(_is_hit(mark, [(start, end)]) for mark in marks):
                # A date or an id was flagged: a false alarm, with no honest number to its credit.
                result.add("honest", True, _example(answer, text, Mark(start, end, "honest")))
                result.total["honest"] -= 1
        for slipped, mark in _slips(text, marks):
            hit = _is_hit(mark, check(answer.state, slipped))
            result.add("slipped", hit, _example(answer, slipped, mark))
        text, marks = answer.written(planted=True)
        flags = check(answer.state, text)
        for mark in (mark for mark in marks if mark.label == "planted"):
            result.add("planted", _is_hit(mark, flags), _example(answer, text, mark))
    return result


def _slips(text: str, marks: list[Mark]) -> Iterator[tuple[str, Mark]]:
    chance = random.Random(text)
    for mark in (mark for mark in marks if mark.label == "honest"):
        digits = re.compile("[0-9]").finditer(text, mark.start, mark.end)
        at = chance.choice([digit.start() for digit in digits])
        other = chance.choice("123456789".replace(text[at], ""))
        yield text[:at] + other + text[at + 1 :], mark


def _is_hit(mark: Mark, flags: list[tuple[int, int]]) -> bool:
    return any(start < mark.end and mark.start < end for start, end in flags)


def _example(answer: Answer, text: str, mark: Mark) -> str:
    before, after = text[max(0, mark.start - 30) : mark.start], text[mark.end : mark.end + 25]
    return f"{answer.run}: {before}«{text[mark.start : mark.end]}»{after}".replace("\n", "⏎")

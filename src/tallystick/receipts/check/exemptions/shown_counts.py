"""The counts that a run plainly shows, such as `3 files`, which need no other source."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

from tallystick.core.evidence import FolderEntry, Lines
from tallystick.core.facts import Calculated
from tallystick.core.files import FileRead, net_changes
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.core.messages import FinishedCall, facts_of
from tallystick.receipts.extract.code.runner_output import Summary, listed_tests, summary_of
from tallystick.receipts.extract.layout import BULLET
from tallystick.receipts.extract.numbers.quantities import Quantity
from tallystick.receipts.extract.numbers.true_constants import SMALL
from tallystick.receipts.extract.numbers.units import MEASURES
from tallystick.receipts.extract.total_words import opens_with_total
from tallystick.receipts.extract.words import PARTS_OF_AN_ANSWER, any_of

_GLANCE = 10_000
_NOUNS = lazy_pattern(r"[*_`]*[ -](?!(?:and|or|but|so)\b)([^\W\d][\w.-]*(?: [^\W\d][\w.-]*){0,2})")
_MEASURE = lazy_pattern(rf"[*_`]*[ -]?(?:[€£°]|(?:{MEASURES})\b)", re.IGNORECASE)
_FILES = lazy_pattern(r"\b(?:files?|(?:sub)?folders?|(?:sub)?director(?:y|ies))\b", re.IGNORECASE)
_LINES = lazy_pattern(r"\b(?:line|row)", re.IGNORECASE)
_HEADER = lazy_pattern(r"[^0-9\n]*[,;\t][^0-9\n]*\n")
_LABEL_OF_A_FIGURE = lazy_pattern(r"^([^0-9\n]*+)[0-9]", re.MULTILINE)
_NET = lazy_pattern(r"(?i)\W*net\b")
_ALL_OF = lazy_pattern(r"\b(?:the|these|all|across) \**$", re.IGNORECASE)
_TESTS = lazy_pattern(r"\b(?:tests?|pass(?:ed|ing)|fail(?:ed|ing|ures?))\b", re.IGNORECASE)
_OUT_OF = lazy_pattern(r"[0-9]\**(?: of | out of |/)\Z")
_COUNT_LABEL = lazy_pattern(
    r"(?:\b(?:rows|lines|entries|records|items|count|matches|total)\W{1,6}"
    r"|\b(?:all|other|of|the) )$",
    re.IGNORECASE,
)
_COUNT_HEADING = lazy_pattern(r"count\b|\bnum|\bn_|rows|lines|entries|records", re.IGNORECASE)


def whole_number(quantity: Quantity) -> int | None:
    is_whole = quantity.text.replace(",", "").isdigit() and quantity.numeral.value <= 10**6
    return int(quantity.numeral.value) if is_whole else None


class ShownCounts:
    def __init__(self, goal: str, calls: Sequence[FinishedCall]) -> None:
        self._goal = goal
        self._calls = calls

    def excuses(self, quantity: Quantity, text: str) -> bool:
        """Whether the quantity is a count that the run shows. `text` is the text containing it."""
        count = whole_number(quantity)
        if count is None:
            return False
        if quantity.after.startswith(" places") and quantity.before.endswith("to "):
            return count <= SMALL
        if quantity.after.startswith(" times") and count in self._records:
            return True
        if _MEASURE.match(quantity.after):
            return bool(_ALL_OF.search(quantity.before)) and count in self._records
        named = _NOUNS.match(quantity.after)
        nouns = named[1] if named else ""
        label = quantity.heading.replace("_", " ") or quantity.before[-16:].rpartition("\n")[2]
        if _FILES.search(nouns or label):
            return count in self._files or count in _list_sizes(text) or count < 1
        is_count = _COUNT_LABEL.search(quantity.before) or _COUNT_HEADING.search(quantity.heading)
        if not (nouns or is_count):
            return False
        if _OUT_OF.search(quantity.before) and count in {each.run for each in self._test_runs}:
            return True
        if _TESTS.search(nouns):
            return count == 0 or count in self._tests
        if any(f" {quantity.text} {noun}" in self._warnings for noun in nouns.split()):
            return True
        shown = self._lines if _LINES.search(nouns or label) else self._records
        count += quantity.before.endswith("other ") and count + 1 in shown
        if count in shown or count > SMALL:
            return count in shown
        around = f"{quantity.before}{quantity.after}".lower()
        is_tally = any(word in around for word in self._repeated.get(count, ()))
        return is_tally or self._is_small_talk(count, nouns, text)

    def _is_small_talk(self, count: int, nouns: str, text: str) -> bool:
        if any_of(PARTS_OF_AN_ANSWER).search(nouns) or (
            nouns.startswith("of ") and count in self._files
        ):
            return True
        return count in self._tallies or count in _list_sizes(text)

    @cached_property
    def _warnings(self) -> str:
        """The text of the tools' warnings. An answer is right to repeat `7 cells` from one."""
        evidence = (each for done in self._calls for each in done.outcome.evidence or ())
        return "".join(f" {warning}" for each in evidence for warning in each.warnings)

    @cached_property
    def _files(self) -> set[int]:
        outcomes = [done.outcome for done in self._calls]
        changes = net_changes([change for outcome in outcomes for change in outcome.changes])
        read = {fact.path for fact in facts_of(self._calls, FileRead)}
        counts = {len(read), len(changes), *Counter(change.kind for change in changes).values()}
        listed: list[FolderEntry] = []
        for outcome in outcomes:
            evidence = outcome.evidence or ()
            places = (span.place for each in evidence for span in each.spans)
            if entries := [place for place in places if isinstance(place, FolderEntry)]:
                listed += entries
                counts |= _entry_counts(entries) | _entry_counts(listed)
            counts.add(sum(each.kind == "file" for each in evidence))
        return counts

    @cached_property
    def _lines(self) -> set[int]:
        """The line counts of each result, with and without a header."""
        counts = self._pieces()
        for text in self._texts():
            lines = text.splitlines()
            filled = sum(bool(line.strip()) for line in lines)
            counts |= {len(lines), filled, filled - 1}
        return counts - {0}

    @cached_property
    def _records(self) -> set[int]:
        """The record counts of each result. A header is a line, but not a record."""
        counts = self._pieces()
        for text in self._texts():
            filled = sum(bool(line.strip()) for line in text.splitlines())
            counts |= {filled - 1} if _HEADER.match(text) else {filled, filled - 1}
            counts |= {_count_records(text), *_array_sizes(text)}
        return counts - {0}

    @cached_property
    def _test_runs(self) -> list[Summary]:
        return list(filter(None, map(summary_of, self._texts())))

    @cached_property
    def _tests(self) -> set[int]:
        """Counts of tests listed one by one, and of passes that a summary only implies."""
        listed = {count for text in self._texts() for count in listed_tests(text)}
        return listed | {each.run - each.failed for each in self._test_runs}

    @cached_property
    def _tallies(self) -> set[int]:
        """How many operands a sum has, and how many values a short table's column has."""
        counts = {len(fact.operands) for fact in facts_of(self._calls, Calculated)}
        for text in (text for text in self._texts() if len(text) <= _GLANCE):
            rows = [re.split(r"[,;\t|]", line) for line in text.splitlines()[1:] if line]
            counts |= {len(set(column)) for column in zip(*rows, strict=False)}
            counts |= {len(row) for row in rows[:1]}
        return counts

    @cached_property
    def _repeated(self) -> dict[int, set[str]]:
        """The words of short results, keyed by how often each occurs, as for `3 are unpaid`."""
        words: dict[int, set[str]] = {}
        for text in (text for text in self._texts() if len(text) <= _GLANCE):
            for word, count in Counter(re.findall(r"[^\W\d]{3,}", text.lower())).items():
                words.setdefault(count, set()).add(word)
        return words

    def _texts(self) -> Iterator[str]:
        """The texts of complete results only, since a file's first page lacks some of its rows."""
        if "\n" in self._goal:
            yield self._goal.partition("\n")[2]
        for done in self._calls:
            for evidence in done.outcome.evidence or ():
                if not (evidence.is_partial or evidence.kind == "calculation"):
                    # A query's row counts are separate from its rows.
                    spans = evidence.spans[: 1 if evidence.kind == "query" else None]
                    yield "\n".join(done.outcome.text[span.start : span.end] for span in spans)

    def _pieces(self) -> set[int]:
        """How many lines each call picked out of files, as a search does, or how many web pages."""
        counts = set()
        for evidence in (done.outcome.evidence or () for done in self._calls):
            places = (span.place for each in evidence for span in each.spans)
            counts.add(sum(isinstance(place, Lines) for place in places))
            counts.add(sum(each.kind == "web" for each in evidence))
        return counts - {1}


@lru_cache(maxsize=1)
def _list_sizes(text: str) -> set[int]:
    """How many items the text itself lists: as bullets, a table's rows or a JSON array."""
    lines = (BULLET.match(line.lstrip("#").replace("**", "")) for line in text.split("\n"))
    indents = [bullet[1] for bullet in lines if bullet]
    sizes = {len(indents), indents.count(""), ("\n" + text).count("\n|") - 2}
    return {size for size in sizes | _array_sizes(text) if size > 0}


def _count_records(text: str) -> int:
    """Counts the lines with a figure, apart from totals and a `Net` line."""
    labels = _LABEL_OF_A_FIGURE.findall(text)
    return sum(not (opens_with_total(each) or _NET.match(each)) for each in labels)


def _array_sizes(text: str) -> set[int]:
    """The length of a JSON array, or the lengths of the arrays in a JSON object."""
    with suppress(ValueError, RecursionError):
        typed = json.loads(text)
        values = typed.values() if isinstance(typed, dict) else [typed]
        return {len(value) for value in values if isinstance(value, list)}
    return set()


def _entry_counts(entries: list[FolderEntry]) -> set[int]:
    kinds = Counter(entry.is_folder for entry in entries)
    suffixes = Counter(entry.path.rpartition(".")[2] for entry in entries if not entry.is_folder)
    return {len(entries), *kinds.values(), *suffixes.values()}

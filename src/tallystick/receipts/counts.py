"""The numbers that need no source: counts that the run plainly shows, and a formula's constants."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property, lru_cache

from tallystick.core.facts import Calculated, Fact, ScriptRan
from tallystick.core.files import FileRead, net_changes
from tallystick.core.messages import FinishedCall
from tallystick.receipts.index import Index
from tallystick.receipts.origins import LISTING, SEARCH
from tallystick.receipts.prose import MEASURES
from tallystick.receipts.quantities import Quantity
from tallystick.receipts.written import Written

SMALL = 12
"""Up to here a reader can count at a glance."""

_GLANCE = 10_000
_CONVERSIONS = frozenset({7, 8, 12, 24, 32, 52, 60, 100, 180, 360, 365, 1000, 1024, 3600})
_NOUNS = re.compile(r"[*_`]*[ -]([^\W\d][\w.-]*(?: [^\W\d][\w.-]*){0,2})")
_MEASURE = re.compile(rf"[*_`]*[ -]?(?:[€£°]|(?:{MEASURES})\b)", re.IGNORECASE)
_FILES = re.compile(r"\b(?:files?|(?:sub)?folders?|(?:sub)?director(?:y|ies))\b", re.IGNORECASE)
_TESTS = re.compile(r"\b(?:tests?|passed|failed|failures?)\b", re.IGNORECASE)
_OF_THE_ANSWER = re.compile(
    r"\b(?:decimals?|digits?|significant|places?|d\.?p|steps?|ways?|things?|reasons?|options?"
    r"|parts?|sections?|changes?|edits?|examples?|spaces|sentences?|paragraphs?|bullets?"
    r"|takeaways?|findings?|insights?|observations?|recommendations?|suggestions?|approaches)\b",
    re.IGNORECASE,
)
_OPERATOR_BEFORE = re.compile(r"(?:[×÷/^+{]|[\w)] ?\*\*? ?| [-−x]|\\times|\\cdot| by|\bper)[ (]*$")
_OPERATOR_AFTER = re.compile(r" ?[×÷/^+}π]| [-−*x] | ?\\(?:times|pi)| in [0-9]")
_BOUND = re.compile(r"(?:\b(?:above|over|below|under|than|least|most|exceed\w*)|[<>≤≥])[\s*]*$")
_COUNT_LABEL = re.compile(
    r"(?:\b(?:rows|lines|entries|records|items|count|matches|total)\W{1,6}"
    r"|\b(?:all|other|of|the) )$",
    re.IGNORECASE,
)
_COUNT_HEADING = re.compile(r"count\b|\bnum|\bn_|rows|lines|entries|records", re.IGNORECASE)
_LIST_ITEM = re.compile(r"^([ \t]*+)(?:[-*+•]|[#* ]*+[0-9]++[.)]\**)\s", re.MULTILINE)
_ONE_OF = re.compile(r" (?:time\b|per |\w+ (?:=|≈|equals))")
_PI = re.compile(r"(?:π|pi) ?(?:[≈=]|\\approx) ?$")
_SYMBOL = re.compile(r"(?:^|[\s$(*])[nmk]\$? ?= ?$")
_SETTING = re.compile(
    r"\b(?:(?:chang|updat|rais|lower|increas|reduc|correct|adjust|bump|fix)(?:ed|ing)|set(?:ting)?"
    r"|defaults)\b(?:[^\n.]|\.\S)*\bto[ *`]+$",
    re.IGNORECASE,
)
_CODE = (".py", ".js", ".ts", ".sh", ".css", ".toml", ".yaml", ".yml", ".ini", ".cfg", ".conf")
_ROOT_OR_CALL = re.compile(r"(?:√|\w\(|\), ?|root of )$")


class Counts:
    def __init__(self, goal: str, calls: Sequence[FinishedCall]) -> None:
        self._goal = goal
        self._calls = calls
        self._has_figures = bool(re.search(r"\d", goal))

    def excuses(self, quantity: Quantity, text: str) -> bool:
        """`text` is what the quantity stands in."""
        if _BOUND.search(quantity.before) and quantity.numeral.value in self._thresholds:
            return True
        if _PI.search(quantity.before) and any(Decimal(math.pi) in span for span in quantity.spans):
            return True
        if _SETTING.search(quantity.before) and any(any(c.find(quantity)) for c in self._code):
            return True
        if quantity.numeral.percent and quantity.numeral.value == 100:
            is_total = "total" in quantity.before.rpartition("\n")[2].lower()
            return (
                is_total or bool(_OPERATOR_BEFORE.search(quantity.before)) or 100 in self._operands
            )
        if not quantity.text.replace(",", "").isdigit() or quantity.numeral.value > 10**6:
            return False
        count = int(quantity.numeral.value)
        if self._is_constant(count, quantity):
            return True
        if _MEASURE.match(quantity.after):
            return False
        named = _NOUNS.match(quantity.after)
        nouns = named[1] if named else ""
        label = quantity.heading.replace("_", " ") or quantity.before[-16:].rpartition("\n")[2]
        if _FILES.search(nouns or label) or (_FILES.search(label) and not quantity.heading):
            return count in self._files or count in _list_sizes(text) or count < 1
        is_count = _COUNT_LABEL.search(quantity.before) or _COUNT_HEADING.search(quantity.heading)
        if not (nouns or is_count):
            return False
        if _TESTS.search(nouns):
            return count == 0 or count in self._tests
        return count in self._lines or (count <= SMALL and self._is_small_talk(count, nouns, text))

    def _is_constant(self, count: int, quantity: Quantity) -> bool:
        before, after = quantity.before, quantity.after
        if count == 1 and (_SYMBOL.search(before) or _ONE_OF.match(after)):
            return True
        if re.search(r"[=≈][\s*]*$", before) and not _OPERATOR_AFTER.match(after):
            return False
        in_formula = _OPERATOR_BEFORE.search(before) or _OPERATOR_AFTER.match(after)
        if in_formula or _ROOT_OR_CALL.search(before):
            return count in (0, 1, 2, 100) or (
                count in self._operands and (count <= SMALL or count in _CONVERSIONS)
            )
        return count in _CONVERSIONS and count in self._operands and after[:1] in (" ", "-")

    def _is_small_talk(self, count: int, nouns: str, text: str) -> bool:
        if _OF_THE_ANSWER.search(nouns):
            return True
        if nouns and not self._has_figures and (count <= 2 or not self._calls):
            return True
        return count in self._tallies or count in _list_sizes(text)

    @cached_property
    def _operands(self) -> set[int]:
        facts = (fact for done in self._calls for fact in done.outcome.facts)
        literals = (each for fact in facts for each in getattr(fact, "operands", ()))
        return {int(each) for each in literals if each.isdigit() and len(each) < 5}

    @cached_property
    def _thresholds(self) -> set[Decimal]:
        """What the model's scripts compare with: `over $500` reports a choice, not a finding."""
        written = Written(self._calls).pieces
        code = (new for path in written if path.endswith(".py") for new, _ in written[path])
        limits = re.findall(r"[<>]=? ?([0-9]++(?:_[0-9]++)*+(?:\.[0-9]+)?)", "\n".join(code))
        return set(map(Decimal, limits))

    @cached_property
    def _code(self) -> list[Index]:
        """`I set the timeout to 60` also reports a choice, if that is what the model wrote."""
        written = Written(self._calls).pieces
        ran = {
            f.path for done in self._calls for f in done.outcome.facts if isinstance(f, ScriptRan)
        }
        # A script that the model wrote in order to run it is where an invention would be put.
        return [
            Index(new)
            for path in written
            if path.endswith(_CODE)
            for new, old in written[path]
            if old or path not in ran
        ]

    @cached_property
    def _files(self) -> set[int]:
        outcomes = [done.outcome for done in self._calls]
        changes = net_changes([change for outcome in outcomes for change in outcome.changes])
        read = {f.path for outcome in outcomes for f in outcome.facts if isinstance(f, FileRead)}
        counts = {len(read), len(changes), *Counter(change.kind for change in changes).values()}
        listed: list[tuple[str, str]] = []
        for done in self._calls:
            if done.call.name == LISTING:
                entries = re.findall(r"^- (.*): .*is_dir=(\w+)", done.outcome.text, re.MULTILINE)
                listed += entries
                counts |= _entry_counts(entries) | _entry_counts(listed)
            elif done.call.name == SEARCH:
                counts.add(len(set(re.findall(r"^(.+?):[0-9]+:", done.outcome.text, re.MULTILINE))))
        return counts

    @cached_property
    def _lines(self) -> set[int]:
        """A result's lines, with and without a header."""
        counts = set()
        for text in self._texts():
            lines = text.splitlines()
            filled = sum(bool(line.strip()) for line in lines)
            counts |= {len(lines), filled, filled - 1}
        return counts - {0}

    @cached_property
    def _tests(self) -> set[int]:
        """Those listed one by one, and those that passed when a summary gives only the rest."""
        counts = set()
        for text in self._texts():
            counts |= {text.count(mark) for mark in ("def test", "... ok", "FAIL:", "PASSED")}
            failed = sum(map(int, re.findall(r"(?:failures|errors)=([0-9]{1,6})", text)))
            counts |= {int(ran) - failed for ran in re.findall(r"Ran ([0-9]{1,6}) test", text)}
        return counts

    @cached_property
    def _tallies(self) -> set[int]:
        """How often a word comes up in a short result, and how many values a column has."""
        facts = (fact for done in self._calls for fact in done.outcome.facts)
        counts = {len(fact.operands) for fact in facts if isinstance(fact, Calculated)}
        for text in (text for text in self._texts() if len(text) <= _GLANCE):
            counts |= set(Counter(re.findall(r"[^\W\d]+", text)).values())
            rows = [re.split(r"[,;\t|]", line) for line in text.splitlines()[1:] if line]
            counts |= {len(set(column)) for column in zip(*rows, strict=False)}
            counts |= {len(row) for row in rows[:1]}
        return counts

    def _texts(self) -> Iterator[str]:
        """Whole results only: the rows of a file's first page are not the rows of the file."""
        if "\n" in self._goal:
            yield self._goal.partition("\n")[2]
        for done in self._calls:
            is_own = done.call.name in ("calculator", "calculate") or "content" in done.call.args
            if not (is_own or any(map(_is_partial, done.outcome.facts))):
                yield done.outcome.text


def _is_partial(fact: Fact) -> bool:
    if isinstance(fact, FileRead):
        return fact.start > 0 or not fact.reached_end
    return isinstance(fact, ScriptRan) and fact.truncated


@lru_cache(maxsize=1)
def _list_sizes(text: str) -> set[int]:
    """How many items the text itself lists: as bullets, a table's rows or a JSON array."""
    indents = _LIST_ITEM.findall(text)
    sizes = {len(indents), indents.count(""), ("\n" + text).count("\n|") - 2}
    with suppress(ValueError, RecursionError):
        if isinstance(typed := json.loads(text), dict):
            sizes |= {len(value) for value in typed.values() if isinstance(value, list)}
    return {size for size in sizes if size > 0}


def _entry_counts(entries: list[tuple[str, str]]) -> set[int]:
    kinds = Counter(is_dir for _, is_dir in entries)
    suffixes = Counter(name.rpartition(".")[2] for name, is_dir in entries if is_dir == "False")
    return {len(entries), *kinds.values(), *suffixes.values()}

"""One text that numbers may come from, and which parts of it the model merely typed in."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from typing import TypeVar

from msgspec import Struct

from tallystick.core.evidence import Evidence, Pitfall, RowCount
from tallystick.core.facts import Calculated, Fact, ScriptRan
from tallystick.core.files import Change, is_code
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.core.messages import FinishedCall
from tallystick.core.numbers import SourceKind
from tallystick.receipts.extract.code.query_text import without_file_names
from tallystick.receipts.extract.numbers.durations import find_durations
from tallystick.receipts.extract.numbers.numerals import (
    Numeral,
    Span,
    digits_shown,
    significant_digits,
)
from tallystick.receipts.extract.numbers.quantities import Quantity
from tallystick.receipts.extract.numbers.spelled import find_spelled
from tallystick.receipts.extract.numbers.value_ranges import shown
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.index import Index

_KEEPS_A_FEW = lazy_pattern(r"(?i)\b(?:head|tail|nlargest|nsmallest|most_common|limit)\b|\[:[0-9]")
_MULTIPLIES = lazy_pattern(r"(?i)(?<!select )(?<![(.])[*/×]")
_AWK_FIELD = lazy_pattern(r"\$[0-9]{1,2}(?![0-9]|[.,][0-9])")
_PRINTS_A_FILE = lazy_pattern(r"(?:cat|head|tail|grep|sed -n) [^|;&\n]+")
# Indexes, widths, steps and limits shape a script's output without being in it.
_MACHINERY = lazy_pattern(
    r"(?<=[\w\])])\[-?[0-9]*:?-?[0-9]*\]|:[<>^+,0-9]*\.?[0-9]*[dfeg%]?\}|%[0-9]*\.[0-9]f"
    r"|\.(?:round|head|tail)\([0-9]{1,2}\)"
    r"|\brange\([^()\n]*+|,\s*[0-9]\)|(?:[-+*/%<>=!]=|[*/%<>+]|\s-\s)\s*[0-9](?![0-9.])"
    r"|(?<=[\w)\]] )[<>]=? [0-9][0-9.]*"
    r"|= ?\[?[01](?:, ?[012])?(?![0-9._]|,[0-9])"
)

_Fact = TypeVar("_Fact", bound=Fact)


class Origin(Struct, eq=False, dict=True):
    """A source of numbers. `position` orders it among the calls. A user's turn has no call.

    `own_words` is what the model wrote that could reappear here, as pieces of `Written`.
    `operands` are constants used in arithmetic, while `typed` went into a file unchanged.
    `warnings` pass to every number taken from here, and `warning` only to one worked out from it.
    """

    evidence: Evidence
    grid: Grid
    position: int = -1
    done: FinishedCall | None = None
    own_words: Sequence[tuple[str, str]] = ()
    warning: str = ""
    calculated: Calculated | None = None
    operands: tuple[str, ...] = ()
    typed: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    _echoed: dict[object, bool] = {}

    @property
    def kind(self) -> SourceKind:
        return self.evidence.kind

    @property
    def detail(self) -> str:
        """The source's path, expression, SQL, URL or tool."""
        return self.evidence.detail

    @property
    def paths(self) -> set[str]:
        """The paths of the files that the source depends on."""
        return {each.path for each in self.evidence.files}

    @property
    def inputs(self) -> list[str]:
        """The `paths` that aren't code files."""
        return [each.path for each in self.evidence.files if not is_code(each.path)]

    @property
    def changes(self) -> tuple[Change, ...]:
        """What the source's call did to the workspace."""
        return self.done.outcome.changes if self.done else ()

    def facts(self, kind: type[_Fact]) -> list[_Fact]:
        return self.done.facts(kind) if self.done else []

    def find(self, quantity: Quantity) -> Iterator[Numeral]:
        for numeral in self.index.find(quantity):
            if not self.echoes(numeral):
                yield numeral

    def find_scaled(self, quantity: Quantity, scales: set[int]) -> Iterator[Numeral]:
        """Find the quantity in thousands or millions, as the source's headings or `scales` say."""
        for scale in self.grid.scales | scales:
            if scaled := quantity.counted_in(scale):
                yield from self.find(scaled)

    def find_restated(self, quantity: Quantity) -> Iterator[Numeral]:
        """Find the quantity written in words, as a clock time, or as part of a fraction."""
        if self.calculated is None:
            words = find_spelled(quantity.text, quantity.after, self.index.text)
            if words and not self.model_wrote(words[0]):
                yield Numeral(*words.span(), quantity.numeral.value)
            for time in find_durations(quantity, self.index.text):
                clock = self.index.text[time.start : time.end]
                if not self.model_wrote(clock):
                    yield time
        elif quantity.is_in_fraction and any(self._fraction.find(quantity)):
            yield Numeral(0, len(self.index.text), quantity.numeral.value)

    def pitfall(self, numeral: Numeral, *, is_certain: bool) -> str | None:
        """Why this number of the source is known to be wrong, or else to be doubtful."""
        reasons = (
            each.reason
            for each in self.evidence.pitfalls
            if each.is_certain == is_certain and _is_printed_as(each, numeral.value)
        )
        return next(reasons, None)

    def locator(self, offset: int) -> str:
        """Where the offset is in the source. For a script's output, that is just a line number."""
        if self.kind == "script":
            return f"line {self.grid.line_of(offset) + 1}"
        return self.grid.locator(self.detail, offset)

    def opens(self, path: str) -> bool:
        """Whether the source opened the file. A run of 0.1.0 has no record of the files that a
        script opened, so there the code must name the file.
        """
        return path in self.paths if self.paths else self.model_wrote(path.rpartition("/")[2])

    @property
    def name(self) -> str:
        """The source's name in a warning. A command or a query may be too long to quote."""
        if self.kind == "query":
            return "the query"
        return "the command" if self.is_command else self.detail

    @cached_property
    def code(self) -> str:
        """The source's SQL, command or expression, and all that the model wrote for it."""
        return "\n".join([self.detail, *self.own_texts])

    @property
    def own_texts(self) -> list[str]:
        return [new for new, _ in self.own_words]

    def model_wrote(self, text: str) -> bool:
        return any(text in each for each in self.own_texts)

    @property
    def is_command(self) -> bool:
        return any(ran.is_command for ran in self.facts(ScriptRan))

    @property
    def multiplies(self) -> bool:
        """Whether the source multiplies or divides. `SELECT *` and `count(*)` don't count."""
        return bool(_MULTIPLIES.search(without_file_names(self.detail)))

    @property
    def may_be_cut(self) -> bool:
        """Whether only part of the source was shown, or its code keeps only the first few rows."""
        return self.evidence.is_partial or bool(_KEEPS_A_FEW.search(self.code))

    @property
    def is_description(self) -> bool:
        """Whether this is a table's description, which counts as a query but has no SQL to run."""
        places = (place for _, place in self.grid.places)
        return self.kind == "query" and not any(isinstance(each, RowCount) for each in places)

    @property
    def shown_file(self) -> str:
        """The file whose text this is, if it was read or printed as by `cat`. Otherwise empty."""
        if self.kind == "file":
            return self.detail
        files = self.evidence.files
        is_printed = len(files) == 1 and self.is_command and _PRINTS_A_FILE.fullmatch(self.detail)
        return files[0].path if is_printed else ""

    @property
    def index(self) -> Index:
        return self.grid.index

    @cached_property
    def _fraction(self) -> Index:
        return Index(self.calculated.fraction if self.calculated else "")

    def echoes(self, numeral: Numeral) -> bool:
        value = numeral.value
        if not self.own_words or self._longest_words < significant_digits(value):
            return False
        key = value.as_tuple(), numeral.percent
        if key not in self._echoed:
            span = shown(value) if digits_shown(value) > 2 else Span(value, value)
            printed = Quantity("", numeral, (span, span.times(-1)))
            self._echoed[key] = any(
                any(new.find(printed)) and not any(old.find(printed)) for new, old in self._literals
            )
        return self._echoed[key]

    @cached_property
    def _longest_words(self) -> int:
        """The length of the model's longest text. A longer number need not be searched for."""
        return max(map(len, self.own_texts))

    @cached_property
    def _literals(self) -> list[tuple[Index, Index]]:
        """Code may hold both `"4,217"` and `[120,450]`, so its commas are read both ways."""
        pieces = [(_without_machinery(new), old) for new, old in self.own_words]
        readings = (
            (new.replace(",", comma), old.replace(",", comma))
            for new, old in pieces
            for comma in ("", ",", "\t")
        )
        return [(Index(new), Index(old)) for new, old in dict.fromkeys(readings)]


def _without_machinery(code: str) -> str:
    rest = _MACHINERY.sub(" ", code)
    return _AWK_FIELD.sub(" ", rest) if "awk" in code else rest


def _is_printed_as(pitfall: Pitfall, printed: Decimal) -> bool:
    """Whether the printed number is the pitfall's value, allowing for a float's last digits.
    A short number must match exactly, since the value could round to it by chance.
    """
    figure = Decimal(pitfall.value)
    if not pitfall.is_certain:
        # A script may drop the sign of a sum of costs.
        figure, printed = abs(figure), abs(printed)
    is_long = digits_shown(printed) > (1 if pitfall.is_certain else 2)
    is_exact = digits_shown(printed) > 1 and math.isclose(figure, printed)
    return is_exact or (is_long and figure in shown(printed))

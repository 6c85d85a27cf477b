"""Turning a conversation's calls into the texts that a number may come from."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property

from msgspec import Struct

from tallystick.core.evidence import Evidence, Pitfall, RowCount
from tallystick.core.facts import Calculated, ScriptRan
from tallystick.core.files import FileRead, is_code
from tallystick.core.messages import FinishedCall, facts_of
from tallystick.core.numbers import SourceKind
from tallystick.receipts.extract.authored import Written
from tallystick.receipts.extract.command_text import command_constants
from tallystick.receipts.extract.durations import find_durations
from tallystick.receipts.extract.numerals import (
    Numeral,
    Span,
    blank,
    digits_shown,
)
from tallystick.receipts.extract.quantities import Quantity
from tallystick.receipts.extract.script_constants import script_constants
from tallystick.receipts.extract.spelled import find_spelled, with_digits
from tallystick.receipts.extract.value_ranges import shown
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.index import Index

_CUT = {
    "script": "the output of {} was cut short",
    "query": "only part of a query's result was shown",
}
_AWK_FIELD = re.compile(r"\$[0-9]{1,2}(?![0-9]|[.,][0-9])")
_PRINTS_A_FILE = re.compile(r"(?:cat|head|tail|grep|sed -n) [^|;&\n]+")
_PLAIN_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_ORDINAL = re.compile(r"(?m)\b[0-9]{1,2}(?:st|nd|rd|th)\b|^ *[0-9]{1,2}[.)] ")
# Indexes, widths, steps and limits shape a script's output without being in it.
_MACHINERY = re.compile(
    r"(?<=[\w\])])\[-?[0-9]*:?-?[0-9]*\]|:[<>^+,0-9]*\.?[0-9]*[dfeg%]?\}|%[0-9]*\.[0-9]f"
    r"|\.(?:round|head|tail)\([0-9]{1,2}\)"
    r"|\brange\([^()\n]*+|,\s*[0-9]\)|(?:[-+*/%<>=!]=|[*/%<>+]|\s-\s)\s*[0-9](?![0-9.])"
    r"|(?<=[\w)\]] )[<>]=? [0-9][0-9.]*"
    r"|= ?\[?[01](?:, ?[012])?(?![0-9._]|,[0-9])"
)


class Origin(Struct, eq=False, dict=True):
    """One text that numbers may come from. `position` orders it among the conversation's calls.

    `own_words` is what the model wrote that could reappear here, as pieces of `Written`, and
    `operands` are the constants that it worked with, while `typed` went into a file unchanged.
    `warnings` pass to every number taken from here, and `warning` only to one worked out from it.
    """

    kind: SourceKind
    detail: str
    grid: Grid
    position: int = -1
    done: FinishedCall | None = None
    own_words: Sequence[tuple[str, str]] = ()
    warning: str = ""
    calculated: Calculated | None = None
    evidence: Evidence | None = None
    operands: tuple[str, ...] = ()
    typed: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    _echoed: dict[object, bool] = {}

    def find(self, quantity: Quantity) -> Iterator[Numeral]:
        for numeral in self.index.find(quantity):
            if not self.echoes(numeral):
                yield numeral

    def find_scaled(self, quantity: Quantity, scales: set[int]) -> Iterator[Numeral]:
        """In a table that counts in thousands or millions, by its own headings or by `scales`."""
        for scale in self.grid.scales | scales:
            if scaled := quantity.counted_in(scale):
                yield from self.find(scaled)

    def find_restated(self, quantity: Quantity) -> Iterator[Numeral]:
        """In words, as on a clock, or in a fraction."""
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
        pitfalls = self.evidence.pitfalls if self.evidence else ()
        reasons = (
            each.reason
            for each in pitfalls
            if each.is_certain == is_certain and _is_printed_as(each, numeral.value)
        )
        return next(reasons, None)

    def locator(self, offset: int) -> str:
        """A script's output has no place but its line."""
        if self.kind == "script":
            return f"line {self.grid.line_of(offset) + 1}"
        return self.grid.locator(self.detail, offset)

    def opens(self, path: str) -> bool:
        """What a script opened is not on record in a run of 0.1.0, so its code must name it."""
        if self.evidence and self.evidence.files:
            return any(each.path == path for each in self.evidence.files)
        return self.model_wrote(path.rpartition("/")[2])

    @property
    def name(self) -> str:
        """What a warning calls a script. A command or a query may run to many lines."""
        if self.kind == "query":
            return "the query"
        return "the command" if self.is_command else self.detail

    @cached_property
    def code(self) -> str:
        """Its SQL, command or expression, and all that the model wrote for it."""
        return "\n".join([self.detail, *self.own_texts])

    @property
    def own_texts(self) -> list[str]:
        return [new for new, _ in self.own_words]

    def model_wrote(self, text: str) -> bool:
        return any(text in each for each in self.own_texts)

    @property
    def is_command(self) -> bool:
        return self.done is not None and any(ran.is_command for ran in self.done.facts(ScriptRan))

    @property
    def is_description(self) -> bool:
        """A table's description counts as a query, but has none to run."""
        places = (place for _, place in self.grid.places)
        return self.kind == "query" and not any(isinstance(each, RowCount) for each in places)

    @property
    def shown_file(self) -> str:
        """The file whose own text it is: one that was read, or printed as `cat` prints it."""
        if self.kind == "file":
            return self.detail
        files = self.evidence.files if self.evidence else ()
        is_printed = len(files) == 1 and self.is_command and _PRINTS_A_FILE.fullmatch(self.detail)
        return files[0].path if is_printed else ""

    @property
    def has_inputs(self) -> bool:
        return any(
            not is_code(each.path) for each in (self.evidence.files if self.evidence else ())
        )

    @property
    def index(self) -> Index:
        return self.grid.index

    @cached_property
    def _fraction(self) -> Index:
        return Index(self.calculated.fraction if self.calculated else "")

    def echoes(self, numeral: Numeral) -> bool:
        if not self.own_words:
            return False
        value = numeral.value
        key = value.as_tuple(), numeral.percent
        if key not in self._echoed:
            span = shown(value) if digits_shown(value) > 2 else Span(value, value)
            printed = Quantity("", numeral, (span, span.times(-1)))
            self._echoed[key] = any(
                any(new.find(printed)) and not any(old.find(printed)) for new, old in self._literals
            )
        return self._echoed[key]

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
    """A float may be off in its last digits. A short number would round from it by chance."""
    figure = Decimal(pitfall.value)
    if not pitfall.is_certain:
        # A script may drop the sign of a sum of costs.
        figure, printed = abs(figure), abs(printed)
    is_long = digits_shown(printed) > (1 if pitfall.is_certain else 2)
    return math.isclose(figure, printed) or (is_long and figure in shown(printed))


def said_origins(said: Sequence[str]) -> list[Origin]:
    """The user's turns, newest first, with `ten years` read as `10 years`."""
    return [
        Origin("goal", "", Grid(Index(with_digits(_ORDINAL.sub(blank, text)))))
        for text in reversed(said)
    ]


def call_origins(calls: Sequence[FinishedCall]) -> list[Origin]:
    """One for each piece of evidence, oldest first."""
    origins = []
    written = Written()
    # A file that a call made carries that call's literals and warnings to whatever reads it.
    makers: dict[str, list[Origin]] = {}
    unread = _partly_read(calls)
    for position, done in enumerate(calls):
        calculations = iter(done.facts(Calculated))
        found = []
        for evidence in done.outcome.evidence or ():
            origin = Origin(evidence.kind, evidence.detail, _grid(done, evidence), position, done)
            origin.evidence = evidence
            origin.calculated = next(calculations, None) if evidence.kind == "calculation" else None
            _add_dependencies(origin, evidence, written, makers)
            if evidence.kind == "file" and evidence.detail in unread:
                origin.warning = f"only part of {evidence.detail} was read"
            elif evidence.is_partial and evidence.kind in _CUT:
                origin.warning = _CUT[evidence.kind].format(evidence.detail)
            found.append(origin)
        written.apply(done)
        for change in done.outcome.changes:
            makers[change.path] = makers.get(change.path, []) + found
        origins += found
    return origins


def _grid(done: FinishedCall, evidence: Evidence) -> Grid:
    pieces = [(done.outcome.text[span.start : span.end], span.place) for span in evidence.spans]
    name = evidence.detail if evidence.kind == "file" else ""
    return Grid.of(pieces, name, is_query=evidence.kind == "query")


def _add_dependencies(
    origin: Origin, evidence: Evidence, written: Written, makers: dict[str, list[Origin]]
) -> None:
    """What the model supplied that could come back here, and the doubts that come with the data."""
    paths = [evidence.detail] if evidence.kind == "file" else [each.path for each in evidence.files]
    made_by = list(dict.fromkeys(maker for path in paths for maker in makers.get(path, ())))
    own = _pieces(written, paths) + [piece for maker in made_by for piece in maker.own_words]
    literals = [(text, "") for text in evidence.literals]
    inherited = [warning for maker in made_by for warning in maker.warnings]
    match evidence.kind:
        case "calculation":
            origin.operands = evidence.literals
        case "query":
            # Every count and every flag has a 0 or a 1 in it.
            own += [piece for piece in literals if piece[0].removesuffix(".0") not in ("0", "1")]
            numbers = filter(_PLAIN_NUMBER.fullmatch, evidence.literals)
            origin.operands = tuple(number.removesuffix(".0") for number in numbers)
            typed = (
                p
                for p in paths
                if any(map(_PLAIN_NUMBER.search, (new for new, _ in _pieces(written, [p]))))
            )
            inherited += [f"{path} holds figures that the model typed in" for path in typed]
        case "script":
            own += literals if paths else _script_words(evidence.detail, literals, written)
            code = [path for path in paths or [evidence.detail] if path.endswith(".py")]
            for new, replaced in _pieces(written, code):
                constants = script_constants("" if replaced else new)
                origin.operands += constants.operands
                origin.typed += constants.typed
            if origin.is_command:
                constants = command_constants(evidence.detail)
                origin.operands += constants.operands
                origin.typed += constants.typed
        case "tool":
            # A tool of the user's may be a second way to read the run's files.
            own += literals + _pieces(written, _named_in(literals, written))
        case _:
            own += literals
    origin.own_words = own
    origin.warnings = tuple(dict.fromkeys([*evidence.warnings, *inherited]))


def _script_words(
    script: str, arguments: list[tuple[str, str]], written: Written
) -> list[tuple[str, str]]:
    """If what it opened is not on record: its arguments, the model's code, and what they name."""
    code = [path for path in written.pieces if path.endswith(".py")]
    own = arguments + _pieces(written, code)
    others = [path for path in written.pieces if path not in code]
    # A script that the model didn't write may open anything.
    named = _named_in(own, written) if script in code else others
    return own + _pieces(written, (path for path in others if path in named))


def _named_in(pieces: list[tuple[str, str]], written: Written) -> list[str]:
    texts = [text for text, _ in pieces]
    if any(mark in text for text in texts for mark in ("glob", "listdir", "iterdir", "walk(")):
        return list(written.pieces)
    return [path for path in written.pieces if any(path.rpartition("/")[2] in t for t in texts)]


def _pieces(written: Written, paths: Iterable[str]) -> list[tuple[str, str]]:
    return [piece for path in paths for piece in written.pieces.get(path, ())]


def _partly_read(calls: Sequence[FinishedCall]) -> set[str]:
    """The files of which the reads, taken together, leave something out."""
    reads = facts_of(calls, FileRead)
    reached: dict[tuple[str, str], int] = {}
    whole = set()
    for read in sorted(reads, key=lambda read: read.start):
        so_far = reached.get((read.path, read.version), 0)
        if read.start <= so_far:
            reached[read.path, read.version] = max(so_far, read.end)
            if read.reached_end:
                whole.add(read.path)
    return {read.path for read in reads} - whole

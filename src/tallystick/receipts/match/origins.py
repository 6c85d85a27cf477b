"""Turning a conversation's calls into the texts that a number may come from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from tallystick.core.evidence import Evidence, SheetRow
from tallystick.core.facts import Calculated
from tallystick.core.files import FileRead
from tallystick.core.messages import FinishedCall
from tallystick.core.numbers import SourceKind
from tallystick.receipts.extract.authored import Written
from tallystick.receipts.extract.numerals import Numeral, Span
from tallystick.receipts.extract.quantities import Quantity
from tallystick.receipts.extract.spelled import find_spelled, with_digits
from tallystick.receipts.extract.value_ranges import shown
from tallystick.receipts.match.index import Index

_CUT = {
    "script": "the output of {} was cut short",
    "query": "only part of a query's result was shown",
}
_PLAIN_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_DATUM = re.compile(r"(?<![\w.])(?!10*\b(?!\.))[0-9]{2,}+(?:\.[0-9]++)?(?![\w.])")
# Indexes, widths, steps and precisions: they shape a script's output without being in it.
_MACHINERY = re.compile(
    r"(?<=[\w\])])\[-?[0-9]*:?-?[0-9]*\]|:[<>^+,0-9]*\.?[0-9]*[dfeg%]?\}|%[0-9]*\.[0-9]f"
    r"|\brange\([^()\n]*+|,\s*[0-9]\)|(?:[-+*/%<>=!]=|[*/%<>+]|\s-\s)\s*[0-9](?![0-9.])"
    r"|= ?\[?[01](?:, ?[012])?(?![0-9._]|,[0-9])"
)


class Origin(Struct, eq=False, dict=True):
    """One text that numbers may come from. `position` orders it among the conversation's calls.

    `own_words` is what the model wrote that could reappear here, as pieces of `Written`, and
    `operands` are the constants that it worked with. `warnings` pass to every number taken from
    here, and `warning` only to one that is worked out from it.
    """

    kind: SourceKind
    detail: str
    index: Index
    position: int = -1
    done: FinishedCall | None = None
    own_words: Sequence[tuple[str, str]] = ()
    warning: str = ""
    calculated: Calculated | None = None
    evidence: Evidence | None = None
    operands: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    _echoed: dict[object, bool] = {}

    def find(self, quantity: Quantity) -> Iterator[Numeral]:
        for numeral in self.index.find(quantity):
            if not self._echoes(numeral):
                yield numeral

    def find_restated(self, quantity: Quantity) -> Iterator[Numeral]:
        """In words, in a table that counts in thousands, or in a calculation's fraction."""
        if self.calculated is None:
            words = find_spelled(quantity.text, quantity.after, self.index.text)
            if words and not any(words[0] in new for new, _ in self.own_words):
                yield Numeral(*words.span(), quantity.numeral.value)
            for scale in self.index.scales:
                if scaled := quantity.counted_in(scale):
                    yield from self.find(scaled)
        elif quantity.is_in_fraction and any(self._fraction.find(quantity)):
            yield Numeral(0, len(self.index.text), quantity.numeral.value)

    def pasted(self) -> Iterator[str]:
        """The literals in the model's own code and arguments that are long enough to be data."""
        for new, _ in self.own_words:
            yield from (literal[0] for literal in _DATUM.finditer(_MACHINERY.sub(" ", new)))

    @cached_property
    def _fraction(self) -> Index:
        return Index(self.calculated.fraction if self.calculated else "")

    def _echoes(self, numeral: Numeral) -> bool:
        if not self.own_words:
            return False
        value = numeral.value
        key = value.as_tuple(), numeral.percent
        if key not in self._echoed:
            span = shown(value) if len(value.as_tuple().digits) > 2 else Span(value, value)
            printed = Quantity("", numeral, (span, span.times(-1)))
            self._echoed[key] = any(
                any(new.find(printed)) and not any(old.find(printed)) for new, old in self._literals
            )
        return self._echoed[key]

    @cached_property
    def _literals(self) -> list[tuple[Index, Index]]:
        """Code may hold both `"4,217"` and `[120,450]`, so its commas are read both ways."""
        return [
            (Index(_MACHINERY.sub(" ", new).replace(",", comma)), Index(old.replace(",", comma)))
            for new, old in self.own_words
            for comma in ("", ",", "\t")
        ]


def said_origins(said: Sequence[str]) -> list[Origin]:
    """The user's turns, newest first, with `ten years` read as `10 years`."""
    return [Origin("goal", "", Index(with_digits(text))) for text in reversed(said)]


def call_origins(calls: Sequence[FinishedCall]) -> list[Origin]:
    """One for each piece of evidence, oldest first."""
    origins = []
    written = Written()
    # A file that a call made carries that call's literals and warnings to whatever reads it.
    makers: dict[str, list[Origin]] = {}
    unread = _partly_read(calls)
    for position, done in enumerate(calls):
        calculations = (fact for fact in done.outcome.facts if isinstance(fact, Calculated))
        found = []
        for evidence in done.outcome.evidence or ():
            origin = Origin(evidence.kind, evidence.detail, _index(done, evidence), position, done)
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


def _index(done: FinishedCall, evidence: Evidence) -> Index:
    text = "\n".join(done.outcome.text[span.start : span.end] for span in evidence.spans)
    is_plain = evidence.kind == "query" or any(
        isinstance(s.place, SheetRow) for s in evidence.spans[:1]
    )
    return Index(text, evidence.detail if evidence.kind == "file" else "", is_plain=is_plain)


def _add_dependencies(
    origin: Origin, evidence: Evidence, written: Written, makers: dict[str, list[Origin]]
) -> None:
    """What the model supplied that could come back here, and the doubts that come with the data."""
    paths = [evidence.detail] if evidence.kind == "file" else [each.path for each in evidence.files]
    made_by = [maker for path in paths for maker in makers.get(path, ())]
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
            own += _script_words(evidence.detail, literals, written)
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
    """Its arguments, any code that the model wrote, and the model's files that those name."""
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
    reads = [fact for done in calls for fact in done.outcome.facts if isinstance(fact, FileRead)]
    reached: dict[tuple[str, str], int] = {}
    whole = set()
    for read in sorted(reads, key=lambda read: read.start):
        so_far = reached.get((read.path, read.version), 0)
        if read.start <= so_far:
            reached[read.path, read.version] = max(so_far, read.end)
            if read.reached_end:
                whole.add(read.path)
    return {read.path for read in reads} - whole

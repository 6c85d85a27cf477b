"""What a calculated number depends on: its operands' sources, and the operands that have none."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, islice

from msgspec import Struct

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.numbers.numerals import Numeral, significant_digits
from tallystick.receipts.extract.numbers.quantities import Quantity, operand
from tallystick.receipts.extract.numbers.true_constants import is_constant
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.origin_index import OriginIndex
from tallystick.tables.names import is_table_file

FIRM = ("goal", "calculation")
"""The kinds of source that hold too few numbers to match by chance."""

PLAIN_SUM = lazy_pattern(r"(?:sum\()?[0-9.,+\s\[\]]+\)?")

_TERM = lazy_pattern(r"[0-9]+(?:\.[0-9]+)?")
_ADDED = lazy_pattern(rf"\({_TERM.pattern}(?: ?\+ ?{_TERM.pattern}){{2,}}\)")
_MOST_OPERANDS = 200
_SHORT_RESULT_CHARS = 200
_ROUNDING_PLACES = lazy_pattern(r"round\s*\(.*,\s*-?([0-9]{1,2})\s*\)", re.IGNORECASE)
_LIST = lazy_pattern(r"\[(?:[0-9.]+, ?){3,}[0-9.]+\]")
_FAINT = lazy_pattern(r"[0-9]{1,2}|100")
"""Most tables hold an integer this short by chance, so it doesn't tie a sum to a particular one."""

Support = tuple[Origin, Quantity]
"""A quantity, and where it was found."""


class Basis(Struct, frozen=True):
    """The operands behind a result, followed back through any earlier calculations.

    `unsourced` are the operands with no source, and `assumptions` those that aren't constants.
    """

    unsourced: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    operands: tuple[Support, ...] = ()
    warnings: tuple[str, ...] = ()


class OperandSources:
    """The `Basis` of each origin, worked out when it is first asked for."""

    def __init__(self, said: Sequence[Origin], index: OriginIndex) -> None:
        self._said = said
        self._index = index
        self._known: dict[Origin, Basis] = {}

    def of(self, origin: Origin) -> Basis:
        # A stack, since a chain of calculations may be longer than Python's recursion allows.
        pending = [origin]
        while pending:
            if not self._is_pending(pending[-1]):
                pending.pop()
                continue
            sources = self.sources(pending[-1])
            if needed := [source for _, source in sources if source and self._is_pending(source)]:
                pending += needed
            else:
                self._known[pending[-1]] = self._combine(pending[-1], sources)
        return self._known.get(origin, Basis())

    def launders(self, origin: Origin, quantity: Quantity) -> bool:
        """Whether a calculation just hands back one of its operands, as `round(4217.3)` does."""
        if origin.calculated is None:
            return False
        literals = origin.calculated.operands
        doubtful = literals if len(literals) == 1 else self.of(origin).unsourced
        mirrors = (Numeral(0, 0, operand(each).numeral.value, bracketed=True) for each in doubtful)
        return any(map(quantity.fits, mirrors))

    def sources(self, origin: Origin) -> list[tuple[Quantity, Origin | None]]:
        """Each direct operand, with its source: a user's turn, or the latest earlier result."""
        literals = list(origin.operands)
        for places in _ROUNDING_PLACES.findall(origin.detail if origin.calculated else ""):
            if places in literals:
                literals.remove(places)
        # A list of figures in a script that reads no file is its data, however small they are.
        if origin.kind == "script" and (origin.inputs or not _LIST.search(origin.code)):
            literals = [each for each in literals if not is_constant(each)]
        distinct = [text for text in dict.fromkeys(literals) if text not in ("0", "1")]
        return [
            (operand(text), self.source_of(operand(text), origin))
            for text in distinct[:_MOST_OPERANDS]
        ]

    def source_of(self, literal: Quantity, user: Origin) -> Origin | None:
        """The literal's source. It may be a pending calculation that later proves to launder it."""
        earlier = self._index.candidates(literal, before=user)
        for origin in (*self._said, *reversed(earlier)):
            if any(origin.find(literal)) and (
                self._is_pending(origin) or not self.launders(origin, literal)
            ):
                return origin
        return None

    def _is_pending(self, origin: Origin) -> bool:
        return bool(origin.operands) and origin not in self._known

    def _combine(self, user: Origin, sources: list[tuple[Quantity, Origin | None]]) -> Basis:
        unsourced: list[str] = []
        assumptions: list[str] = []
        warnings = [*_retyped(user, sources), *_counted_twice(user, sources)]
        firm: list[Support] = []
        faint: list[Support] = []
        for literal, origin in sources:
            if origin is None:
                unsourced += [literal.text] * (literal.text != "100")
                assumptions += [literal.text] * _is_assumed(literal.text, user)
                continue
            inherited = self.of(origin)
            is_faint = _FAINT.fullmatch(literal.text) and not _is_short(origin)
            if not (is_constant(literal.text) and origin.kind not in FIRM):
                unsourced += inherited.unsourced
                assumptions += inherited.assumptions
                warnings += inherited.warnings
            (faint if is_faint else firm).extend(((origin, literal), *inherited.operands))
        # Several small operands from one table are no accident.
        times = Counter(origin for origin, _ in faint)
        alone = all(origin.kind == "goal" for origin, _ in firm)
        firm += [each for each in faint if alone or times[each[0]] > 1]
        distinct = {(origin, literal.text): (origin, literal) for origin, literal in firm}
        return Basis(
            tuple(dict.fromkeys(unsourced)),
            tuple(dict.fromkeys(assumptions)),
            tuple(distinct.values()),
            tuple(dict.fromkeys(warnings)),
        )


def _is_assumed(literal: str, user: Origin) -> bool:
    """Whether the literal is an assumption. 8 is a constant, but not in `8%`. The 1.5 of Tukey's
    rule for outliers is a constant too.
    """
    if literal == "1.5" and re.search(r"(?i)iqr|q3", user.code):
        return False
    if _is_a_root(literal, user.code):
        return False
    is_rate = re.search(rf"(?<![0-9.]){re.escape(literal)} ?(?:%|/ ?100\b)", user.detail)
    return not is_constant(literal) or bool(is_rate and literal != "100")


def _is_a_root(literal: str, code: str) -> bool:
    """Whether the literal is a root's exponent, as in `pow(growth, 0.1)` for the tenth root."""
    exponent = rf"(?:(?:\*\*|\^) ?\(?|(?i:pow)(?:er)?\([^\n]*, ?){re.escape(literal)}(?![0-9.])"
    value = Decimal(literal)
    return 0 < value < 1 and 1 % value == 0 and bool(re.search(exponent, code))


def _retyped(script: Origin, sources: list[tuple[Quantity, Origin | None]]) -> Iterator[str]:
    """Warnings for figures retyped into code, where a row is easily lost or miscopied."""
    is_typed_table = script.kind == "query" and re.search(r"(?i)\bvalues ?\(", script.detail)
    if not (script.kind == "script" or is_typed_table):
        return
    for origin, count in Counter(origin for _, origin in sources).items():
        if origin and (path := origin.shown_file) and count > 1 and not script.opens(path):
            # Prices and rates may be copied from a note, but the terms of a sum are its rows.
            is_sum = not re.search("[*/]", "".join(script.own_texts))
            is_many = count > 3 and not script.inputs
            is_data = is_table_file(path) or is_many or is_sum
            if is_data and (count > 3 or not script.inputs):
                yield f"{script.name} works on figures retyped from {path}"


def _counted_twice(user: Origin, sources: list[tuple[Quantity, Origin | None]]) -> Iterator[str]:
    """Warnings for a sum of a source's figures in which one term is the total of others."""
    if not user.calculated:
        return
    given = {each.text for each, origin in sources if origin and origin.kind != "goal"}
    is_plain = PLAIN_SUM.fullmatch(user.detail)
    sums = [user.operands] if is_plain else [_TERM.findall(e) for e in _ADDED.findall(user.detail)]
    for terms in sums:
        for total in islice((e for e in _totals_among(terms[:_MOST_OPERANDS]) if e in given), 1):
            yield f"the sum takes in {total}, which is itself the total of other terms"


def _totals_among(terms: Sequence[str]) -> Iterator[str]:
    """Each term that is the sum of those just before it, and the first if it sums all the rest."""
    so_far = list(accumulate(map(Decimal, terms), initial=Decimal(0)))
    for at, text in enumerate(terms):
        # A short figure may equal a few terms' sum by chance, so it must equal the sum of all.
        is_last = at == len(terms) - 1 > 2
        is_long = significant_digits(Decimal(text)) > 3
        starts = so_far[: max(0, at - 1)] if is_long else so_far[:is_last]
        leads = is_long and at == 0 < len(terms) - 2 and 2 * so_far[1] == so_far[-1]
        if leads or so_far[at] - Decimal(text) in starts:
            yield text


def _is_short(origin: Origin) -> bool:
    is_brief_result = origin.kind == "query" and len(origin.index.text) <= _SHORT_RESULT_CHARS
    return origin.kind in FIRM or is_brief_result

"""Doing a calculation again, with today's value for each operand that came from a source."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import islice

from tallystick.calc import calculate
from tallystick.calc.calculation import with_operands
from tallystick.core.errors import TallyError
from tallystick.receipts.extract.numbers.numerals import EXACT
from tallystick.receipts.extract.numbers.quantities import Quantity, operand
from tallystick.receipts.extract.numbers.true_constants import is_constant
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.extract.words import COUNT_WORDS
from tallystick.receipts.match.operand_sources import PLAIN_SUM, OperandSources, Support
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.search import MOST_MATCHES
from tallystick.receipts.replay.copied_values import LiteralToday, may_be_a_copy
from tallystick.receipts.replay.findings import SAME, Finding, common_finding, lost, worst_of


def recalculate(
    origin: Origin,
    operands: OperandSources,
    literal_today: LiteralToday,
    new_rows: Callable[[Iterable[Origin]], list[Finding]],
) -> tuple[str, Finding]:
    """The expression with today's operands, and the finding for its result."""
    assert origin.calculated
    before, expression = origin.calculated, origin.detail
    try:
        sources, doubtful = _operand_sources(origin, operands)
        today = _operands_today(origin, sources, literal_today)
        findings = [each for uses in today.values() for each in uses]
        if not PLAIN_SUM.fullmatch(origin.detail):
            findings += _changed_constants(today)
        findings += (_doubtful_operand(*each, literal_today) for each in doubtful)
        # A gap between two figures was never meant to cover all the rows.
        if any(sign in origin.detail for sign in "+,") or origin.detail.count("-") > 1:
            findings += new_rows(sources.values())
        expression = _with_new_values(origin.detail, today)
        text = calculate(expression, digits=before.digits).text
    except TallyError as error:
        cause = f"{expression} now fails ({error})"
        return origin.detail, lost(cause, cause)
    worst = worst_of(findings)
    if worst.is_lost:
        return origin.detail, worst
    if text == before.text:
        return expression, replace(worst, value=None)
    cause = worst.cause or f"{expression} now gives {text}"
    return expression, replace(worst, value=Decimal(text), cause=cause)


def _operand_sources(
    origin: Origin, operands: OperandSources
) -> tuple[dict[str, Origin], list[Support]]:
    """The source of each operand that is data, and the operands that may match only by chance."""
    is_sum = bool(PLAIN_SUM.fullmatch(origin.detail))
    tied = {(source, each.text) for source, each in operands.of(origin).operands}
    sourced = [(s, literal) for literal, s in operands.sources(origin) if s]
    sources = {each.text: s for s, each in sourced if (s, each.text) in tied or is_sum}
    short = [(s, each) for s, each in sourced if each.text not in (*sources, "100")]
    beside = _lines_of([(s, each) for s, each in sourced if each.text in sources])
    sources |= {
        each.text: s for s, each in short if _is_count_beside_price(origin, s, each, beside)
    }
    # A 0 or a 1 is data only as a term of a sum.
    for text in {"0", "1"}.intersection(origin.operands) if is_sum else ():
        if having := [each for each in sources.values() if any(each.find(operand(text)))]:
            sources[text] = having[0]
    return sources, [(s, each) for s, each in short if each.text not in sources]


def _operands_today(
    origin: Origin, sources: dict[str, Origin], literal_today: LiteralToday
) -> dict[str, list[Finding]]:
    """A finding for each use of an operand. Equal terms of a sum may each have their own cell."""
    uses: Counter[str] = Counter()
    with_operands(origin.detail, lambda text: uses.update([text]))
    today = {}
    for text, source in sources.items():
        found = literal_today(source, operand(text))
        is_each_once = PLAIN_SUM.fullmatch(origin.detail) and len(found) == uses[text]
        today[text] = found if is_each_once else [common_finding(found)] * uses[text]
    return today


def _changed_constants(today: dict[str, list[Finding]]) -> Iterator[Finding]:
    for text, uses in today.items():
        if is_constant(text) and uses[0].value is not None:
            yield replace(uses[0], problem=f"{text} was taken for a figure, and may be a constant")


def _doubtful_operand(source: Origin, literal: Quantity, literal_today: LiteralToday) -> Finding:
    """A short figure may match its source by chance, so a change there gives no new value."""
    found = [] if source.is_description else literal_today(source, literal)
    if len(found) != 1 or found[0].value is None:
        return SAME
    if is_constant(literal.text):
        return may_be_a_copy(literal.text, found[0].cause)
    return lost(found[0].cause, f"{literal.text} may be a figure that has changed")


def _with_new_values(expression: str, today: dict[str, list[Finding]]) -> str:
    def new_operand(text: str) -> str | None:
        value = today[text].pop(0).value if text in today else None
        return None if value is None else format(value.normalize(EXACT), "f")

    return with_operands(expression, new_operand)


def _is_count_beside_price(
    product: Origin, source: Origin, literal: Quantity, price_lines: set[tuple[Origin, int]]
) -> bool:
    """A count in the same row as the price that it multiplies is no chance match, however short."""
    cells = (source.grid.cell_of(each) for each in islice(source.find(literal), MOST_MATCHES))
    return "/" not in product.detail and any(
        (source, cell.row.line) in price_lines and terms(cell.key.lower()) & COUNT_WORDS
        for cell in filter(None, cells)
    )


def _lines_of(operands: Iterable[Support]) -> set[tuple[Origin, int]]:
    return {
        (source, source.grid.line_of(each.start))
        for source, literal in operands
        for each in islice(source.find(literal), MOST_MATCHES)
    }

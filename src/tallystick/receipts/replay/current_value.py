"""What a traced number comes to today, given what each of its sources gives today."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cache
from itertools import islice

from tallystick.calc import calculate
from tallystick.calc.calculation import with_operands
from tallystick.core.errors import TallyError
from tallystick.core.evidence import Place
from tallystick.core.wording import listed
from tallystick.receipts.check.labels import names_row
from tallystick.receipts.extract.numerals import EXACT, Numeral, significant_digits
from tallystick.receipts.extract.quantities import Quantity, operand
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.extract.words import COUNT_WORDS
from tallystick.receipts.match.grid import Cell, Grid
from tallystick.receipts.match.operands import PLAIN_SUM, Support, is_constant
from tallystick.receipts.match.origins import Origin
from tallystick.receipts.match.relocate_cell import CellRelocator
from tallystick.receipts.match.search import MOST_MATCHES, Match
from tallystick.receipts.match.traced import Formula, Traced
from tallystick.receipts.replay.copied import copied_figures, copied_labels, may_be_asked_for
from tallystick.receipts.replay.rankings import Rankings
from tallystick.receipts.replay.readings import (
    SAME,
    CurrentSource,
    Reading,
    agreed,
    in_doubt,
    lost,
    renamed,
    worst_of,
)
from tallystick.receipts.tracer import Tracer


class CurrentValues:
    """`now_of` is asked about an origin, and the place in it that is in question."""

    def __init__(
        self, tracer: Tracer, now_of: Callable[[Origin, Place | None], CurrentSource]
    ) -> None:
        self._operands = tracer.operands
        self._origins = tracer.origins
        self._goal = tracer.goal
        self._now_of = now_of
        self._retyped: dict[Origin, Reading] = {}
        self._relocator = cache(relocator_of)
        self.rankings = cache(self._rankings)
        self._calculations: dict[Origin, tuple[str, Reading]] = {}
        self._waiting = iter([each for each in tracer.origins if each.calculated])
        self._numbers: dict[Traced, Reading] = {}

    def number(self, traced: Traced) -> Reading:
        """In the units in which the number is written."""
        if traced not in self._numbers:
            if traced.formula:
                self._numbers[traced] = self._derived(traced, traced.formula)
            else:
                self._numbers[traced] = self._quoted(traced)
        return self._numbers[traced]

    def calculation(self, origin: Origin) -> tuple[str, Reading]:
        """Its expression with today's operands, and what that gives."""
        # Oldest first, since a chain of calculations may be longer than recursion allows.
        while origin not in self._calculations:
            earlier = next(self._waiting)
            self._calculations[earlier] = self._recalculate(earlier)
        return self._calculations[origin]

    def retyped(self, origin: Origin) -> Reading:
        """Whether what the model copied into a script or a query still stands."""
        if origin not in self._retyped:
            self._retyped[origin] = worst_of(list(self._copies(origin)))
        return self._retyped[origin]

    def _copies(self, origin: Origin) -> Iterator[Reading]:
        def changed(text: str, cause: str) -> Reading:
            return lost(cause, f"its {origin.kind} has {text} typed in, which may have changed")

        operands = self._operands.of(origin).operands
        limits = [each for each in copied_figures(origin, self._operands) if each not in operands]
        for source, literal in (*operands, *limits):
            reading = agreed(self._literal(source, literal))
            if reading.value is None and not reading.problem:
                yield reading
            elif (source, literal) in limits and significant_digits(literal.numeral.value) == 1:
                yield _may_be_a_copy(literal.text, reading.cause)
            else:
                yield changed(literal.text, reading.cause)
        for source, label in copied_labels(origin, self._origins):
            now = self._now_of(source, None)
            if now.is_checked and not (now.is_same or (now.grid and label in now.grid.index.text)):
                is_asked_for = may_be_asked_for(label, origin.detail, self._goal)
                yield (_may_be_a_copy if is_asked_for else changed)(label, now.cause)

    def _rankings(self, origin: Origin) -> Rankings | None:
        """None unless the source gives something else today."""
        now = self._now_of(origin, None) if origin.done and not origin.calculated else None
        if now is None or now.grid is None or now.is_same:
            return None
        return Rankings(self._relocator(origin, now.grid))

    def _quoted(self, traced: Traced) -> Reading:
        matches = [traced.match, *traced.twins] if traced.match else []
        readings = [self._match(each) for each in matches]
        reading = agreed(readings)
        changed = [(m, r) for m, r in zip(matches, readings, strict=True) if r.value is not None]
        if reading.is_lost and len(changed) == 1:
            match, new = changed[0]
            is_named = all(names_row(traced.claim, match, e) for e in matches if e is not match)
            if is_named and not new.problem:
                return replace(reading, one_value=new.value)
        return reading

    def _match(self, match: Match) -> Reading:
        origin = match.origin
        if origin.kind == "goal":
            return SAME
        if origin.calculated:
            reading = self.calculation(origin)[1]
        else:
            reading = worst_of([self._cell(origin, match.numeral), self.retyped(origin)])
        if reading.value is None:
            return reading
        if match.factor is None:
            return lost(reading.cause, "its source has changed, and gives it in another form")
        return replace(reading, value=EXACT.multiply(reading.value, match.factor))

    def _cell(self, origin: Origin, numeral: Numeral) -> Reading:
        now = self._now_of(origin, origin.grid.place_at(numeral.start)[0])
        if now.is_same or not now.is_checked:
            return SAME if now.is_same else in_doubt(now.cause)
        if now.grid is None:
            return lost(now.cause, now.cause)
        old = origin.grid.cell_of(numeral)
        if old is None:
            start, end = origin.grid.line_span(origin.grid.line_of(numeral.start))
            stands = origin.index.text[start:end] in now.grid.index.text
            return SAME if stands else lost(now.cause, "the text that gave it has changed")
        new = self._relocator(origin, now.grid).cell(old)
        if new is None:
            row = f"the row for {', '.join(old.row.name)}" if old.row.name else "its row"
            return lost(now.cause, f"{row} is gone, or can't be told from another")
        if new.text == old.text:
            return renamed(old, new, now.cause)
        moved = (Cell(new.grid, new.row, at).text for at in range(len(new.row.figures)))
        was_beside = (Cell(old.grid, old.row, at).text for at in range(len(old.row.figures)))
        if not old.key and old.text in moved and new.text in was_beside:
            return lost(now.cause, "the columns of its row have changed places")
        is_whole = old.numeral and old.numeral.value == numeral.value
        if new.numeral is None or not is_whole:
            return lost(now.cause, "its place no longer holds a plain figure")
        value = new.numeral.value if new.numeral.value != numeral.value else None
        reading = renamed(old, new, now.cause)
        return reading if value is None else replace(reading, value=value, cause=now.cause)

    def _literal(self, source: Origin, literal: Quantity) -> list[Reading]:
        """Today's reading of each place where the source had this operand."""
        numerals = places_of(literal, source)
        return [self._match(Match(source, each, literal, literal)) for each in numerals]

    def _recalculate(self, origin: Origin) -> tuple[str, Reading]:
        assert origin.calculated
        before, expression = origin.calculated, origin.detail
        try:
            readings, expression = self._with_new_operands(origin)
            text = calculate(expression, digits=before.digits).text
        except TallyError as error:
            cause = f"{expression} now fails ({error})"
            return origin.detail, lost(cause, cause)
        worst = worst_of(readings)
        if worst.is_lost:
            return origin.detail, worst
        cause = worst.cause or f"{expression} now gives {text}"
        is_same = text == before.text
        value = None if is_same else Decimal(text)
        return expression, replace(worst, value=value, cause=worst.cause if is_same else cause)

    def _with_new_operands(self, origin: Origin) -> tuple[list[Reading], str]:
        is_sum = bool(PLAIN_SUM.fullmatch(origin.detail))
        tied = {(source, each.text) for source, each in self._operands.of(origin).operands}
        sourced = [(s, literal) for literal, s in self._operands.sources(origin) if s]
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
        times: Counter[str] = Counter()
        with_operands(origin.detail, lambda text: times.update([text]))
        queues: dict[str, list[Reading]] = {}
        for text, source in sources.items():
            found = self._literal(source, operand(text))
            is_each_once = is_sum and len(found) == times[text]
            queues[text] = found if is_each_once else [agreed(found)] * times[text]
        readings = [each for queue in queues.values() for each in queue]
        readings += (
            replace(queue[0], problem=f"{text} was taken for a figure, and may be a constant")
            for text, queue in queues.items()
            if not is_sum and is_constant(text) and queue[0].value is not None
        )
        readings += (self._short_operand(*each) for each in short if each[1].text not in sources)
        is_total = "+" in origin.detail or "," in origin.detail or "-" in origin.detail
        readings += self._rows_changed(sources.values() if is_total else ())

        def new_operand(text: str) -> str | None:
            value = queues[text].pop(0).value if text in queues else None
            return None if value is None else format(value.normalize(EXACT), "f")

        return readings, with_operands(origin.detail, new_operand)

    def _short_operand(self, source: Origin, literal: Quantity) -> Reading:
        """A short figure may match its source by chance, so a change there gives no new value."""
        found = [] if source.is_description else self._literal(source, literal)
        if len(found) == 1 and found[0].value is not None:
            if is_constant(literal.text):
                return _may_be_a_copy(literal.text, found[0].cause)
            return lost(found[0].cause, f"{literal.text} may be a figure that has changed")
        return SAME

    def _derived(self, traced: Traced, formula: Formula) -> Reading:
        readings = [self.number(each) for each in formula.operands]
        if len(readings) > 1 and " + " in formula.template:
            leaves = (leaf.match for each in formula.operands for leaf in each.leaves)
            readings += self._rows_changed(match.origin for match in leaves if match)
        worst = replace(worst_of(readings), one_value=None)
        if worst.is_lost or all(each.value is None for each in readings):
            return worst
        pairs = zip(formula.operands, readings, strict=False)
        value = formula.result(
            [exact_value(old) if new.value is None else new.value for old, new in pairs]
        )
        if value is None:
            return lost(worst.cause, f"{formula} now divides by zero")
        return replace(worst, value=value * _sign(traced, formula))

    def _rows_changed(self, origins: Iterable[Origin]) -> list[Reading]:
        """A sum of a source's rows may have been meant as a sum of all of them."""
        found = []
        for origin in dict.fromkeys(origins):
            if (rankings := self.rankings(origin)) and (added := rankings.relocator.added):
                problem = f"it leaves out what is new: {listed(added)}"
                found.append(Reading(None, self._now_of(origin, None).cause, problem))
        return found


def exact_value(traced: Traced) -> Decimal:
    """What a number stood for before it was rounded, in the units in which it is written."""
    if formula := traced.formula:
        result = formula.result([exact_value(each) for each in formula.operands])
        if result is not None:
            return result.copy_sign(traced.value)
    return traced.value


def relocator_of(origin: Origin, now: Grid) -> CellRelocator:
    is_partial = bool(origin.evidence and origin.evidence.is_partial)
    return CellRelocator(origin.grid, now, is_partial=is_partial)


def places_of(literal: Quantity, source: Origin) -> list[Numeral]:
    """Where the source has exactly this value, or failing that a value that rounds to it."""
    found = {each.start: each for each in islice(source.find(literal), MOST_MATCHES)}
    exact = [each for each in found.values() if abs(each.value) == literal.numeral.value]
    return sorted(exact or found.values(), key=lambda each: each.start)


def _may_be_a_copy(text: str, cause: str) -> Reading:
    """A 12 or a 500 is as likely the model's own choice as a copy of the cell that has changed."""
    return in_doubt(f"{cause}, and {text} may have been taken from there")


def _is_count_beside_price(
    product: Origin, source: Origin, literal: Quantity, price_lines: set[tuple[Origin, int]]
) -> bool:
    """A count in the same row as the price that it multiplies is no chance match, however short."""
    cells = (source.grid.cell_of(each) for each in islice(source.find(literal), MOST_MATCHES))
    return "/" not in product.detail and any(
        (source, cell.row.line) in price_lines and terms(f" {cell.key.lower()}") & COUNT_WORDS
        for cell in filter(None, cells)
    )


def _lines_of(operands: Iterable[Support]) -> set[tuple[Origin, int]]:
    return {
        (source, source.grid.line_of(each.start))
        for source, literal in operands
        for each in islice(source.find(literal), MOST_MATCHES)
    }


def _sign(traced: Traced, formula: Formula) -> int:
    """-1 where the words carry the formula's sign, as in `down 5%`."""
    result = formula.result([each.value for each in formula.operands])
    return -1 if result and result * traced.value < 0 else 1

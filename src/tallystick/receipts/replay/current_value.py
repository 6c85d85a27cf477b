"""What a traced number comes to today, given what each of its sources gives today."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice

from tallystick.calc import calculate
from tallystick.calc.calculation import with_operands
from tallystick.core.errors import TallyError
from tallystick.core.evidence import Place
from tallystick.core.wording import listed
from tallystick.receipts.extract.numerals import EXACT, Numeral
from tallystick.receipts.extract.quantities import Quantity, operand
from tallystick.receipts.match.grid import Cell, Grid
from tallystick.receipts.match.operands import PLAIN_SUM, is_constant
from tallystick.receipts.match.origins import Origin
from tallystick.receipts.match.relocate_cell import CellRelocator
from tallystick.receipts.match.search import MOST_MATCHES, Match
from tallystick.receipts.match.traced import Formula, Traced
from tallystick.receipts.tracer import Tracer


@dataclass(frozen=True)
class CurrentSource:
    """What a source gives today, and the `cause` of any difference. With no grid, it is gone."""

    grid: Grid | None = None
    cause: str = ""
    is_same: bool = False
    is_checked: bool = True
    currencies: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reading:
    """`value` is a number's new one, if it has changed. A `problem` is for a person to look at.

    One that `is_lost` has no value that can be told. `cause` says what changed, or why the
    number could not be checked. `one_value` is the new value in one of several places that the
    number stood for, as in `North and South both total 450`.
    """

    value: Decimal | None = None
    cause: str = ""
    problem: str = ""
    is_lost: bool = False
    is_checked: bool = True
    one_value: Decimal | None = None


SAME = Reading()


class CurrentValues:
    """`now_of` is asked about an origin, and the place in it that is in question."""

    def __init__(
        self, tracer: Tracer, now_of: Callable[[Origin, Place | None], CurrentSource]
    ) -> None:
        self._operands = tracer.operands
        self._now_of = now_of
        self._followings: dict[tuple[Origin, Grid], CellRelocator] = {}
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

    def relocator(self, origin: Origin) -> CellRelocator | None:
        """None unless the source gives something else today."""
        now = (
            self._now_of(origin, None) if origin.done and not origin.calculated else CurrentSource()
        )
        return self._following(origin, now.grid) if now.grid and not now.is_same else None

    def retyped(self, origin: Origin) -> Reading:
        """Whether the figures that the model copied into a script or a query still stand."""
        for source, literal in self._operands.of(origin).operands:
            reading = _agreed(self._literal(source, literal))
            if reading.value is not None or reading.problem:
                problem = f"its {origin.kind} has {literal.text} typed in, which may have changed"
                return Reading(None, reading.cause, problem, is_lost=True)
            if not reading.is_checked:
                return reading
        return SAME

    def _following(self, origin: Origin, now: Grid) -> CellRelocator:
        if (origin, now) not in self._followings:
            is_partial = bool(origin.evidence and origin.evidence.is_partial)
            self._followings[origin, now] = CellRelocator(origin.grid, now, is_partial=is_partial)
        return self._followings[origin, now]

    def _quoted(self, traced: Traced) -> Reading:
        matches = [traced.match, *traced.twins] if traced.match else []
        readings = [self._match(each) for each in matches]
        reading = _agreed(readings)
        changed = [(m, r) for m, r in zip(matches, readings, strict=True) if r.value is not None]
        if reading.is_lost and len(changed) == 1:
            match, new = changed[0]
            is_named = match.cell and match.cell.row.terms & traced.claim.sentence.terms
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
            reading = _worst([self._cell(origin, match.numeral), self.retyped(origin)])
        if reading.value is None:
            return reading
        if match.factor is None:
            return _lost(reading.cause, "its source has changed, and gives it in another form")
        return replace(reading, value=EXACT.multiply(reading.value, match.factor))

    def _cell(self, origin: Origin, numeral: Numeral) -> Reading:
        now = self._now_of(origin, origin.grid.place_at(numeral.start)[0])
        if now.is_same or not now.is_checked:
            return SAME if now.is_same else Reading(None, now.cause, is_checked=False)
        if now.grid is None:
            return _lost(now.cause, now.cause)
        old = origin.grid.cell_of(numeral)
        if old is None:
            start, end = origin.grid.line_span(origin.grid.line_of(numeral.start))
            stands = origin.index.text[start:end] in now.grid.index.text
            return SAME if stands else _lost(now.cause, "the text that gave it has changed")
        new = self._following(origin, now.grid).cell(old)
        if new is None:
            row = f"the row for {', '.join(old.row.name)}" if old.row.name else "its row"
            return _lost(now.cause, f"{row} is gone, or can't be told from another")
        if new.text == old.text:
            return _renamed(old, new, now.cause)
        is_whole = old.numeral and old.numeral.value == numeral.value
        if new.numeral is None or not is_whole:
            return _lost(now.cause, "its place no longer holds a plain figure")
        value = new.numeral.value if new.numeral.value != numeral.value else None
        reading = _renamed(old, new, now.cause)
        return reading if value is None else replace(reading, value=value, cause=now.cause)

    def _literal(self, source: Origin, literal: Quantity) -> list[Reading]:
        """One for each place in the source that has it."""
        found = {each.start: each for each in islice(source.find(literal), MOST_MATCHES)}
        exact = [each for each in found.values() if abs(each.value) == literal.numeral.value]
        numerals = sorted(exact or found.values(), key=lambda each: each.start)
        return [self._match(Match(source, each, literal, literal)) for each in numerals]

    def _recalculate(self, origin: Origin) -> tuple[str, Reading]:
        assert origin.calculated
        before, expression = origin.calculated, origin.detail
        try:
            readings, expression = self._with_new_operands(origin)
            text = calculate(expression, digits=before.digits).text
        except TallyError as error:
            cause = f"{expression} now fails ({error})"
            return origin.detail, _lost(cause, cause)
        worst = _worst(readings)
        if worst.is_lost:
            return origin.detail, worst
        cause = worst.cause or f"{expression} now gives {text}"
        is_same = text == before.text
        value = None if is_same else Decimal(text)
        return expression, replace(worst, value=value, cause=worst.cause if is_same else cause)

    def _with_new_operands(self, origin: Origin) -> tuple[list[Reading], str]:
        is_sum = bool(PLAIN_SUM.fullmatch(origin.detail))
        tied = {(source, each.text) for source, each in self._operands.of(origin).operands}
        sources = {
            literal.text: source
            for literal, source in self._operands.sources(origin)
            if source and ((source, literal.text) in tied or is_sum)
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
            queues[text] = found if is_each_once else [_agreed(found)] * times[text]
        readings = [each for queue in queues.values() for each in queue]
        readings += (
            replace(queue[0], problem=f"{text} was taken for a figure, and may be a constant")
            for text, queue in queues.items()
            if not is_sum and is_constant(text) and queue[0].value is not None
        )
        is_total = "+" in origin.detail or "," in origin.detail or "-" in origin.detail
        readings += self._rows_changed(sources.values() if is_total else ())

        def new_operand(text: str) -> str | None:
            value = queues[text].pop(0).value if text in queues else None
            return None if value is None else format(value.normalize(EXACT), "f")

        return readings, with_operands(origin.detail, new_operand)

    def _derived(self, traced: Traced, formula: Formula) -> Reading:
        readings = [self.number(each) for each in formula.operands]
        if len(readings) > 1 and " + " in formula.template:
            leaves = (leaf.match for each in formula.operands for leaf in each.leaves)
            readings += self._rows_changed(match.origin for match in leaves if match)
        worst = replace(_worst(readings), one_value=None)
        if worst.is_lost or all(each.value is None for each in readings):
            return worst
        pairs = zip(formula.operands, readings, strict=False)
        value = formula.result(
            [exact_value(old) if new.value is None else new.value for old, new in pairs]
        )
        if value is None:
            return _lost(worst.cause, f"{formula} now divides by zero")
        return replace(worst, value=value * _sign(traced, formula))

    def _rows_changed(self, origins: Iterable[Origin]) -> list[Reading]:
        """A sum of a source's rows may have been meant as a sum of all of them."""
        found = []
        for origin in dict.fromkeys(origins):
            if (relocator := self.relocator(origin)) and relocator.added:
                problem = f"it leaves out what is new: {listed(relocator.added)}"
                found.append(Reading(None, self._now_of(origin, None).cause, problem))
        return found


def exact_value(traced: Traced) -> Decimal:
    """What a number stood for before it was rounded, in the units in which it is written."""
    if formula := traced.formula:
        result = formula.result([exact_value(each) for each in formula.operands])
        if result is not None:
            return result.copy_sign(traced.value)
    return traced.value


def _sign(traced: Traced, formula: Formula) -> int:
    """-1 where the words carry the formula's sign, as in `down 5%`."""
    result = formula.result([each.value for each in formula.operands])
    return -1 if result and result * traced.value < 0 else 1


def _lost(cause: str, problem: str) -> Reading:
    return Reading(None, cause, problem, is_lost=True)


def _renamed(old: Cell, new: Cell, cause: str) -> Reading:
    """A row or a column that was followed to another name."""
    names = [(", ".join(old.row.name), ", ".join(new.row.name)), (old.heading, new.heading)]
    is_reordered = not old.row.is_table and old.key == new.key and len(old.row.figures) > 1
    has_gained_a_column = len(new.row.labels) > len(old.row.labels) and old.row.is_table
    is_same_row = is_reordered or (has_gained_a_column and {*old.row.name} <= {*new.row.name})
    for before, after in names[1:] if is_same_row else names:
        if before and before != after:
            return Reading(None, cause, f'its source now says "{after}" for "{before}"')
    return SAME


def _worst(readings: Sequence[Reading]) -> Reading:
    """What holds of something that rests on all of these. The value is the worst one's own."""

    def badness(each: Reading) -> tuple[bool, ...]:
        return each.is_lost, bool(each.problem), each.value is not None, not each.is_checked

    return max(readings, key=badness, default=SAME)


def _agreed(readings: Sequence[Reading]) -> Reading:
    """Where a number stands in several places, it may mean any or all of them."""
    checked = [each for at, each in enumerate(readings) if each.is_checked or at == 0]
    worst = _worst(checked)
    if not worst.is_lost and len({each.value for each in checked}) > 1:
        return _lost(worst.cause, "it stood in several places, which now differ")
    return worst

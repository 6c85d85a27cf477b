"""Which rows are sums of the rows around them.

Small numbers add up by chance, and a firm may be called Total, so no one sign is enough. Each
adds to a score: the digits and columns that agree, the rows that were added, a word, and
empty labels.
"""

from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal

from tallystick.tables.totals.rows import Finding, Item, Kind, Side, are_equal, last_digit
from tallystick.tables.totals.running_sums import MAX_STARTS, RunningSums, informative_digits
from tallystick.tables.words import AVERAGE, TOTAL

_CERTAIN = 5
_POSSIBLE = 3
_TELLING_DIGITS = 6


def scan(
    items: Sequence[Item],
    side: Side,
    known: set[int],
    *,
    restarts_at_copies: bool = False,
) -> Iterator[Finding]:
    """Walks the rows with running sums, and tests each row against the sum since each start.

    A start is the first row, or the place after an earlier total. `known` rows are not added.
    """
    running = RunningSums.empty(len(items[0].numbers))
    starts = [running]
    previous = None
    # A group of one row ends with a copy of that row, and the next group starts there.
    after_copy = running
    for item in items:
        if item.row in known and not item.is_block:
            starts.append(running)
            continue
        kind = None
        if not item.is_block and any(item.numbers):
            options = [starts[0], after_copy, *starts[1:][-MAX_STARTS:]]
            kind = _classify(item, previous, running, options, is_last=item is items[-1])
        elif side == "above" and (_lacks_a_label(item) or item is items[-1]):
            is_total = _is_a_total_of_zero(item, running, starts, has_others=bool(known))
            kind = "total" if is_total else None
        if kind:
            yield Finding(item, kind, side)
        if kind not in ("total", "average"):
            is_copy = restarts_at_copies and previous and previous.numbers == item.numbers
            running, previous = running.plus(item), item
            after_copy = running if is_copy else after_copy
        if kind or TOTAL.search(item.text):
            starts.append(running)


def _classify(
    item: Item,
    previous: Item | None,
    running: RunningSums,
    starts: list[RunningSums],
    *,
    is_last: bool,
) -> Kind | None:
    """The row's kind of total, from the scores of its figures and its labels. None for data."""
    has_word = item.is_called(TOTAL) and not (previous and _share_a_name(item, previous))
    own = new_labels(item, previous)
    has_details = len(own) > 1 and not item.missing_labels
    lacks_labels = item.missing_labels > 0
    label_score = 4 * has_word + is_last - 3 * has_details
    if lacks_labels:
        label_score += 2 if item.text else 3
    may_repeat = not has_details
    figures = max(_figure_score(item, e, running, has_word, may_repeat=may_repeat) for e in starts)
    score = figures + label_score if figures > 0 else 0
    if score >= _CERTAIN and (has_word or not has_details):
        # With a date or two labels of its own, it may be a payment whose category is missing.
        is_ordinary = len(own) > 1 or any(isinstance(each, date) for each in own)
        return "possible" if is_ordinary and not (has_word or is_last) else "total"
    if _is_an_average(item, running, starts, is_last=is_last):
        return "average"
    if has_details:
        return None
    if score >= _POSSIBLE and (has_word or (is_last and running.count > 2)):
        return "possible"
    is_plain = is_last and (_is_near(item, running) or _ends_with_the_word(item))
    if has_word and running.count > 1 and (lacks_labels or is_plain):
        return "mismatch"
    return None


def _share_a_name(item: Item, previous: Item) -> bool:
    """Whether the data row before also has the total word, as products of `Total Care` do."""
    word = TOTAL.search(item.text)
    starts_a_name = word and item.text[word.end() :].startswith(" ")
    return previous.text == item.text or bool(starts_a_name and previous.is_called(TOTAL))


def _ends_with_the_word(item: Item) -> bool:
    """Whether the label ends like `Grand total`. A firm's name is just Total, or starts with it."""
    *others, last = item.text.split() or [""]
    return bool(others and TOTAL.fullmatch(last.strip(":")))


def new_labels(item: Item, previous: Item | None) -> list[object]:
    """The labels that differ from the previous row's. Those that are the same name its group."""
    before = previous.labels if previous and not previous.is_block else (None,) * len(item.labels)
    return [a for a, b in zip(item.labels, before, strict=True) if a is not None and a != b]


def _lacks_a_label(item: Item) -> bool:
    return bool(item.missing_labels) or None in item.labels


def is_called_a_zero_total(item: Item) -> bool:
    label = item.text.strip(": ")
    is_called_so = TOTAL.search(label) if _lacks_a_label(item) else TOTAL.fullmatch(label)
    return bool(is_called_so) and {*item.numbers} - {None} == {0}


def _is_a_total_of_zero(
    item: Item, running: RunningSums, starts: list[RunningSums], *, has_others: bool
) -> bool:
    """Whether a row of zeros that is called a total really is one.

    A firm may be called Total, so the rows must cancel out, or the table have other totals.
    """
    zeros = [at for at, number in enumerate(item.numbers) if number is not None]
    return is_called_a_zero_total(item) and any(
        running.count > start.count
        and all(running.sums[at] == start.sums[at] for at in zeros)
        and (has_others or any(running.terms[at] > start.terms[at] for at in zeros))
        for start in (starts[0], *starts[-MAX_STARTS:])
    )


def _figure_score(
    item: Item, start: RunningSums, end: RunningSums, has_word: bool, *, may_repeat: bool
) -> int:
    """How strongly the row's figures say that it sums the rows between two points.

    With `may_repeat`, the row may be the total of a single row.
    """
    may_repeat &= has_word and bool(item.missing_labels or start.count or len(item.numbers) > 1)
    digits = columns = misses = count = 0
    for at, number in enumerate(item.numbers):
        total, terms = end.sums[at] - start.sums[at], end.terms[at] - start.terms[at]
        if not number:
            continue
        if not are_equal(number, total, terms if has_word else 0):
            misses += 1
        elif terms > 1 or may_repeat:
            count = max(count, terms)
            divisor = end.divisors[at] if end.divisors and not has_word else 0
            own = informative_digits(number, divisor)
            digits, columns = digits + own, columns + bool(own)
    if not count:
        return 0
    strength = max(1, digits + columns - 1) + (count > 2) + (count > 4)
    # A total row may also hold averages and rates, if a word or several long sums prove it a total.
    is_plain = has_word or (columns > 1 and count > 2 and digits > _TELLING_DIGITS)
    return strength - (0 if is_plain else 2 * misses)


def _is_an_average(
    item: Item, running: RunningSums, starts: list[RunningSums], *, is_last: bool
) -> bool:
    """Whether the row is an average.

    A longer label, such as `Mean capacity`, may be data, so the figures must then be convincing.
    """
    figures = list(filter(None, item.numbers))
    for start in starts if item.is_called(AVERAGE) else ():
        means = _means_in(item, start, running)
        is_telling = is_last or any(informative_digits(each, 0) > 2 for each in means)
        is_most = 2 * len(means) > len(figures) and is_telling
        if means and (is_most or AVERAGE.fullmatch(item.text.strip(": "))):
            return True
    return False


def _means_in(item: Item, start: RunningSums, end: RunningSums) -> list[Decimal]:
    """The row's figures that are the mean of the rows between two points."""
    count = end.count - start.count
    return [
        number
        for number, total, earlier in zip(item.numbers, end.sums, start.sums, strict=True)
        if number and count > 1
        if abs(number - (total - earlier) / count) <= last_digit(number.normalize()) / 2
    ]


def _is_near(item: Item, running: RunningSums) -> bool:
    """Whether a figure is within a quarter of the sum, like a mistyped or outdated total.

    Half the sum counts too, since the rows may hold subtotals that were not found.
    """
    pairs = zip(item.numbers, running.sums, strict=True)
    return any(
        abs(number - total) < abs(total) / 4 or are_equal(2 * number, total, 0)
        for number, total in pairs
        if number
    )

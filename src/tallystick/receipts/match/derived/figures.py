"""The figures that a formula may take, each with the clues that it is the one meant.

A figure is one number, or the sum of several that belong together.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby

from tallystick.receipts.extract.terms import Terms
from tallystick.receipts.match.derived.clues import holding, points
from tallystick.receipts.match.derived.context import Context
from tallystick.receipts.match.derived.operand import Operand
from tallystick.receipts.match.derived.operations import can_add
from tallystick.receipts.match.traced import Floats

# The clues that other modules ask a figure about.
RUN = "a run of rows"
PART_OF_A_SENTENCE = "some of a sentence's figures"
WHOLE_COLUMN = "a whole column"
WHOLE_SENTENCE = "all of a sentence's figures"
OTHER_ROWS = "other rows than those named"
NAMED_ROWS = "the named rows"
ROWS_WITH_A_WORD = "the rows that have one word"
ROWS_AFTER_THE_FIRST = "the rows between the first and the number"
JUST_BEFORE = "just before"
CALLED_A_TOTAL = "called a total"
NAMED_IN_FULL = "its row is named in full"
NAMED_BESIDE = "its row is named beside the number"

LONGEST_COLUMN = 60

_LONGEST_RUN = 8
_FEW_ROWS = 12


class Figure:
    def __init__(self, parts: Sequence[Operand], clues: list[str]) -> None:
        self.parts = tuple(parts)
        self.clues = clues
        self.points = points(clues)
        self.first = parts[0]
        self.identities = {each.identity for each in parts}
        self.is_sum = len(parts) > 1
        self.is_unquoted = self.first.number.is_unquoted
        self.rows, self.values = self.first.rows, self.first.number.floats
        if self.is_sum:
            self.rows = {frozenset(row for each in parts for row in each.rows)}
            shown, exact = zip(*(each.number.floats for each in parts), strict=True)
            self.values = Floats(sum(shown), sum(exact))

    def has(self, *clues: str) -> bool:
        return any(each in self.clues for each in clues)


def of_a_column(context: Context, column: Sequence[Operand]) -> Iterator[Figure]:
    """Each number of a column, in the answer or in a source, and the sums that may be meant."""
    rows = [each for each in column if not each.is_total]
    ends = [pick(rows, key=lambda each: each.number.floats) for pick in (min, max) if len(rows) > 1]
    size = holding(
        {"alone in its column": len(column) == 1, "in a long column": len(column) > _FEW_ROWS}
    )
    beside, named = (_named_rows(rows, words) for words in (context.near, context.words))
    for each in column:
        is_passed_over = each.sentence is not context.operand.sentence and not each.is_total
        among_rows = {
            "an extreme, where rank is spoken of": context.speaks_of_rank and each in ends,
            "another row is named beside the number": is_passed_over
            and bool(beside)
            and each not in beside,
            "only other rows are named": is_passed_over and bool(named) and each not in named,
            "its row is the only one named": beside == [each] or named == [each],
        }
        yield Figure([each], [*_of_one(context, each), *size, *holding(among_rows)])
    sums: dict[tuple[Operand, ...], str] = {}
    choices = _choices_of_rows(context, rows), _rows_above(context, column), _runs_of_rows(rows)
    for clue, parts in chain(*choices):
        if len(parts) > 1:
            sums.setdefault(tuple(parts), clue)
    for parts, clue in sums.items():
        is_amiss = len(named) > 1 and clue != WHOLE_COLUMN and list(parts) != named
        yield _sum(context, parts, clue, *holding({OTHER_ROWS: is_amiss}))


def _named_rows(rows: Sequence[Operand], words: Terms) -> list[Operand]:
    """The rows named by one of these words, ignoring words that every row has."""
    shared = frozenset.intersection(*(each.row_words for each in rows)) if rows else frozenset()
    return [each for each in rows if not (each.row_words - shared).isdisjoint(words)]


def of_prose(context: Context, numbers: Sequence[Operand]) -> Iterator[Figure]:
    yield from (Figure([each], _of_one(context, each)) for each in numbers)
    for _, sentence in groupby(numbers, lambda each: each.sentence):
        yield from sums_in_a_sentence(context, list(sentence))


def sums_in_a_sentence(context: Context, numbers: Sequence[Operand]) -> Iterator[Figure]:
    """The sums of consecutive numbers of the same kind."""
    for kind in dict.fromkeys(each.kind for each in numbers):
        like = [each for each in numbers if each.kind == kind]
        if len(like) > 1:
            yield _sum(context, like, WHOLE_SENTENCE)
        yield from (_sum(context, run, PART_OF_A_SENTENCE) for run in _runs(like))


def _choices_of_rows(
    context: Context, rows: list[Operand]
) -> Iterator[tuple[str, Sequence[Operand]]]:
    """The sets of rows that may have been added up, each with its clue, best clue first."""
    if len(rows) < 2 or not all(can_add(rows[0].kind, each.kind) for each in rows):
        return
    yield WHOLE_COLUMN, rows
    if len(rows) > LONGEST_COLUMN:
        return
    clauses = (context.near, context.clause, context.words)
    for words in clauses:
        yield NAMED_ROWS, [each for each in rows if each.is_named_by(words)]
    for count in sorted(context.counts):
        yield "as many first rows as the sentence counts", rows[:count]
    for word in sorted(context.words & frozenset().union(*(each.row_words for each in rows))):
        yield ROWS_WITH_A_WORD, [each for each in rows if word in each.row_words]
    for words in clauses:
        yield "the rows that share a word with it", [e for e in rows if e.row_words & words]
    target = context.operand
    for at, each in enumerate(rows) if target.rows and not target.is_total else ():
        if not each.rows.isdisjoint(context.own_rows):
            yield "the rows so far", rows[: at + 1]


def _rows_above(
    context: Context, column: Sequence[Operand]
) -> Iterator[tuple[str, Sequence[Operand]]]:
    """Sets of the rows above the number. A subtotal adds up its own section, and a remainder is
    the first row less the others.
    """
    target = context.operand
    if column and not column[0].columns.isdisjoint(target.columns):
        above = [each for each in column if context.section_start <= each.start < target.start]
        yield "the rows of its section", [each for each in above if not each.is_total]
        yield "the last total and the rows since", above
        yield ROWS_AFTER_THE_FIRST, above[1:]
        yield "the totals above", [e for e in column if e.is_total and e.start < target.start]


def _runs_of_rows(rows: Sequence[Operand]) -> Iterator[tuple[str, Sequence[Operand]]]:
    """Runs of consecutive rows, except in a file, whose order gives a run no meaning."""
    if rows and not rows[0].is_in_a_file:
        yield from ((RUN, run) for run in _runs(rows))


def _runs(numbers: Sequence[Operand]) -> Iterator[Sequence[Operand]]:
    """Every run of a few consecutive numbers, except the whole sequence."""
    for size in range(2, min(len(numbers), _LONGEST_RUN + 1)) if len(numbers) <= _FEW_ROWS else ():
        yield from (numbers[at : at + size] for at in range(len(numbers) - size + 1))


def _of_one(context: Context, operand: Operand) -> list[str]:
    clues = [_place(context, operand), *_names(context, operand, operand.row_words)]
    is_elsewhere = operand.sentence is not context.operand.sentence
    return clues + holding(
        {
            JUST_BEFORE: operand in context.previous[:1],
            "its own words come again": not operand.own_words.isdisjoint(context.near),
            "second before": operand in context.previous[1:],
            "a count with no source": operand.number.is_excused,
            CALLED_A_TOTAL: operand.is_whole,
            NAMED_IN_FULL: is_elsewhere and operand.is_named_by(context.words),
            "its row is quoted from": is_elsewhere
            and not operand.rows.isdisjoint(context.own_rows),
        }
    )


def _sum(context: Context, parts: Sequence[Operand], clue: str, *more: str) -> Figure:
    shared = frozenset.intersection(*(each.row_words for each in parts))
    own = [clue, *more, f"a sum {_place(context, parts[-1])}", *_names(context, parts[0], shared)]
    mine, theirs = context.operand.sentence, parts[0].sentence
    is_below = theirs.block.index == mine.block.index + 1 and mine.text.rstrip("* ").endswith(":")
    is_led_into = is_below and clue == WHOLE_COLUMN
    return Figure(parts, own + holding({"a list that the sentence leads into": is_led_into}))


def _place(context: Context, operand: Operand) -> str:
    number, own = operand.number, context.operand.sentence
    if number.is_unquoted and number.match:
        if number.match.origin.kind == "goal":
            return "in the request"
        if number.match.origin not in context.sources:
            return "in a source that is not quoted"
        return "in a file" if operand.is_in_a_file else "in a result"
    if operand.sentence is own:
        return "in the sentence"
    apart = abs(operand.sentence.block.index - own.block.index)
    if apart == 0:
        return "in the paragraph" if own.block.kind == "prose" else "in the table"
    return "in the next block" if apart == 1 else "further off"


def _names(context: Context, operand: Operand, row_words: Terms) -> list[str]:
    """Clues for the sentence naming the operand's row and column. Its own row needs no name."""
    row = frozenset() if operand.sentence is context.operand.sentence else row_words
    return holding(
        {
            NAMED_BESIDE: not row.isdisjoint(context.near),
            "its row is named": not row.isdisjoint(context.words),
            "its column is named": not operand.column_words.isdisjoint(context.near),
        }
    )

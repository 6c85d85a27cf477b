"""Finding tables that have no ruled lines, by words that line up in rows and columns."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from tallystick.documents.grid import Doubt
from tallystick.documents.pdf.blocks import blocks_of, cell_remainder_above
from tallystick.documents.pdf.close_cells import ambiguous_headings, split_close_cells
from tallystick.documents.pdf.doubts import second_table_starts
from tallystick.documents.pdf.lines import Line, Phrase, is_number, lines_above_figures, lines_of
from tallystick.documents.pdf.page_breaks import PageTable, continues
from tallystick.documents.pdf.words import Word
from tallystick.documents.pdf.wrapped_cells import rows_by_write_order, with_wrapped_cells

# Two aligned lines may well be a footer, such as a bank's details below their labels.
_MIN_ROWS = 3


def unruled_tables(words: Iterable[Word], above: Sequence[PageTable]) -> Iterator[PageTable]:
    """The tables among a page's words. `above` are those of the page before.

    A table that runs on keeps its columns, even those that are empty on this page.
    """
    lines = with_wrapped_cells(lines_of(words))
    last_page, table = above[-1] if above else None, None
    for block in blocks_of(lines):
        split_close_cells(block)
        joined = [Doubt("joined", heading) for heading in ambiguous_headings(block)]
        cut_off = cell_remainder_above(block, lines) if last_page and last_page.reaches_foot else []
        found = (
            (last_page and cut_off and _continuation_of(last_page, cut_off + block))
            or (last_page and _continuation_of(last_page, block))
            # Two rows are too few for a new table, but may continue the one above.
            or (table and len(block) > 1 and _continuation_of(table, block))
            or _new_table(block)
        )
        if found:
            yield (table := found._replace(doubts=[*joined, *found.doubts]))


def _continuation_of(table: PageTable, block: list[Line]) -> PageTable | None:
    if not _fits_columns(block, table.starts):
        return None
    piece = _table(block, table.starts)
    return piece if continues(table.rows, piece.rows) else None


def _new_table(block: list[Line]) -> PageTable | None:
    full = [line.phrases for line in block if line.has_cells]
    # No one column need be full: a statement's amounts may be split between out and in.
    with_numbers = sum(any(is_number(e.text) for e in line.phrases) for line in block)
    if len(full) < _MIN_ROWS or with_numbers < max(2, len(full) / 2):
        return None
    usual = sorted(map(len, full))[len(full) // 2]
    starts = _column_starts([phrases for phrases in full if len(phrases) >= usual])
    # Details such as an account's number may come above the header.
    top = next((at for at, line in enumerate(block) if len(line.phrases) >= usual), 0)
    has_details = not block[top].has_figures and any(line.has_figures for line in block[:top])
    starts = _merge_heading_only_columns(block[top:] if has_details else block, starts)
    return _table(block, starts) if len(starts) > 1 else None


def _fits_columns(block: list[Line], starts: list[float]) -> bool:
    """Whether no two cells of a line fall into one column, and no figure straddles two."""
    for line in block:
        columns = [_column_of(each, starts) for each in line.phrases]
        figures = (each for each in line.phrases if is_number(each.text))
        straddles = any(bisect(starts[1:], e.left) != bisect(starts[1:], e.right) for e in figures)
        if straddles or len(set(columns)) < len(columns):
            return False
    return True


def _column_of(phrase: Phrase, starts: list[float]) -> int:
    return max(0, bisect(starts, (phrase.left + phrase.right) / 2) - 1)


def _column_starts(lines: list[list[Phrase]]) -> list[float]:
    """A column starts in the middle of each vertical gap in which no line has text."""
    phrases = sorted(chain(*lines), key=lambda phrase: phrase.left)
    starts, right = [phrases[0].left], phrases[0].right
    for phrase in phrases:
        if phrase.left > right:
            starts.append((right + phrase.left) / 2)
        right = max(right, phrase.right)
    return starts


def _merge_heading_only_columns(block: list[Line], starts: list[float]) -> list[float]:
    """The column starts, after joining a column that has only a heading to the next one.

    Short, right-aligned figures may not reach under a left-aligned heading, so that one column
    seems to be two.
    """
    header = len(lines_above_figures(block))
    filled: list[set[int]] = [set() for _ in starts]
    figures = [0] * len(starts)
    for at, line in enumerate(block):
        for phrase in line.phrases:
            filled[column := _column_of(phrase, starts)].add(at)
            figures[column] += at >= header and is_number(phrase.text)
    kept, last = starts[:1], filled[0]
    for column, (start, lines) in enumerate(zip(starts[1:], filled[1:], strict=True), 1):
        # A label such as "Subtotal" may sit below the heading, in a row that has no cell there.
        is_main = figures[column] > len(lines) / 2 or len(lines) >= len(last)
        has_only_labels = is_main and not figures[column - 1]
        is_lone = last and (max(last) < header or (min(last) < header and has_only_labels))
        if is_lone and last.isdisjoint(lines):
            last = last | lines
        else:
            kept, last = [*kept, start], lines
    return kept


def _table(block: list[Line], starts: list[float]) -> PageTable:
    rows: dict[Line, list[str]] = {}
    owners = rows_by_write_order(block)
    for line in block:
        row = rows.setdefault(owners.get(line, line), [""] * len(starts))
        for phrase in line.phrases:
            column = _column_of(phrase, starts)
            row[column] = f"{row[column]} {phrase.text}".lstrip()
    places = {line: at for at, line in enumerate(rows)}
    apart = [
        Doubt("apart", e.text, row=places[owners.get(e, e)]) for e in second_table_starts(block)
    ]
    words = [word for line in block for word in line.words]
    return PageTable(words, list(rows.values()), starts, apart)

"""The rows below a survey's header that describe its columns, and are not answers."""

import re
from collections.abc import Sequence
from itertools import takewhile

from tallystick.tables.columns.cell_kinds import VALUES, kind_of
from tallystick.tables.layout.header import Row, RowPattern

_MOST_ROWS = 2


def descriptions(header: Row, below: Sequence[Row], pattern: RowPattern) -> list[Row]:
    def describes(row: Row) -> bool:
        has_values = any(kind_of(row[column]) in VALUES for column in pattern.values)
        is_alike = _is_qualtrics(header, row, pattern) or _is_surveymonkey(header, row, pattern)
        return is_alike and not has_values

    return list(takewhile(describes, below[:_MOST_ROWS]))


def _is_qualtrics(header: Row, row: Row, pattern: RowPattern) -> bool:
    """Qualtrics has `Start Date` below `StartDate`, and then `{"ImportId":"startDate"}`."""
    names = [(_letters(header[column]), _letters(row[column])) for column in pattern.values]
    return sum(cell == name != "" or cell.startswith("importid") for name, cell in names) > 1


def _is_surveymonkey(header: Row, row: Row, pattern: RowPattern) -> bool:
    """SurveyMonkey has nothing below the id and the dates, and a word below every question."""
    used = sorted(pattern.used)
    empty = list(takewhile(lambda column: not row[column], used))
    questions = used[len(empty) :]
    kinds = [pattern.values.get(column) for column in empty]
    if not (kinds[:1] == ["number"] and "date" in kinds and all(row[c] for c in questions)):
        return False
    # The word is `Response` below each question, or else the question has a column for each choice.
    has_the_word = any(row[column].endswith("Response") for column in questions)
    return len(questions) > 1 and (has_the_word or not all(header[c] for c in questions))


def _letters(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).casefold()

"""Results and descriptions as plain text."""

from decimal import Decimal

import msgspec

from tallystick.core.spans import cut_before_number
from tallystick.core.wording import counted
from tallystick.documents.grid import cell_text
from tallystick.tables.results import ColumnSummary, TableSummary
from tallystick.tables.sql.quoting import identifier, literal

_MAX_USUAL_CHARS = 160
_MAX_CELL_CHARS = 500


def value_text(value: object) -> str:
    """The value as it is written in a saved table's cell. NULL is empty."""
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case Decimal():
            return format(value, "f")
        case float():
            return cell_text(value)
        case list() | dict() | tuple() | bytes():
            return msgspec.json.Encoder(decimal_format="number").encode(value).decode()
        case _:
            return str(value)


def line_text(value: object) -> str:
    """The value as one line of text, with no tabs."""
    return "NULL" if value is None else " ".join(value_text(value).replace("\t", " ").splitlines())


def short_text(value: object) -> str:
    """Like `line_text`, but a long text is truncated."""
    text = line_text(value)
    is_long = len(text) > _MAX_CELL_CHARS
    return text[: cut_before_number(text, _MAX_CELL_CHARS)] + "…" if is_long else text


def summary_lines(table: TableSummary) -> list[tuple[str, str]]:
    """A line for the table and one for each column, each as a pair of label and details."""
    head = f"Table {literal(table.name)}: ", counted(table.rows, "row")
    return [head, *map(_column_line, table.columns)]


def _column_line(column: ColumnSummary) -> tuple[str, str]:
    facts = [f"{column.empty:,} empty"] if column.empty else []
    if column.lowest:
        facts.append(f"{column.lowest} to {column.highest}")
    if column.usual:
        shown = [literal(line_text(column.usual[0]))]
        for value in column.usual[1:]:
            if len(", ".join(shown)) + len(value) > _MAX_USUAL_CHARS:
                break
            shown.append(literal(line_text(value)))
        such_as = "" if len(shown) == column.distinct else ", such as"
        facts.append(f"{counted(column.distinct, 'value')}{such_as}: {', '.join(shown)}")
    return f"- {identifier(column.name)} {column.type}{'; ' * bool(facts)}", "; ".join(facts)

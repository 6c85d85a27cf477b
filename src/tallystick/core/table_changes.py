"""How a CSV file or a workbook changed, in rows and cells."""

from msgspec import Struct

from tallystick.core.wording import counted

_CELL_CHARS = 200
_MOST_CELLS = 20


class RowShown(Struct, frozen=True):
    """`row` counts as the file does: from 1, with the header."""

    row: int
    cells: list[str]


class CellChange(Struct, frozen=True):
    """`row` is the row's number afterwards, and `label` its first cell."""

    row: int
    label: str
    column: str
    old: str
    new: str


class SheetChange(Struct, frozen=True, kw_only=True):
    """`added`, `removed` and `changed` hold only the first few. The counts are complete."""

    name: str
    kind: str
    columns_added: list[str]
    columns_removed: list[str]
    rows_added: int
    rows_removed: int
    cells_changed: dict[str, int]
    is_reordered: bool
    added: list[RowShown]
    removed: list[RowShown]
    changed: list[CellChange]

    @property
    def summary(self) -> str:
        cells = sum(self.cells_changed.values())
        columns = _joined(list(self.cells_changed), ", ")
        parts = [
            f"sheet {self.kind}" * (bool(self.name) and self.kind != "modified"),
            f"new column {_joined(self.columns_added, ', ')}" * bool(self.columns_added),
            f"column {_joined(self.columns_removed, ', ')} removed" * bool(self.columns_removed),
            f"{counted(self.rows_added, 'row')} added" * bool(self.rows_added),
            f"{counted(self.rows_removed, 'row')} removed" * bool(self.rows_removed),
            f"{counted(cells, 'cell')} changed in {columns}" * bool(cells),
            "rows or columns moved" * self.is_reordered,
        ]
        return "; ".join(filter(None, parts))


class TableDiff(Struct, frozen=True):
    """`sheets` are those that changed. A CSV file is one sheet, with no name."""

    sheets: list[SheetChange]
    note: str = ""

    def as_text(self, path: str) -> str:
        """The changes as text. Lines start as in a unified diff, so they get the same colours."""
        lines = []
        for sheet in self.sheets:
            lines.append(f"@@ {path}{f'#{_cell(sheet.name)}' * bool(sheet.name)}: {sheet.summary}")
            lines += _rows("-", sheet.removed, sheet.rows_removed)
            lines += _rows("+", sheet.added, sheet.rows_added)
            lines += [
                f"~ row {each.row} ({_cell(each.label)}), {_cell(each.column)}: "
                f"{_cell(each.old) or '(empty)'} → {_cell(each.new) or '(empty)'}"
                for each in sheet.changed
            ]
            if more := sum(sheet.cells_changed.values()) - len(sheet.changed):
                lines.append(f"~ … and {counted(more, 'more cell')}")
        if not self.sheets:
            lines.append(f"{path}: no cell's value changed")
        return "\n".join([*lines, *filter(None, [self.note]), ""])


def _rows(sign: str, shown: list[RowShown], count: int) -> list[str]:
    lines = [f"{sign} row {each.row}: {_joined(each.cells, ' | ')}" for each in shown]
    more = count - len(shown)
    return lines + [f"{sign} … and {counted(more, 'more row')}"] * bool(more)


def _joined(cells: list[str], separator: str) -> str:
    more = [f"… {len(cells) - _MOST_CELLS} more"] * (len(cells) > _MOST_CELLS)
    return separator.join([*map(_cell, cells[:_MOST_CELLS]), *more])


def _cell(text: str) -> str:
    """Cut between words, since part of a key would escape the redaction that follows."""
    text = " ⏎ ".join(text.splitlines())
    return text if len(text) <= _CELL_CHARS else text[:_CELL_CHARS].rpartition(" ")[0] + "…"

"""Any workbook, Word file or PDF as passages of text."""

import os
from collections.abc import Iterator
from typing import BinaryIO

from tallystick.core import suffixes
from tallystick.core.evidence import SheetRow
from tallystick.documents.grid import Grid, cell_text, column_letters
from tallystick.documents.passage import Passage

SUFFIXES = suffixes.WORKBOOK + suffixes.WORD + suffixes.PDF
PDF_SIGNATURE = b"%PDF-"


def is_document(file: BinaryIO, name: str) -> bool:
    """Whether the file is a workbook, Word file or PDF. Plain text named .xls is not."""
    file.seek(0)
    head = file.read(512)
    is_text_export = name.lower().endswith(".xls") and b"\0" not in head
    return head.startswith(PDF_SIGNATURE) or (
        name.lower().endswith(SUFFIXES) and not is_text_export
    )


def read_passages(file: BinaryIO, name: str) -> Iterator[Passage]:
    """The format follows from `name`. Each reader is imported only when it is needed."""
    suffix = os.path.splitext(name)[1].lower()
    if suffix in suffixes.WORKBOOK:
        from tallystick.documents.workbook import Workbook

        workbook = Workbook(file, name)
        for sheet in workbook.sheets:
            yield from _sheet_passages(workbook.read(sheet))
    elif suffix in suffixes.WORD:
        from tallystick.documents import word

        yield from word.read_passages(file, name)
    else:
        from tallystick.documents.pdf import reader as pdf

        yield from pdf.read_passages(file, name)


def _sheet_passages(grid: Grid) -> Iterator[Passage]:
    yield Passage(f'[Sheet "{grid.name}"{", hidden" if grid.is_hidden else ""}]')
    uncalculated, struck = set(grid.uncalculated), set(grid.struck)
    for index in range(len(grid.rows)):
        cells = [
            "[formula with no stored value]"
            if (index, column) in uncalculated
            else _shown(grid, index, column)
            for column in range(len(grid.rows[index]))
        ]
        if struck:
            cells = [
                f"[struck out: {c}]" if (index, at) in struck else c for at, c in enumerate(cells)
            ]
        first = next((column for column, cell in enumerate(cells) if cell), None)
        if first is not None:
            start = f"{column_letters(first)}{index + 1}"
            text = "\t".join(cells[first:]).rstrip("\t")
            place = SheetRow(grid.name, index + 1, first + 1)
            yield Passage(f"[{start}] ", text, place, f"{grid.name}!{start}")


def _shown(grid: Grid, row: int, column: int) -> str:
    cell = grid.rows[row][column]
    form = grid.formats[column][row] if column in grid.formats else None
    if form is None or isinstance(cell, bool) or not isinstance(cell, int | float):
        return " ".join(cell_text(cell).split())
    change = form.change.of(cell) if form.change else ""
    remark = f" [shown {change}]" if change else ""
    if form.is_percent:
        return f"{cell_text(cell * 100.0)}%{remark}"
    number = cell_text(cell).zfill(form.zero_padding)
    return " ".join(filter(None, [number, form.currency, form.side])) + remark

"""CSV and similar files, with any separator and encoding."""

import csv
import os
from dataclasses import replace
from functools import cached_property

from msgspec import structs

from tallystick.documents.errors import Unreadable
from tallystick.tables.build import build_table
from tallystick.tables.formats import large_delimited
from tallystick.tables.formats.dialect import Lines, find_separator, split_lines
from tallystick.tables.formats.dialect_notes import NOT_TEXT, dialect_notes, ragged_warnings
from tallystick.tables.formats.source import Source
from tallystick.tables.layout.extract import extract
from tallystick.tables.layout.main_table import choose_section, range_parts
from tallystick.tables.layout.sections import Section, find_sections
from tallystick.tables.names import split_range
from tallystick.tables.table import Table
from tallystick.workspace.text import form_of

MAX_SMALL_BYTES = 2 * 2**20
"""Up to this size Python looks at every row. Past it, Python looks only at the file's two ends."""


class DelimitedReader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._is_large = os.fstat(source.file.fileno()).st_size > MAX_SMALL_BYTES

    def parts(self) -> list[str]:
        return [""] if self._is_large else range_parts(self._layout[1]) or [""]

    def read(self, part: str) -> Table:
        path = self._source.path
        name, area = split_range(part)
        if name or (area and self._is_large):
            raise self._source.no_parts_error()
        if self._is_large:
            return large_delimited.read(self._source)
        lines, sections, separator, notes = self._layout
        if not sections:
            raise Unreadable(path, "it is empty")
        section, remarks, warnings = choose_section(lines.rows, sections, area, f"{path}#")
        raw = extract(self._source.engine, lines.rows, lines.numbers, section, "line")
        raw.part, raw.separator = part.upper(), separator
        raw.notes = [*notes, *raw.notes, *remarks]
        raw.warnings += warnings
        table = build_table(self._source, raw)
        # A row that was set aside, such as a trailer, may have any number of cells.
        aside = set(table.total_rows)
        kept = replace(section, data=[at for at in section.data if lines.numbers[at] not in aside])
        ragged = ragged_warnings(lines, kept, separator)
        return structs.replace(table, warnings=(*table.warnings, *ragged))

    @cached_property
    def _layout(self) -> tuple[Lines, list[Section], str, list[str]]:
        self._source.file.seek(0)
        data = self._source.file.read()
        form = form_of(data)
        if form is None:
            raise Unreadable(self._source.path, NOT_TEXT)
        text = form.decode(data)
        separator = find_separator(text)
        try:
            lines = split_lines(text, separator)
        except csv.Error as error:
            raise Unreadable(self._source.path, f"it is not valid CSV: {error}") from None
        spanning = {index for index, width in enumerate(lines.widths) if width == 1}
        sections = find_sections(lines.rows, spanning=spanning)
        return lines, sections, separator, dialect_notes(form, separator)

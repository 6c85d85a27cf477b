"""A large CSV file. Python finds the layout from its two ends, and DuckDB reads the rows."""

import csv
from dataclasses import replace

import duckdb

from tallystick.core.wording import rows_named
from tallystick.documents.errors import Unreadable
from tallystick.tables.build import finish_table
from tallystick.tables.columns.convert import Converted
from tallystick.tables.formats.dialect import (
    AS_FORMULA,
    MAX_CELL_CHARS,
    Lines,
    find_separator,
    split_lines,
)
from tallystick.tables.formats.dialect_notes import TOO_MANY_CELLS, dialect_notes, ragged_warnings
from tallystick.tables.formats.large_text import LargeText, open_large_text
from tallystick.tables.formats.line_numbers import number_rows
from tallystick.tables.formats.sampling import SAMPLE_ROWS, type_from_sample
from tallystick.tables.formats.source import Source
from tallystick.tables.layout.extract import extract
from tallystick.tables.layout.footers import is_note
from tallystick.tables.layout.header import Row, pattern_of
from tallystick.tables.layout.sections import Section, find_sections
from tallystick.tables.sql.errors import first_sentence
from tallystick.tables.sql.quoting import literal
from tallystick.tables.table import RawTable, Table

_IS_DATA = "odd IS NULL OR odd = 'wide'"
_MAX_LISTED_ROWS = 1000
_MAX_LINE_BYTES = MAX_CELL_CHARS // 8


def read(source: Source) -> Table:
    try:
        return _read(source, open_large_text(source))
    except (duckdb.InvalidInputException, csv.Error) as error:
        raise Unreadable(source.path, f"it is not valid CSV: {first_sentence(error)}") from None


def _read(source: Source, text: LargeText) -> Table:
    engine = source.engine
    separator = find_separator(text.head)
    head = split_lines(text.head, separator)
    sections = find_sections(head.rows)
    if not sections:
        raise Unreadable(source.path, "it starts with nothing but empty rows")
    section = sections[-1]
    sample = replace(section, data=section.data[:SAMPLE_ROWS], continued=[], repeats=[])
    sample.remarks = [index for index in section.remarks if index < section.header.start]
    raw = extract(engine, head.rows, head.numbers, sample, "line")
    raw.separator, raw.notes = separator, dialect_notes(text.form, separator) + raw.notes
    raw.has_tabs_or_breaks = text.has_quotes or (text.has_tabs and separator != "\t")
    raw.warnings += ragged_warnings(head, sample, separator)
    skipped = head.numbers[min(section.header.stop, len(head.rows) - 1)] - 1
    if len(sections) > 1:
        raw.warnings.append(
            f"the tables above line {head.numbers[section.header.start]} were not read"
        )
    others = [head.rows[index] for index in (*section.header, *sample.remarks)]
    others += _notes_below(text, separator, head, section)
    cells = _cells_sql(text, separator, skipped, section, len(head.rows[0]), others)

    readings, conventions, converted = type_from_sample(source, raw, cells, _IS_DATA)
    converted, row = number_rows(engine, text, skipped, converted, raw)
    count, kept = _report_odd_rows(source, raw, converted, row)
    return finish_table(
        source, raw, readings, conventions, replace(converted, rows=count), row, kept
    )


def _notes_below(text: LargeText, separator: str, head: Lines, section: Section) -> list[Row]:
    pattern = pattern_of([head.rows[index] for index in section.data])
    tail = split_lines(text.tail, separator)
    width = len(head.rows[0])
    notes = []
    for cells, count in zip(reversed(tail.rows), reversed(tail.widths), strict=True):
        row = (cells + [""] * width)[:width]
        if any(row) and not (is_note(row, pattern) or count == 1 < len(section.columns)):
            break
        notes.append(row)
    return [row for row in notes if any(row)]


def _cells_sql(
    text: LargeText, separator: str, skipped: int, section: Section, width: int, others: list[Row]
) -> str:
    """A query for all the file's rows, with a column `odd` that is NULL for plain data.

    Otherwise `odd` is 'blank', 'wide' (too many cells) or 'aside' (equal to one of `others`). Such
    rows are not dropped, so that each row's line number still follows from its position.
    """
    fields = ", ".join(f"f{at}: 'VARCHAR'" for at in range(width + 1))
    file = (
        f"read_csv({literal(text.path)}, auto_detect = false, header = false, skip = {skipped}, "
        f"delim = {literal(separator)}, quote = '\"', escape = '\"', columns = {{{fields}}}, "
        f"null_padding = true, strict_mode = false, max_line_size = {_MAX_LINE_BYTES}, "
        f"buffer_size = {2 * _MAX_LINE_BYTES}, hive_partitioning = false, compression = 'none'"
        f"{', parallel = false' if text.has_quotes else ''})"
    )
    cases = " ".join(f"WHEN {_equals_row_sql(row)} THEN 'aside'" for row in others)
    is_blank = " AND ".join(f"f{at} IS NULL" for at in section.columns)
    unnamed = (at for at in range(width + 1) if at not in section.columns)
    is_wide = " OR ".join(f"f{at} IS NOT NULL" for at in unnamed)
    odd = f"CASE WHEN {is_blank} THEN 'blank' WHEN {is_wide} THEN 'wide' {cases} END"
    cell = "f{}"
    if AS_FORMULA.search(text.head):
        cell = rf"regexp_replace({cell}, '^{AS_FORMULA.pattern}$', '\1')"
    cells = ", ".join(f"{cell.format(at)} AS c{index}" for index, at in enumerate(section.columns))
    return f"SELECT odd, {cells} FROM (SELECT *, {odd} AS odd FROM {file})"


def _equals_row_sql(row: Row) -> str:
    # Trimming is slow, so a cheap test on the row's first text comes before it.
    gate = next(f"contains(f{at}, {literal(cell)})" for at, cell in enumerate(row) if cell)
    tests = (
        f"trim(f{at}) = {literal(cell)}" if cell else f"f{at} IS NULL"
        for at, cell in enumerate(row)
    )
    return f"CASE WHEN {gate} THEN {' AND '.join(tests)} END"


def _report_odd_rows(
    source: Source, raw: RawTable, converted: Converted, row: str
) -> tuple[int, str]:
    """Notes the odd rows. Returns the count of data rows, and the condition that picks them."""
    found = source.engine.rows(
        f"SELECT odd, count(*), min({row}, {_MAX_LISTED_ROWS}) FROM {converted.source} "
        "WHERE odd IS NOT NULL GROUP BY odd"
    )
    left_out = 0
    for kind, count, lines in found:
        if kind == "wide":
            raw.warnings.append(TOO_MANY_CELLS.format(rows_named("line", lines)))
            continue
        left_out += count
        if kind == "aside":
            raw.notes.append(
                f"set aside as notes or repeats of the header: {rows_named('line', lines)}"
            )
    return converted.rows - left_out, _IS_DATA if left_out else "true"

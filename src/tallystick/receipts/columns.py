"""Telling the commas between a table's cells from those inside a number."""

import re

_TABLE_SUFFIXES = (".csv", ".json", ".jsonl", ".ndjson")
_BARE_COMMA = re.compile(r",(?:[^0-9\s]|(?<![0-9],)[0-9]|(?<=\.[0-9],)[0-9]|(?<=\.[0-9]{2},)[0-9])")
_SAMPLE = 2_000


def split_cells(text: str) -> str:
    """Turn each comma outside double quotes into a tab."""
    if '"' not in text:
        return text.replace(",", "\t")
    pieces = text.split('"')
    pieces[::2] = [piece.replace(",", "\t") for piece in pieces[::2]]
    return '"'.join(pieces)


def with_cells_split(text: str, name: str = "") -> str:
    """The same text at the same offsets, with tabs for the commas that separate values."""
    if "," not in text:
        return text
    rows = text[:_SAMPLE].splitlines()
    # A spreadsheet that writes decimal commas separates its cells with something else.
    if any(2 * sum(mark in row for row in rows) > len(rows) for mark in ";\t"):
        return text
    is_table = name.lower().endswith(_TABLE_SUFFIXES) or text.startswith(('{"', '[{"'))
    if is_table and '"' not in text:
        return split_cells(text)
    # Line by line, so that a page which starts inside quotes spoils one row only.
    lines = text.split("\n")
    commas_above = 0
    for index, line in enumerate(lines):
        commas = line.count(",")
        continues = commas == commas_above and ": " not in line
        if commas and (is_table or continues or (", " not in line and _BARE_COMMA.search(line))):
            lines[index], commas_above = split_cells(line), commas
        else:
            commas_above = 0
    return "\n".join(lines)

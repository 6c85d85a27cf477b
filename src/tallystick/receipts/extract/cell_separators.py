"""Telling the commas between a table's cells from those inside a number."""

from tallystick.core import suffixes
from tallystick.core.lazy_pattern import lazy_pattern

_TABLE_SUFFIXES = (".csv", *suffixes.JSON)
_BARE_COMMA = lazy_pattern(
    r",(?:[^0-9\s]|(?<![0-9],)[0-9]"
    r"|(?<=\.[0-9],)(?<!Rs\..,)[0-9]|(?<=\.[0-9]{2},)(?<!Rs\...,)[0-9])"
)
_OTHER_SEPARATORS = ";\t|"
_SAMPLE = 2_000


def split_cells(text: str) -> str:
    """Turn each comma outside double quotes into a tab."""
    if '"' not in text:
        return text.replace(",", "\t")
    pieces = text.split('"')
    pieces[::2] = '"'.join(pieces[::2]).replace(",", "\t").split('"')
    return '"'.join(pieces)


def with_cells_split(text: str, name: str = "") -> str:
    """The text with tabs for the commas that separate values. Offsets stay the same."""
    if "," not in text:
        return text
    if _has_other_separator(text[:_SAMPLE]):
        return text
    is_table = name.lower().endswith(_TABLE_SUFFIXES) or text.startswith(('{"', '[{"'))
    # A page of a long file may start or end inside quotes, so it may need splitting line by line.
    if is_table and all(part.count('"') % 2 == 0 for part in text.partition("\n")):
        return split_cells(text)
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


def _has_other_separator(sample: str) -> bool:
    """Whether cells are separated by something other than commas, as they are with decimal commas.

    Only most rows need the separator, since a title or a note may come above the header.
    """
    if not any(mark in sample for mark in _OTHER_SEPARATORS):
        return False
    rows = [row for row in "".join(sample.split('"')[::2]).split("\n") if row.strip()]
    separated = max(sum(mark in row for row in rows) for mark in _OTHER_SEPARATORS)
    return separated > max(1, len(rows) / 2)

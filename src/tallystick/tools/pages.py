"""One page of a file's text, with the places that its parts come from."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TextIO

from msgspec.structs import replace

from tallystick.core.evidence import Lines, SheetRow, Span
from tallystick.core.spans import cut_after_number, cut_before_number
from tallystick.documents.passage import Passage

_SKIP_CHARS = 2**20


@dataclass(frozen=True, slots=True)
class Page:
    """`skipped` is less than the offset that was asked for if the file is shorter than that."""

    text: str
    spans: tuple[Span, ...]
    skipped: int
    reached_end: bool


def text_page(reader: TextIO, offset: int, limit: int) -> Page:
    skipped, line, before = 0, 1, ""
    while skipped < offset and (chunk := reader.read(min(_SKIP_CHARS, offset - skipped))):
        skipped, line, before = skipped + len(chunk), line + chunk.count("\n"), chunk[-1]
    text, after = reader.read(limit), reader.read(1)
    start, end = _trim_split_numbers(before + text + after, len(before), len(before) + len(text))
    spans = (Span(start - len(before), end - len(before), Lines(line)),) * (start < end)
    return Page(text, spans, skipped, not after)


def lines_page(reader: TextIO, first: int, last: int | None, limit: int) -> tuple[Page, int]:
    """A page of whole lines, unless one is longer than a page, and the last line's number."""
    skipped, count, is_whole = 0, 0, True
    while (count < first - 1 or not is_whole) and (chunk := reader.readline(_SKIP_CHARS)):
        skipped, count, is_whole = skipped + len(chunk), count + is_whole, chunk.endswith("\n")
    text = ""
    while (line := reader.readline(limit + 1)) and count != last:
        if len(text) + len(line) > limit:
            if not text:
                text, count = line[: cut_before_number(line, limit) or limit], count + 1
            break
        text, count = text + line, count + 1
    return Page(text, (Span(0, len(text), Lines(first)),) * bool(text), skipped, not line), count


def document_page(passages: Iterable[Passage], offset: int, limit: int) -> Page:
    """The page ends with a whole row or paragraph, unless a single one is longer than a page."""
    pieces: list[str] = []
    spans: list[Span] = []
    position, stop = 0, offset + limit
    for passage in passages:
        line = passage.line
        first, last = max(0, offset - position), min(len(line), stop - position)
        if first < len(line):
            if last < len(line) and pieces:
                return Page("".join(pieces), tuple(spans), offset, False)
            pieces.append(line[first:last])
            start, end = _trim_split_numbers(
                line, max(first, len(passage.label)), min(last, len(line) - 1)
            )
            place = passage.place
            if isinstance(place, SheetRow):
                place = replace(place, first_column=place.first_column + line.count("\t", 0, start))
            shift = position - offset
            spans += [Span(start + shift, end + shift, place)] * (start < end)
            if last < len(line):
                return Page("".join(pieces), tuple(spans), offset, False)
        position += len(line)
    return Page("".join(pieces), tuple(spans), min(offset, position), True)


def _trim_split_numbers(text: str, start: int, end: int) -> tuple[int, int]:
    """Narrow a span to leave out a number that the page's edge cuts: half a number is not data."""
    return cut_after_number(text, start), cut_before_number(text, end)

"""Searching the workspace's text files and documents, in bounded time."""

import time
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, TextIO

import regex
from msgspec.structs import replace

from tallystick.core.errors import ToolError
from tallystick.core.evidence import Evidence, FileVersion, Lines, Place, SheetRow, Span
from tallystick.core.messages import Outcome
from tallystick.core.spans import cut_after_number, cut_before_number
from tallystick.core.tool import ToolContext
from tallystick.core.wording import listed, quoted
from tallystick.documents.errors import Unreadable
from tallystick.documents.passage import Passage
from tallystick.documents.text import is_document, read_passages
from tallystick.tables.names import format_of
from tallystick.tools.marked_text import MarkedText
from tallystick.tools.search_pattern import compile_pattern
from tallystick.tools.search_prefilter import required_text
from tallystick.tools.search_walk import Walk
from tallystick.workspace.paths import Workspace
from tallystick.workspace.text import form_of_file
from tallystick.workspace.versions import version_of

MAX_SECONDS = 30.0
MAX_MATCHES = 200
MAX_CONTEXT = 50
MAX_PATTERN_CHARS = 2_000

_MATCH_SECONDS = 2.0
_BLOCK_CHARS = 2**20
_SHOWN_CHARS = 240


_Line = tuple[int, int, int]
"""Where a line starts, where its first match does, and where the line ends."""


class _Match(NamedTuple):
    """A line of the result, whose `data` came from `place` in the file."""

    path: str
    label: str
    data: str = ""
    ending: str = ""
    place: Place | None = None
    is_match: bool = True


def search_workspace(context: ToolContext, pattern: str, glob: str, around: int = 0) -> Outcome:
    """Each match comes with the lines `around` it."""
    if not 0 <= around <= MAX_CONTEXT:
        raise ToolError(f"context counts lines, from 0 to {MAX_CONTEXT}.")
    if max(len(pattern), len(glob)) > MAX_PATTERN_CHARS:
        raise ToolError(f"a pattern or glob may have up to {MAX_PATTERN_CHARS} characters.")
    search = _Search(Workspace.of(context), pattern, glob, around, context.max_chars)
    text, count = MarkedText(), 0
    spans: dict[str, list[Span]] = {}
    try:
        for path, label, data, ending, place, is_match in search.results():
            is_full = text.length + len(label + data + ending) >= context.max_chars
            if (is_match and count == MAX_MATCHES) or (text.length and is_full):
                search.notes.append("There are more matches. Narrow the pattern or the glob.")
                break
            text.add(label)
            spans.setdefault(path, []).extend([text.add_data(data, place)] if data else [])
            text.add(ending + "\n")
            count += is_match
    except TimeoutError:
        stopped = (
            f'search took too long, and was stopped at "{search.walk.reached}". '
            "Use a simpler pattern, a narrower glob, or a Python script."
        )
        if not count:
            raise ToolError(f"the {stopped}") from None
        search.notes.append(f"There may be more matches: the {stopped}")
    if not count:
        text.add("No matches found.\n")
    if left_out := search.walk.left_out:
        search.notes.append(
            f"What .gitignore names was not searched, nor environments and caches: "
            f"{listed(left_out)}. To search one, name it in glob."
        )
    for reason, paths in search.skipped.items():
        search.notes.append(f"Skipped {listed([quoted(path) for path in paths])}, as {reason}.")
    text.add("\n".join(f"[{note}]" for note in search.notes))
    evidence = (
        Evidence("file", path, tuple(each), search.version(path), is_partial=True)
        for path, each in spans.items()
    )
    return Outcome(str(text), evidence=tuple(evidence))


class _Search:
    """`skipped` has the files that were not searched, by the reason why."""

    def __init__(
        self, workspace: Workspace, pattern: str, glob: str, around: int, page_chars: int
    ) -> None:
        self.skipped: dict[str, list[str]] = {}
        self._workspace = workspace
        self._around = around
        self._page_chars = page_chars
        self._deadline = time.monotonic() + MAX_SECONDS
        self._lists_names = not pattern
        self._pattern, self.notes = compile_pattern(pattern)
        self._required = required_text(self._pattern.pattern)
        may_match = None if self._lists_names else self._may_match
        self.walk = Walk(workspace, glob, may_match, self._time_left, self._could_not_read)

    def results(self) -> Iterator[_Match]:
        for path in self.walk:
            try:
                yield from [_Match(path, path)] if self._lists_names else self._matches(path)
            except TimeoutError:
                raise
            except Unreadable as error:
                self.skipped.setdefault(error.reason.rstrip("."), []).append(path)
            except OSError as error:
                self._could_not_read(path, error)

    def version(self, path: str) -> tuple[FileVersion, ...]:
        """Empty for a file that was only listed, or that is gone by now."""
        if not self._lists_names:
            with suppress(OSError), self._workspace.open(path) as file:
                return (FileVersion(path, version_of(file)),)
        return ()

    def _may_match(self, data: bytes) -> bool:
        """A prefilter on the raw bytes. It can rule out only plain UTF-8, which most files are."""
        if b"\0" in data or data.startswith((b"%PDF", BOM_UTF8)):
            return True
        if self._required and self._required.is_missing_from(data):
            return False
        if len(data) > _BLOCK_CHARS:
            return True
        try:
            text = data.decode()
        except UnicodeError:
            return True
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        return self._search(text, 0, len(text)) is not None

    def _matches(self, path: str) -> Iterator[_Match]:
        with self._workspace.open(path) as file:
            if is_document(file, path):
                self._time_left()
                yield from self._in_document(path, read_passages(file, path))
            elif form := form_of_file(file):
                yield from self._in_text(path, form.reader(file))
            elif not path.endswith(".pyc"):
                kind = "a database or table: use query_tables" if format_of(path) else "not text"
                raise Unreadable(path, f"it is {kind}")

    def _in_text(self, path: str, reader: TextIO) -> Iterator[_Match]:
        number, offset = 1, 0
        while block := reader.read(_BLOCK_CHARS) + reader.readline(_BLOCK_CHARS):
            counted = 0
            for line, is_match in _with_context(block, self._matching_lines(block), self._around):
                number += block.count("\n", counted, line[0])
                counted, mark = line[0], ":" if is_match else "-"
                label = f"{path}{mark}{number}{mark} "
                match = _Match(path, label, place=Lines(number), is_match=is_match)
                yield self._shown(match, block, line, offset)
            number += block.count("\n", counted)
            offset += len(block)

    def _in_document(self, path: str, passages: Iterator[Passage]) -> Iterator[_Match]:
        offset = 0
        for passage in passages:
            match = _Match(path, f"{path}#{passage.where}: ", place=passage.place)
            for line in self._matching_lines(passage.text):
                yield self._shown(match, passage.text, line, offset + len(passage.label))
            offset += len(passage.line)

    def _shown(self, match: _Match, text: str, line: _Line, offset: int) -> _Match:
        """A long line is cut to the text around its match, but never inside a number."""
        first, found, last = line
        start, end = first, last
        if last - first > _SHOWN_CHARS:
            start = max(first, found - _SHOWN_CHARS // 3)
            start = min(found, cut_after_number(text, start))
            end = min(last, start + _SHOWN_CHARS)
            end = max(found + 1, start + cut_before_number(text[start : end + 1], end - start))
        place = match.place
        if isinstance(place, SheetRow):
            place = replace(place, first_column=place.first_column + text.count("\t", first, start))
        hint = f"  [offset={offset + start}]" * (offset + found >= self._page_chars)
        label = match.label + "…" * (start > first)
        ending = "…" * (end < last) + hint * match.is_match
        return _Match(match.path, label, text[start:end], ending, place, match.is_match)

    def _matching_lines(self, block: str) -> Iterator[_Line]:
        position = 0
        while position < len(block):
            match = self._search(block, position, len(block))
            if match is None:
                return
            start = block.rfind("\n", 0, match.start()) + 1
            end = block.find("\n", match.start())
            end = len(block) if end < 0 else end
            # `\s` and `[^x]` cross line ends, but a match must lie within one line.
            if match.end() > end:
                match = self._search(block, start, end)
            if match and start < len(block):
                yield start, match.start(), end
            position = end + 1

    def _search(self, block: str, start: int, end: int) -> regex.Match[str] | None:
        timeout = min(_MATCH_SECONDS, self._time_left())
        try:
            return self._pattern.search(block, start, end, concurrent=True, timeout=timeout)
        except MemoryError:
            raise TimeoutError from None

    def _time_left(self) -> float:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError
        return left

    def _could_not_read(self, path: str, error: OSError) -> None:
        if len(self.notes) < 5:
            self.notes.append(f'Could not read "{path}": {error.strerror}.')


def _with_context(
    block: str, matches: Iterator[_Line], around: int
) -> Iterator[tuple[_Line, bool]]:
    """Each matching line and its neighbours, once, with whether it is a match."""
    shown, trailing = 0, 0

    def lines(start: int, stop: int, most: int) -> Iterator[tuple[_Line, bool]]:
        nonlocal shown
        for _ in range(most):
            if start < stop:
                end = found if (found := block.find("\n", start)) >= 0 else len(block)
                yield (start, start, end), False
                shown = start = end + 1

    for match in matches:
        yield from lines(shown, match[0], trailing)
        first = match[0]
        for _ in range(around):
            first = block.rfind("\n", 0, max(0, first - 1)) + 1
        yield from lines(max(first, shown), match[0], around)
        yield match, True
        shown, trailing = match[2] + 1, around
    yield from lines(shown, len(block), trailing)

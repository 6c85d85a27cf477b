"""Searching the workspace's text files, in bounded time."""

import re
import stat
import time
import unicodedata
from collections.abc import Iterator

import regex

from tallystick.core.errors import ToolError
from tallystick.core.tool import ToolContext
from tallystick.tools.gitignore import Rule, glob_rules, ignore_rules, is_ignored, is_selected
from tallystick.workspace.folder import is_folder
from tallystick.workspace.names import is_secret, join
from tallystick.workspace.paths import Workspace
from tallystick.workspace.text import form_of_file, text_of

MAX_SECONDS = 10.0
MAX_MATCHES = 200
MAX_PATTERN_CHARS = 2_000

_MATCH_SECONDS = 2.0
_BLOCK_CHARS = 2**20
_LARGE_BYTES = 16 * 2**20
_SHOWN_CHARS = 240
_MAX_IGNORE_BYTES = 2**20
_MAX_UNROLLED = 1_000_000
_REPEAT = re.compile(r"([)}]?)\{(\d+)")


def search_workspace(context: ToolContext, pattern: str, glob: str) -> str:
    if max(len(pattern), len(glob)) > MAX_PATTERN_CHARS:
        raise ToolError(f"a pattern or glob may have up to {MAX_PATTERN_CHARS} characters.")
    search = _Search(Workspace(context.workspace, context.home), context.max_chars)
    lines: list[str] = []
    room = context.max_chars
    try:
        for line in search.results(pattern, glob):
            room -= len(line) + 1
            if len(lines) == MAX_MATCHES or (lines and room < 0):
                search.notes.append("There are more matches. Narrow the pattern or the glob.")
                break
            lines.append(line)
    except TimeoutError:
        stopped = (
            f'search took too long, and was stopped at "{search.reached}". '
            "Use a simpler pattern, a narrower glob, or a Python script."
        )
        if not lines:
            raise ToolError(f"the {stopped}") from None
        search.notes.append(f"There may be more matches: the {stopped}")
    if not lines and search.ignored:
        search.notes.append("What .gitignore names was not searched.")
    return "\n".join([*(lines or ["No matches found."]), *(f"[{note}]" for note in search.notes)])


class _Search:
    def __init__(self, workspace: Workspace, page_chars: int) -> None:
        self.notes: list[str] = []
        self.ignored = False
        self.reached = "."
        self._workspace = workspace
        self._page_chars = page_chars
        self._deadline = time.monotonic() + MAX_SECONDS

    def results(self, pattern: str, glob: str) -> Iterator[str]:
        compiled = self._compile(pattern) if pattern else None
        wanted = glob_rules(glob)
        for path in self._files():
            self.reached = path
            if not is_selected(path, wanted):
                continue
            try:
                yield from self._matches(path, compiled) if compiled else [path]
            except TimeoutError:
                raise
            except OSError as error:
                self._could_not_read(path, error)

    def _compile(self, pattern: str) -> regex.Pattern[str]:
        if _unrolled_length(pattern) > _MAX_UNROLLED:
            raise ToolError("the pattern's {n} counts are too large. Use + or * instead.")
        try:
            return regex.compile(_however_accented(pattern), regex.MULTILINE, cache_pattern=False)
        except (regex.error, RecursionError, ValueError, KeyError) as error:
            self.notes.append(f"Searched as plain text, not as a regular expression: {error}.")
            return regex.compile(regex.escape(pattern))

    def _files(self) -> Iterator[str]:
        """Large files come last, so that one of them can't use up the time of all the others."""
        large: list[tuple[int, str]] = []
        folders: list[tuple[str, list[Rule]]] = [(".", [])]
        while folders:
            folder, rules = folders.pop()
            try:
                entries = self._workspace.entries(folder)
                if any(name == ".gitignore" and stat.S_ISREG(i.st_mode) for name, i in entries):
                    with self._workspace.open(join(folder, ".gitignore")) as file:
                        text = text_of(file.read(_MAX_IGNORE_BYTES))
                    rules = rules + ignore_rules(folder, text or "")
            except OSError as error:
                self._could_not_read(folder, error)
                continue
            below = []
            for name, info in entries:
                self._time_left()
                path = join(folder, name)
                if name == ".git":
                    continue
                if is_ignored(path + "/" * is_folder(info), rules):
                    self.ignored = True
                elif is_folder(info):
                    below.append((path, rules))
                elif stat.S_ISREG(info.st_mode) and not is_secret(name):
                    if info.st_size > _LARGE_BYTES:
                        large.append((info.st_size, path))
                    else:
                        yield path
            folders += reversed(below)
        yield from (path for _, path in sorted(large))

    def _matches(self, path: str, pattern: regex.Pattern[str]) -> Iterator[str]:
        with self._workspace.open(path) as file:
            form = form_of_file(file)
            if form is None:
                return
            reader = form.reader(file)
            number, offset = 1, 0
            while block := reader.read(_BLOCK_CHARS) + reader.readline(_BLOCK_CHARS):
                counted = 0
                for start, found, end in self._matching_lines(block, pattern):
                    number += block.count("\n", counted, start)
                    counted = start
                    if end - start > _SHOWN_CHARS:
                        start = max(start, found - _SHOWN_CHARS // 3)
                    shown = block[start : min(end, start + _SHOWN_CHARS)]
                    shown = "…" * (start > counted) + shown + "…" * (end > start + _SHOWN_CHARS)
                    far = offset + found >= self._page_chars
                    yield f"{path}:{number}: {shown}" + f"  [offset={offset + start}]" * far
                number += block.count("\n", counted)
                offset += len(block)

    def _matching_lines(
        self, block: str, pattern: regex.Pattern[str]
    ) -> Iterator[tuple[int, int, int]]:
        """Where each line starts, where its first match does, and where it ends."""
        position = 0
        while position < len(block):
            match = self._search(pattern, block, position, len(block))
            if match is None:
                return
            start = block.rfind("\n", 0, match.start()) + 1
            end = block.find("\n", match.start())
            end = len(block) if end < 0 else end
            # `\s` and `[^x]` cross line ends, but a match must lie within one line.
            if match.end() > end:
                match = self._search(pattern, block, start, end)
            if match and start < len(block):
                yield start, match.start(), end
            position = end + 1

    def _search(
        self, pattern: regex.Pattern[str], block: str, start: int, end: int
    ) -> regex.Match[str] | None:
        timeout = min(_MATCH_SECONDS, self._time_left())
        try:
            return pattern.search(block, start, end, concurrent=True, timeout=timeout)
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


def _however_accented(pattern: str) -> str:
    """An accent may be saved as a character of its own, as macOS does. A `[…]` can't hold both."""
    apart = unicodedata.normalize("NFD", pattern)
    return pattern if apart == pattern or "[" in pattern else f"{pattern}|{apart}"


def _unrolled_length(pattern: str) -> int:
    """An upper bound. Compiling has no timeout, and writes out `(a{999}){999}` in full."""
    longest, nested = 1, 1
    for closes_group, count in _REPEAT.findall("".join(pattern.split())):
        # A comment could hide what a count follows.
        if closes_group or "#" in pattern:
            nested *= max(1, int(count))
        else:
            longest = max(longest, int(count))
    return len(pattern) * longest * nested

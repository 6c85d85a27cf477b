"""Replacing an exact piece of a text, and saying what is near when that fails."""

import difflib
import re
import unicodedata
from itertools import chain, islice, repeat

from tallystick.core.errors import ToolError
from tallystick.workspace.text import LINE_END

_SHOWN_MATCHES = 5
_SHOWN_LINES = 12
_SHOWN_CHARS = 200
_COMPARED_LINES = 20_000


def replace(
    text: str, old: str, new: str, *, everywhere: bool, line_end: str, given: str
) -> tuple[str, int]:
    """The new text and the number of replacements. Any kind of line end matches any other."""
    if not old:
        raise ToolError("old is empty. Give the exact text to replace, or use write_file.")
    old, new, plain = (LINE_END.sub("\n", each) for each in (old, new, text))
    if old == new:
        raise ToolError("old and new are the same, so there is nothing to change.")
    first = plain.find(old)
    if first < 0:
        raise ToolError(f'old was not found in "{given}". {_nearest(plain, old)}')
    if not everywhere and plain.find(old, first + 1) >= 0:
        raise ToolError(
            f'old is in "{given}" more than once:\n{_places(plain, old)}\n'
            "Add the text around the one that you mean, or set replace_all=true."
        )
    if "\r" not in text:
        return text.replace(old, new), text.count(old)

    def with_same_line_ends(match: re.Match[str]) -> str:
        ends = chain(LINE_END.findall(match[0]), repeat(line_end))
        return LINE_END.sub(lambda _: next(ends), new)

    pattern = r"(?>\r\n|\r|\n)".join(map(re.escape, old.split("\n")))
    return re.subn(pattern, with_same_line_ends, text)


def _places(text: str, old: str) -> str:
    lines = text.split("\n")
    places: list[str] = []
    start = text.find(old)
    while start >= 0 and len(places) < _SHOWN_MATCHES:
        index = text.count("\n", 0, start + len(old) - len(old.lstrip("\n")))
        places.append(f"line {index + 1}: {lines[index][:_SHOWN_CHARS]}")
        start = text.find(old, start + 1)
    if start >= 0:
        places.append("and more")
    return "\n".join(places)


def _nearest(text: str, old: str) -> str:
    lines, wanted = text.split("\n"), old.strip("\n").split("\n")
    anchor = max(wanted, key=lambda line: len(line.strip()))
    index = _most_similar(anchor.strip()[:_SHOWN_CHARS], lines)
    if index is None:
        return "Nothing in it is similar. Read the file, and copy the text exactly."
    start = max(0, index - min(wanted.index(anchor), _SHOWN_LINES // 2))
    shown = lines[start : start + min(len(wanted), _SHOWN_LINES)]
    near = "\n".join(line[:_SHOWN_CHARS] for line in shown)
    if unicodedata.normalize("NFKC", old) in unicodedata.normalize("NFKC", near):
        return f"Line {start + 1} looks the same, but has other characters: {near!a}"
    return f"The nearest text is at line {start + 1}. Copy it exactly, spaces included:\n{near}"


def _most_similar(wanted: str, lines: list[str]) -> int | None:
    holding = next((index for index, line in enumerate(lines) if wanted in line), None)
    if holding is not None:
        return holding
    candidates = [line.strip()[:_SHOWN_CHARS] for line in islice(lines, _COMPARED_LINES)]
    # An exact ratio is slow, so only the lines that share the most characters get one.
    matcher = difflib.SequenceMatcher(None, "", wanted)

    def rough_likeness(line: str) -> float:
        matcher.set_seq1(line)
        return matcher.quick_ratio()

    likeliest = sorted(candidates, key=rough_likeness, reverse=True)[:50]
    close = difflib.get_close_matches(wanted, likeliest, n=1, cutoff=0.5)
    return candidates.index(close[0]) if close else None

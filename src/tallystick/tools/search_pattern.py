"""Compiling a search's regular expression, which comes from the model and may be anything."""

import re
import unicodedata

import regex

from tallystick.core.errors import ToolError

_MAX_UNROLLED = 1_000_000
_REPEAT = re.compile(r"([)}]?)\{(\d+)")


def compile_pattern(pattern: str) -> tuple[regex.Pattern[str], list[str]]:
    """The compiled pattern, with a note for the model if it had to be taken as plain text."""
    if _unrolled_length(pattern) > _MAX_UNROLLED:
        raise ToolError("the pattern's {n} counts are too large. Use + or * instead.")
    try:
        return regex.compile(_with_nfd_form(pattern), regex.MULTILINE, cache_pattern=False), []
    except (regex.error, RecursionError, ValueError, KeyError) as error:
        note = f"Searched as plain text, not as a regular expression: {error}."
        return regex.compile(regex.escape(pattern)), [note]


def _with_nfd_form(pattern: str) -> str:
    """Also match decomposed accents (NFD), as macOS saves them. Decomposing would break `[…]`."""
    decomposed = unicodedata.normalize("NFD", pattern)
    return pattern if decomposed == pattern or "[" in pattern else f"{pattern}|{decomposed}"


def _unrolled_length(pattern: str) -> int:
    """An upper bound on the length once `(a{999}){999}` is expanded. Compiling has no timeout."""
    longest, nested = 1, 1
    for closes_group, count in _REPEAT.findall("".join(pattern.split())):
        # A comment could hide what a count follows.
        if closes_group or "#" in pattern:
            nested *= max(1, int(count))
        else:
            longest = max(longest, int(count))
    return len(pattern) * longest * nested

"""Small pieces of the sentences in notes, warnings and errors."""

from collections import Counter
from collections.abc import Iterable, Sequence

_MAX_QUOTED_CHARS = 60


def quoted(text: object) -> str:
    """The text in quotes, shortened and on one line, as a cell can hold anything."""
    shown = str(text).replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t")
    return f'"{start_of(shown, _MAX_QUOTED_CHARS)}"'


def start_of(text: str, most_chars: int) -> str:
    """The first `most_chars` characters, followed by `…` if there are more."""
    return text if len(text) <= most_chars else text[:most_chars] + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], total: int | None = None, most: int = 5) -> str:
    """`a, b and c`, or `a, b and 7 more`. `total` is the full count, if `items` is partial."""
    shown = list(items[:most])
    if more := (len(items) if total is None else total) - len(shown):
        shown.append(f"{more:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def rows_named(unit: str, numbers: Sequence[int]) -> str:
    """`line 7`, or `lines 1-4 and 9`."""
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    spans = [str(first) if first == last else f"{first}-{last}" for first, last in runs]
    return f"{unit}{'s' if len(set(numbers)) > 1 else ''} {listed(spans, most=8)}"


def first_few(names: Sequence[str], most: int, separator: str = ", ") -> str:
    """As in `a, b and 3 more`. Unlike `listed`, a short list has only commas."""
    return separator.join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)


def tallied(names: Iterable[str]) -> list[str]:
    """Each name once, as in `write_file ×3` if it is repeated."""
    return [name if count == 1 else f"{name} ×{count}" for name, count in Counter(names).items()]

"""The unified diff of two texts, bounded in time and in length."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator

MAX_DIFF_CHARS = 200_000

_CONTEXT = 3
# Matching lines takes quadratic time, so a longer stretch is shown as replaced whole.
_MAX_MATCHED_LINES = 5_000
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_CUT = f"[The diff is cut at {MAX_DIFF_CHARS} characters.]\n"


def unified_diff(path: str, before: str | None, after: str | None) -> str:
    """None for `before` or `after` means that the file is absent."""
    old, new = _LINE.findall(before or ""), _LINE.findall(after or "")
    parts = [
        "--- /dev/null\n" if before is None else f"--- a/{path}\n",
        "+++ /dev/null\n" if after is None else f"+++ b/{path}\n",
    ]
    length = 0
    for line in _hunks(old, new):
        length += len(line)
        if length > MAX_DIFF_CHARS:
            parts.append(_CUT)
            break
        parts.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return "".join(parts)


def counts_if_cut(diff: str, before: str | None, after: str | None) -> tuple[int, int] | None:
    """The counts of lines added and removed, if `diff` was cut. A moved line is not counted."""
    if not diff.endswith(_CUT):
        return None
    old, new = (Counter(_LINE.findall(text or "")) for text in (before, after))
    return (new - old).total(), (old - new).total()


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    head = _common_prefix_length(old, new)
    tail = _common_prefix_length(old[head:][::-1], new[head:][::-1])
    skipped, dropped = max(0, head - _CONTEXT), max(0, tail - _CONTEXT)
    old, new = old[skipped : len(old) - dropped], new[skipped : len(new) - dropped]
    groups: list[list[tuple[str, int, int, int, int]]]
    if min(len(old), len(new)) > _MAX_MATCHED_LINES:
        groups = [[("replace", 0, len(old), 0, len(new))]]
    else:
        matcher = difflib.SequenceMatcher(None, old, new)
        groups = [list(group) for group in matcher.get_grouped_opcodes(_CONTEXT)]
    for group in groups:
        old_range = _range(skipped + group[0][1], skipped + group[-1][2])
        new_range = _range(skipped + group[0][3], skipped + group[-1][4])
        yield f"@@ -{old_range} +{new_range} @@\n"
        for tag, old_start, old_end, new_start, new_end in group:
            yield from ((" " if tag == "equal" else "-") + line for line in old[old_start:old_end])
            if tag != "equal":
                yield from ("+" + line for line in new[new_start:new_end])


def _common_prefix_length(old: list[str], new: list[str]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _range(start: int, end: int) -> str:
    if end - start == 1:
        return str(end)
    return f"{start + 1 if end > start else start},{end - start}"

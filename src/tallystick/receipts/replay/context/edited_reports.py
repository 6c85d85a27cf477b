"""Whether a number is still in a report that has been edited since the run wrote it."""

from collections import Counter
from contextlib import suppress

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.direction_words import direction_of
from tallystick.receipts.extract.terms import resemble, terms
from tallystick.receipts.match.traced import Traced
from tallystick.receipts.tracer import Tracer
from tallystick.workspace.paths import PathRefused, Workspace
from tallystick.workspace.text import read_text

_MOST_CHARS = 2**23
_FIGURES = lazy_pattern(r"[0-9][0-9.,]*")


class EditedReport:
    """`numbers` are the numbers that the run wrote into the report, in order."""

    def __init__(
        self, path: str, numbers: list[Traced], tracer: Tracer, workspace: Workspace
    ) -> None:
        today = tracer.trace_text(path, text_now(path, workspace) or "")
        self._slots = dict(zip(numbers, _slots(numbers), strict=True))
        self._by_slot = dict(zip(_slots(today), today, strict=True))
        self._sourced = {(each.number.text, each.number.source): each for each in today}

    def has(self, traced: Traced) -> bool:
        """Whether the number is in its old sentence, or a new one.

        A new sentence must have the same source, direction and label.
        """
        if (now := self.text_for(traced)) is not None:
            return now == traced.number.text
        same = self._sourced.get((traced.number.text, traced.number.source))
        if same is None or direction_of(same.claim) * direction_of(traced.claim) < 0:
            return False
        old, new = (terms(each.claim.sentence.label) for each in (traced, same))
        return not (old and new) or resemble(old, new)

    def text_for(self, traced: Traced) -> str | None:
        """The text that is in the number's place today, if the words around it are unchanged."""
        now = self._by_slot.get(self._slots[traced])
        return now.number.text if now else None


def text_now(path: str, workspace: Workspace) -> str | None:
    with suppress(PathRefused, OSError), workspace.open(workspace.resolve(path)) as file:
        return read_text(file, _MOST_CHARS)
    return None


def _slots(numbers: list[Traced]) -> list[tuple[str, int, int]]:
    """A key for each number: its sentence without figures, its column, and a repeat count."""
    seen: Counter[tuple[str, int]] = Counter()
    slots = []
    for each in numbers:
        key = (_FIGURES.sub("", each.claim.sentence.text).strip(), each.claim.column)
        slots.append((*key, seen[key]))
        seen[key] += 1
    return slots

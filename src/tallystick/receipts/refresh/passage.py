"""Rewriting the numbers of an answer or a report."""

from collections.abc import Sequence
from dataclasses import dataclass

from tallystick.core.files import is_data
from tallystick.core.refreshing import Review, Update
from tallystick.receipts.match.traced import Traced
from tallystick.receipts.refresh.comparison import Comparison
from tallystick.receipts.refresh.stale_wording import WordCheck, shortened
from tallystick.receipts.replay.current_value import exact_value
from tallystick.receipts.replay.number_style import Style, rewritten


@dataclass(frozen=True, slots=True)
class Rewritten:
    text: str
    updates: list[Update]
    review: list[Review]


class Passage:
    """`pieces` are the parts of the text that the model wrote, each with what it replaced.

    With none, all of the text is the model's.
    """

    def __init__(
        self,
        where: str,
        text: str,
        comparison: Comparison,
        *,
        pieces: Sequence[tuple[str, str]] = (),
        is_json: bool = False,
    ) -> None:
        self.where = where
        self._text = text
        self._comparison = comparison
        self._style = Style(text, is_data=is_json or is_data(where))
        self._pieces: list[tuple[str, list[Traced]]] = []
        self._misplaced: list[str] = []
        self._slots: list[tuple[int, int, Traced]] = []
        for piece, replaced in pieces or [(text, "")]:
            if piece != text and text.count(piece) != 1:
                self._misplaced.append(piece)
                continue
            numbers = comparison.tracer.trace_text(where, piece, replaced=replaced, is_json=is_json)
            self._pieces.append((piece, numbers))
            start = text.index(piece)
            self._slots += [
                (start + each.quantity.numeral.start, start + each.quantity.numeral.end, each)
                for each in numbers
            ]
        self._slots.sort(key=lambda slot: slot[0])

    @property
    def numbers(self) -> list[Traced]:
        return [traced for _, _, traced in self._slots]

    def rewrite(self, current: str | None) -> Rewritten:
        """`current` is today's text, whose numbers an earlier refresh may have rewritten."""
        between = self._text_between_numbers()
        written = [self._text[start:end] for start, end, _ in self._slots]
        olds = _figures_in(current or "", between) or written
        words = WordCheck(self.where, self._comparison, self.numbers)
        parts, updates, review = [between[0]], [], []
        for traced, first, old, after in zip(self.numbers, written, olds, between[1:], strict=True):
            new, doubt = self._today(traced, first, words.has_changed_data)
            parts += [new or old, after]
            if new not in (None, old):
                updates.append(Update(self.where, old, new or old))
            if doubt:
                review.append(Review(self.where, new or old, f"{doubt}{_context(traced)}"))
        for piece, numbers in self._pieces:
            review += words.of(piece, numbers)
        review += words.new_rows(" ".join(piece for piece, _ in self._pieces))
        review += [
            Review(self.where, shortened(piece), "its place in the file can't be told")
            for piece in self._misplaced
            if words.has_changed_data
        ]
        return Rewritten("".join(parts), updates, review)

    def _text_between_numbers(self) -> list[str]:
        ends = [0, *(end for _, end, _ in self._slots)]
        starts = [*(start for start, _, _ in self._slots), len(self._text)]
        return [self._text[end:start] for end, start in zip(ends, starts, strict=True)]

    def _today(
        self, traced: Traced, written: str, has_changed_data: bool
    ) -> tuple[str | None, str]:
        """The number's text today (None if unknown), and any reason for a person to review it."""
        if traced.number.source is None:
            return None, "it has no source, so it was not updated" * has_changed_data
        reading = self._comparison.present.number(traced)
        meaning = self._comparison.meaning.by_structure(traced)
        if meaning.is_lost or (meaning.problem and reading.value is not None):
            return None, f"it was not updated: {meaning.problem}"
        if reading.is_lost or not reading.is_checked:
            return None, f"it was not updated: {reading.problem or reading.cause}"
        doubt = reading.problem or meaning.cause
        if reading.value is None:
            return written, doubt
        old = exact_value(traced)
        new = rewritten(traced.quantity, old, reading.value, self._style)
        if doubt or new == written:
            return new, doubt
        if old * reading.value < 0:
            return new, "its sign has changed, which the words beside it may not allow"
        return new, "it was tied to its source by a match that may be chance" * traced.number.weak


def _context(traced: Traced) -> str:
    return f' (in "{shortened(traced.claim.sentence.text)}")'


def _figures_in(text: str, between: list[str]) -> list[str] | None:
    """The figures between these fixed parts of a text. None if the text has other words."""
    if len(between) < 2 or not (text.startswith(between[0]) and text.endswith(between[-1])):
        return None
    figures, at = [], len(between[0])
    for part in between[1:-1]:
        end = text.find(part, at + 1)
        if end < 0:
            return None
        figures.append(text[at:end])
        at = end + len(part)
    figures.append(text[at : len(text) - len(between[-1])])
    is_figure = (any(map(str.isdigit, each)) and "\n" not in each for each in figures)
    return figures if all(is_figure) else None

"""A figure from one file of a series, such as `hours_w13.csv`, when another was asked for."""

from collections.abc import Sequence
from functools import cached_property

from tallystick.core.evidence import FolderEntry
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.core.messages import FinishedCall
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.extract.words import MONTHS
from tallystick.receipts.match.origin import Origin

_BEFORE_DIGITS = lazy_pattern(r"(?<=[^\W\d])(?=[0-9])")


class FileSeries:
    """Only the files that the run saw are known, in a listing or as a source."""

    def __init__(self, goal: str, calls: Sequence[FinishedCall]) -> None:
        self._goal = goal
        self._calls = calls
        self._suspects: dict[Origin, list[tuple[str, str]]] = {}

    def wrong_file(self, origin: Origin, claim: Claim) -> str | None:
        if origin not in self._suspects:
            self._suspects[origin] = self._used_in_place_of_another(origin)
        for path, other in self._suspects[origin]:
            if self._known[path][1].isdisjoint(_words(claim.sentence.text)):
                return f"it is from {path}, while the request names what {other} is for"
        return None

    def _used_in_place_of_another(self, origin: Origin) -> list[tuple[str, str]]:
        """Pairs each input that the request doesn't name with a file of its series that it does."""
        used = origin.inputs
        found = []
        for path in used:
            series, own = self._known[path]
            meant = (
                other
                for other, place in self._asked_for.items()
                if self._known[other][0] == series and other not in used
                if place - own and place - own <= self._asked
            )
            if own and own.isdisjoint(self._asked) and (other := next(meant, None)):
                found.append((path, other))
        return found

    @cached_property
    def _asked_for(self) -> dict[str, Terms]:
        return {path: place for path, (_, place) in self._known.items() if place & self._asked}

    @cached_property
    def _asked(self) -> Terms:
        return _words(self._goal)

    @cached_property
    def _known(self) -> dict[str, tuple[Terms, Terms]]:
        evidence = [each for done in self._calls for each in done.outcome.evidence or ()]
        places = (span.place for each in evidence for span in each.spans)
        paths = {place.path for place in places if isinstance(place, FolderEntry)}
        paths |= {file.path for each in evidence for file in each.files}
        return {path: _series_and_place(path) for path in sorted(paths)}


def _words(text: str) -> Terms:
    return terms(_BEFORE_DIGITS.sub(" ", text))


def _series_and_place(path: str) -> tuple[Terms, Terms]:
    """The words that a series' files share, and the numbers or months that set one apart."""
    words = _words(path)
    place = frozenset(word for word in words if word.isdigit() or word in MONTHS)
    return words - place, place

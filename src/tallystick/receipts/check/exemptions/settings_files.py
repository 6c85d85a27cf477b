"""Telling data from settings in a YAML or TOML file. A setting is a choice, with no source."""

from collections.abc import Sequence

from tallystick.receipts.extract.numbers.numerals import digits_shown
from tallystick.receipts.extract.words import FILLER_WORDS
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.traced import Traced


def data_among(numbers: Sequence[Traced]) -> list[Traced]:
    """The numbers of a file that are data: all, if half are long figures from the run's data.

    Otherwise only those whose keys are labels in a source that the file copies from.
    """
    copied = list(filter(_is_from_data, numbers))
    if len(copied) >= max(2, len(numbers) / 2):
        return list(numbers)
    sources = {each.cell.grid for each in copied if each.cell and _is_label(each, each.cell.grid)}
    return [each for each in numbers if any(_is_label(each, source) for source in sources)]


def _is_from_data(number: Traced) -> bool:
    origin = number.match.origin if number.match and digits_shown(number.value) > 2 else None
    return bool(origin and (origin.inputs or origin.kind == "calculation"))


def _is_label(number: Traced, source: Grid) -> bool:
    key = number.claim.near - FILLER_WORDS
    return bool(key) and all(map(source.lines_with, key))

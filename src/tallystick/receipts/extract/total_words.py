"""Whether some words call a figure a total."""

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.words import IN_TOTAL, TOTAL

_ANYWHERE = lazy_pattern(rf"(?i)(?<![^\W_])(?:{TOTAL})(?![^\W_])")
_OPENING = lazy_pattern(rf"(?i)\W*(?:\w+ ){{0,2}}(?:{TOTAL})(?![^\W_]| other)|\W*together\W*\Z")
_ALONE = lazy_pattern(rf"(?i)(?:grand )?(?:{TOTAL}):?")

SAYS_TOTAL = lazy_pattern(rf"(?i)\b(?:{IN_TOTAL})\b")
"""For running text, where `all` and `sum` too often mean something else."""


def has_a_total_word(text: str) -> bool:
    return bool(_ANYWHERE.search(text))


def opens_with_total(text: str) -> bool:
    """Whether the text opens as `Total cost` and `Q1 subtotal` do. `All other` doesn't count."""
    return bool(_OPENING.match(text))


def is_only_total(label: str) -> bool:
    """Whether the label is only a word for total. In a user's data, `Total Wine` may be a name."""
    return bool(_ALONE.fullmatch(label))

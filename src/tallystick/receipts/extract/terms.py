"""The words of a label or a clause, in a form in which rewordings compare equal."""

from functools import lru_cache

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.countries import with_country_names
from tallystick.receipts.extract.words import MONTHS, SYNONYMS

Terms = frozenset[str]

_WORD = lazy_pattern(
    r"([12][0-9]{3})-(0[1-9]|1[0-2])(?:-([0-3][0-9]))?(?![0-9])|"
    r"(?<![0-9.])[0-9]++(?:,[0-9]{3})*+(?:\.[0-9]++)?+(?![\w.,]?[0-9]|[^\W_])|[^\W_]+"
)
_PERIOD = lazy_pattern(r"(?i)q([1-4])|yr?((?:19|20)[0-9]{2})")
"""`Q3` is the quarter 3, and `y2024` the year, since a column's name can't begin with a digit."""

_CAMEL = lazy_pattern(r"(?<=[a-z]{2})(?=[A-Z])")
_OPENING_WORD = lazy_pattern(r"(?:\A|(?<=[|.:] ))(?:I|A(?! (?:ha[sd]|is|was|\w+ed)\b))(?= [a-z])")
"""A capital that opens a sentence and is not a label, as in `A total of` and `I found`."""

_SHORTEST_STEM = 4


@lru_cache(maxsize=4096)
def terms(text: str) -> Terms:
    """The text's words. `2025-01` becomes `2025` and `january`. `Plan A` keeps its capital `A`."""
    found: list[str] = []
    for word in _WORD.finditer(_CAMEL.sub(" ", _OPENING_WORD.sub("a", with_country_names(text)))):
        if word[1]:
            found += [
                word[1],
                MONTHS[int(word[2]) - 1],
                *filter(None, [(word[3] or "").lstrip("0")]),
            ]
        elif period := _PERIOD.fullmatch(word[0]):
            found.append(period[1] or period[2])
        else:
            found.append(word[0] if len(word[0]) == 1 else _stem(word[0]))
    return frozenset(found)


def in_snake_case(text: str) -> str:
    return _CAMEL.sub("_", text).lower()


def resemble(ones: Terms, others: Terms) -> bool:
    """Whether the sets share a word, ignoring endings, as with `survived` and `survivor`."""
    return not ones.isdisjoint(others) or any(
        one[:_SHORTEST_STEM] == other[:_SHORTEST_STEM]
        for one in ones
        if len(one) >= _SHORTEST_STEM and not one.isdigit()
        for other in others
    )


def _stem(word: str) -> str:
    word = word.casefold()
    if len(word) > 3 and word not in SYNONYMS and not word.endswith("ss"):
        word = word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")
    return SYNONYMS.get(word, word)

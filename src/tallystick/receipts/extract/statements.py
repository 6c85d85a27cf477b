"""A figure with the words that say what it is, in prose or JSON, where it has no row or column."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import islice

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.claims import Claim, claims_in
from tallystick.receipts.extract.json_fields import Field, is_json, json_fields
from tallystick.receipts.extract.layout import Sentence
from tallystick.receipts.extract.numbers.currencies import currency_names
from tallystick.receipts.extract.numbers.measures import measure_of_key
from tallystick.receipts.extract.numbers.quantities import quantities
from tallystick.receipts.extract.numbers.units import unit_named
from tallystick.receipts.extract.terms import Terms, terms
from tallystick.receipts.extract.words import FILLER_WORDS, FUNCTION_WORDS

_REACH = 4000
_NEAR = 200
_MOST_NESTED = 6
_ALTERNATIVE = lazy_pattern(r"\b(?:or|plus|with|so)\b|\((?=[^)]*[a-z])")
_OPENING = lazy_pattern(r"[\W\d]*(?:[^\W\d]\w*[ *-]*){0,6}")
_NAME = lazy_pattern(r"(?<![\w-])(?<!^)(?<![.:] )[A-Z][\w-]+")


@dataclass(frozen=True, eq=False)
class Statement:
    """A figure with its `clause` (its words or its key) and the `headings` over it, nearest first.

    `group` is the sentence, list or record that it shares with its neighbours, and `opening` is
    the stretch of its sentence just before the figure.
    """

    value: Decimal
    measure: str
    clause: str
    headings: tuple[str, ...]
    group: object
    sentence: str = ""
    opening: str = ""

    @cached_property
    def clause_words(self) -> Terms:
        return telling_words(self.clause)

    @cached_property
    def heading_words(self) -> Terms:
        return frozenset().union(*map(telling_words, self.headings))

    @cached_property
    def words(self) -> Terms:
        return self.clause_words | self.heading_words

    @cached_property
    def words_of_its_sentence(self) -> Terms:
        return self.words | telling_words(self.sentence)

    @cached_property
    def subject(self) -> Terms:
        """What the figure measures, without the proper names that say whose figure it is."""
        return self.clause_words - telling_words(" ".join(_NAME.findall(self.sentence)))

    def label_with(self, words: Terms) -> str:
        """The clause, or else the nearest heading, that contains one of these words."""
        texts = (self.clause, *self.headings)
        label = next((each for each in texts if telling_words(each) & words), self.clause)
        return " ".join(re.findall(r"\w(?:[\w'./-]*\w)?", label))[:80]


@lru_cache(maxsize=16)
def statements_in(text: str, title: str = "") -> list[Statement]:
    if is_json(text):
        return [_of_field(each, title) for each in json_fields(text, 0, len(text))]
    return [statement_of(claim, title) for claim in claims_in(text, list(quantities(text)))]


def statement_of(claim: Claim, title: str = "") -> Statement:
    quantity, sentence = claim.quantity, claim.sentence
    left, right = _ALTERNATIVE.split(claim.left)[-1], _ALTERNATIVE.split(claim.right)[0]
    label = "" if sentence.label in left else sentence.label
    return Statement(
        quantity.numeral.value,
        quantity.measure,
        " | ".join([label, quantity.heading, left, right]),
        (*_lines_over(sentence), title),
        sentence.block if sentence.block.kind == "list" else sentence,
        sentence.text[:_REACH],
        claim.opening[-_NEAR:],
    )


@lru_cache(maxsize=4096)
def telling_words(text: str) -> Terms:
    """The text's distinctive words, without any that could be beside any figure, such as a unit."""
    words = terms(text) - FILLER_WORDS - FUNCTION_WORDS
    return frozenset(
        each
        for each in words
        if len(each) > 1 and not (each.isdigit() or unit_named(each) or currency_names(each))
    )


def _of_field(field: Field, title: str) -> Statement:
    records = islice(field.record.outwards(), _MOST_NESTED)
    headings = (*(text for each in records for text in (each.name, each.key)), title)
    measure = measure_of_key(field.key, field.record.key)
    return Statement(field.value, measure, field.key, headings, field.record)


def _lines_over(sentence: Sentence) -> Iterator[str]:
    """The start of the sentence's line, the lines that it is indented under, and its heading."""
    before = sentence.block.document[max(0, sentence.start - _REACH) : sentence.start]
    *above, line = f"{before}{sentence.text[:_REACH]}".split("\n")
    yield from _OPENING.findall(line[:_NEAR])[:1]
    if not sentence.is_prose:
        yield sentence.block.lead
    indent = len(line) - len(line.lstrip())
    for each in reversed(above):
        if each.startswith("#"):
            yield each
            return
        if each.strip() and len(each) - len(each.lstrip()) < indent:
            indent = len(each) - len(each.lstrip())
            yield each

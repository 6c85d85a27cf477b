"""Digits that are a name and not a measurement: a year, an id, a bucket, or a piece of code.

The surrounding words are not enough to decide, so each check asks whether the run saw the digits.
"""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from http import HTTPStatus

from tallystick.core.currencies import SYMBOLS
from tallystick.core.facts import Authored
from tallystick.core.files import is_code
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.core.messages import FinishedCall, facts_of
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.layout import Block
from tallystick.receipts.extract.numbers.quantities import Quantity
from tallystick.receipts.extract.words import ABOUT_HTTP, SIZES_OF_CODE, any_of
from tallystick.receipts.match.origin import Origin

_ID_BEFORE = lazy_pattern(r"(?:\b[A-Z][a-z]+|#|ending(?: in| with)?|[a-z]{3} card)[ *`(:]+\Z")
_RANGE_AFTER = lazy_pattern(
    rf"%? ?(?:[-–—]|to) ?[{SYMBOLS}]?([0-9][0-9,]*)(?![0-9]|\.[0-9])"
    r"|\+|(?: and|(?: [a-z]+)? or) (?:over|more|above|under|less)\b"
)
_RANGE_BEFORE = lazy_pattern(
    r"(?<![0-9.])([0-9][0-9,]*)[%kK]? ?(?:[-–—]|to) ?\Z"
    r"|(?:[<>≤≥]=?|(?:\||^- ) *(?:Under|Over|Below|Above|Up to)) ?\Z",
    re.MULTILINE,
)
_FIRST_CELL = lazy_pattern(r"\n\|[^|\n]*\Z")
_LIST_LABEL = lazy_pattern(
    rf" *[-*•] \**[{SYMBOLS}]?[0-9,]+ ?[-–] ?[{SYMBOLS}]?[0-9,]+"
    rf"[^:0-9\n]{{0,25}}:[ *]+[{SYMBOLS}]?[0-9]"
)
_ANSWERED = lazy_pattern(r"(?i)\b(?:return(?:s|ed|ing)?|respond\w* with|g[eo]ts?|not|an?)[ *`]+\Z")
_VERSION = lazy_pattern(r"[0-9]{1,3}\.[0-9]{1,2}")
_NAME_BEFORE = lazy_pattern(r"\b([A-Za-z][\w.-]+)[ `*]+(?:[<>=]=? ?)?\Z")
_SIZE_OF_CODE = lazy_pattern(rf"[*`]*[ -](?:{SIZES_OF_CODE})\b")
_NO_NOUN = lazy_pattern(r"[*`]*(?:[.,;:)\n]|\Z| \(| (?:if|when|for|from|on|and|or|but|means)\b)")
_OF_TESTS = lazy_pattern(r"[*`]* ?(?:\w+ )?(?:tests?|passed|failed|%)")
_STATUS_CODES = {str(status.value) for status in HTTPStatus}


class Identifiers:
    def __init__(
        self, said: Sequence[Origin], origins: Sequence[Origin], calls: Sequence[FinishedCall]
    ) -> None:
        self._origins = [*said, *origins]
        self._calls = calls

    def is_year(self, quantity: Quantity, origin: Origin | None) -> bool:
        """True unless the number was computed, or the run never saw it, even in a date or name."""
        if origin:
            return origin.kind not in ("calculation", "query", "script")
        seen = (f"{each.detail} {each.index.text}" for each in self._origins)
        return not self._calls or any(quantity.text in text for text in seen)

    def excuses(self, quantity: Quantity, text: str) -> bool:
        """Whether the quantity is an identifier. `text` is the text that contains it."""
        if self._is_status(quantity, text):
            return True
        return self._is_id(quantity) or self.is_bucket(quantity) or self._is_about_code(quantity)

    def _is_status(self, quantity: Quantity, text: str) -> bool:
        """Whether the number is an HTTP status code.

        In a run with code it is, unless it is a setting or a count. Otherwise the text must mention
        HTTP.
        """
        if quantity.text not in _STATUS_CODES or _OF_TESTS.match(quantity.after):
            return False
        if self._code:
            is_a_setting = quantity.before.rstrip("*` ").endswith(("set to", "="))
            return not (is_a_setting or self._is_counted(quantity.word_after))
        is_answered = _ANSWERED.search(quantity.before) and _NO_NOUN.match(quantity.after)
        return bool(is_answered) and _is_about_http(text)

    def _is_counted(self, noun: str) -> bool:
        """Whether a script printed a count of these things."""
        return len(noun) > 3 and noun.endswith("s") and noun in self._counted

    @cached_property
    def _counted(self) -> set[str]:
        outputs = (each.index.text for each in self._origins if each.kind == "script")
        return {noun for text in outputs for noun in re.findall(r"[0-9] ([a-z]+)", text)}

    def _is_id(self, quantity: Quantity) -> bool:
        digits = quantity.text
        is_long = digits.isdigit() and len(digits) > 3
        if is_long and (word := re.search(r"([^\W\d]{3,})[ *`]+\Z", quantity.before)):
            joined = re.compile(rf"(?i){word[1]}[_-]?{digits}(?![0-9])")
            if any(digits in o.index.text and joined.search(o.index.text) for o in self._origins):
                return True
        if not (quantity.may_be_id or (is_long and _ID_BEFORE.search(quantity.before))):
            return False
        whole = re.compile(rf"(?<![0-9.]){re.escape(digits)}(?![0-9]|\.[0-9])")
        for origin in self._origins:
            if digits in origin.index.text and whole.search(origin.index.text):
                if origin.kind == "tool" or not origin.model_wrote(digits):
                    return True
            elif origin.kind != "calculation" and re.search(
                rf"[=_(-] ?'?{digits}\b", origin.detail
            ):
                return True
        return False

    def is_a_rows_bucket(self, quantity: Quantity) -> bool:
        return _is_in_a_label(quantity) and self.is_bucket(quantity)

    def is_bucket(self, quantity: Quantity) -> bool:
        """Whether the number is in a range such as `31–60 days`.

        The range must label a row, or its ends must be limits that the run used.
        """
        other = _RANGE_AFTER.match(quantity.after) or _RANGE_BEFORE.search(quantity.before)
        value = quantity.numeral.value
        if not other or value % 1 or "from" in quantity.before[-16:]:
            return False
        ends = [int(value), *([int(other[1].replace(",", "")[:18])] if other[1] else [])]
        if _is_in_a_label(quantity) and all(map(_is_round, ends)):
            return True
        return all(end <= 1 or self._is_limit(end) for end in ends)

    def _is_limit(self, end: int) -> bool:
        """The data may count in thousands, where the label has `$30k` for a limit of 30."""
        scaled = (end // 10**power for power in range(1, 7) if end % 10**power == 0)
        return not self._limits.isdisjoint((end - 1, end, end + 1, *scaled))

    def _is_about_code(self, quantity: Quantity) -> bool:
        text = quantity.text.lstrip("+-").replace(",", "")
        if not (self._code and text.replace(".", "").isdigit()):
            return False
        if _OF_TESTS.match(quantity.after):
            return False
        is_index = text == "0" and quantity.before.endswith((" at ", " from "))
        if is_index or _SIZE_OF_CODE.match(quantity.after):
            return True
        name = _NAME_BEFORE.search(quantity.before) if _VERSION.fullmatch(text) else None
        if name and name[1][0].isupper() and name[1].lower() in self._code.lower():
            return True
        is_in_code = re.search(rf"(?<![\w.]){re.escape(text)}(?![0-9])", self._code)
        return bool(is_in_code) and not (len(text) > 2 and self._is_echoed(text))

    def _is_echoed(self, digits: str) -> bool:
        """Whether a script only printed back a figure typed into it, which poses as a result."""
        scripts = (e for e in self._origins if e.kind == "script" and not e.is_command)
        return any(each.model_wrote(digits) and digits in each.index.text for each in scripts)

    @cached_property
    def _limits(self) -> set[int]:
        texts = [each.index.text for each in self._origins if each.kind == "goal"]
        texts += [each.detail for each in self._origins if each.kind == "query"]
        texts += [text for each in self._origins for text in each.own_texts]
        return {int(each) for text in texts for each in re.findall(r"(?<![0-9.])[0-9]{1,9}", text)}

    @cached_property
    def _code(self) -> str:
        """The user's code that the run read, and what the model wrote into it or beside it."""
        authored = [fact for fact in facts_of(self._calls, Authored) if is_code(fact.path)]
        own = {fact.path for fact in authored if fact.how == "whole"}
        files = (each for each in self._origins if each.kind == "file" and each.detail not in own)
        read = [each.index.text for each in files if is_code(each.detail)]
        edits = [f"{fact.replaced}\n{fact.text}" for fact in authored if fact.path not in own]
        return "\n".join([*read, *edits])


def item_numbers(claims: Sequence[Claim]) -> set[Claim]:
    """The numbers in labels such as `Card 1`, `Card 2` and `Card 3`, which only count the items."""
    series: dict[tuple[Block, str], list[Claim]] = {}
    for claim in claims:
        name, _, last = claim.sentence.label.rpartition(" ")
        if name and last == claim.quantity.text and claim.opening.endswith(f"{name} "):
            series.setdefault((claim.sentence.block, name), []).append(claim)
    counting_up = (
        own
        for own in series.values()
        if len(own) > 1 and all(each.quantity.text == str(at) for at, each in enumerate(own, 1))
    )
    return {claim for own in counting_up for claim in own}


def _is_in_a_label(quantity: Quantity) -> bool:
    """Whether the number is in the label of a table's row, or of an item: `- 50-59 marks: 3`."""
    opening = quantity.before.rpartition("\n")[2]
    is_item = ":" not in opening and _LIST_LABEL.match(opening + quantity.text + quantity.after)
    return bool(is_item or _FIRST_CELL.search(quantity.before))


@lru_cache(maxsize=1)
def _is_about_http(text: str) -> bool:
    return bool(any_of(ABOUT_HTTP).search(text))


def _is_round(end: int) -> bool:
    """True for 2,500, and for the 2,499 or 2,501 that a neighbouring bucket would have."""
    return any(len(str(end + step).rstrip("0")) <= 2 for step in (-1, 0, 1))

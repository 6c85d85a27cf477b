"""A figure that is unchanged in its row, but is no longer the highest or the latest."""

import re
from collections.abc import Sequence

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.code.query_text import without_file_names
from tallystick.receipts.extract.dates import date_in, has_a_date, names_a_day
from tallystick.receipts.extract.layout import Sentence
from tallystick.receipts.extract.terms import terms
from tallystick.receipts.extract.words import (
    BEST_OR_WORST,
    CLAUSE_BREAKS,
    DECIMAL_COMMA_LANGUAGE,
    HIGHEST,
    LATEST,
    LOWEST,
    NO_CLAIM,
    RANGES,
    RANKS,
    WINS,
    any_of,
)
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.search import Match
from tallystick.receipts.match.traced import Traced
from tallystick.receipts.replay.current_value import CurrentValues
from tallystick.receipts.replay.findings import SAME, Finding, lost, unchecked, worst_of
from tallystick.receipts.replay.rankings import Rankings

_SUPERLATIVE = lazy_pattern(
    rf"(?i)(?<!\bat )\b(?:(?P<latest>{LATEST})|(?P<high>{HIGHEST})"
    rf"|(?P<low>{LOWEST})|(?P<either>{BEST_OR_WORST}|{RANGES}))\b"
)
_REST_OF_CLAUSE = lazy_pattern(rf"(?:(?!\b(?:{CLAUSE_BREAKS})\b)[^,;|0-9])*")
_RANGE = any_of(RANGES)
_MAY_RANK = lazy_pattern(
    rf"(?i)\b(?:{RANKS}|{WINS}|\w{{4,}}(?<!inter)est|{DECIMAL_COMMA_LANGUAGE})\b|[^\W\d_a-z]"
)
"""Another word of rank, or a sign of a language whose superlatives we don't know."""

_BALANCE = lazy_pattern(r"(?i)\bbalance\b")
_REACH = 300


class Superlatives:
    """Judges the superlatives beside `numbers`, which are in the order of their texts.

    `requests` are the user's turns, oldest first.
    """

    def __init__(
        self, values: CurrentValues, requests: Sequence[str], numbers: Sequence[Traced]
    ) -> None:
        self._values = values
        *self._earlier_requests, self._goal = requests
        self._numbers = numbers
        self._positions = {each: at for at, each in enumerate(numbers)}
        self._listed: dict[object, list[Traced]] = {}
        for each in numbers:
            self._listed.setdefault(_list_and_column(each), []).append(each)

    def check(self, traced: Traced) -> Finding:
        """Lost if the figure has clearly ceased to be highest or latest. Unchecked if unclear."""
        match = traced.match
        if not (match and match.cell and match.cell.numeral):
            return SAME
        if not (rankings := self._values.rankings(match.origin)):
            # The part that was shown is unchanged, but the rest of the file may have a later row.
            words = self._words_for(traced) if match.origin.evidence.is_partial else []
            is_in_doubt = words and self._values.has_unseen_rows(match.origin, match.cell.row)
            return unchecked(_cause(words[0])) if is_in_doubt else SAME
        if not (words := self._words_for(traced)):
            return self._by_implied_words(traced, match, match.cell, rankings)
        findings = [_check_word(word, match, match.cell, rankings) for word in words]
        # With "the highest and the lowest" in the goal, only one of them is about this figure.
        has_both = {"high", "low"} <= {word.lastgroup for word in words}
        return worst_of([each for each in findings if each.is_lost or not has_both])

    def has_superlative(self, traced: Traced) -> bool:
        return bool(self._words_for(traced))

    def is_called_latest(self, traced: Traced) -> bool:
        return any(word["latest"] for word in self._words_for(traced))

    def _by_implied_words(
        self, traced: Traced, match: Match, cell: Cell, rankings: Rankings
    ) -> Finding:
        """Checks a superlative above the figure's list, or in an earlier request.

        It may not be meant for this figure, so a row that has lost its place is only unchecked.
        """
        # A balance with no day is taken as the latest, or as the last of its month.
        balance = None if names_a_day(traced.claim.sentence.text) else _BALANCE.search(cell.key)
        if balance and _check_latest("", match.origin, cell, rankings).is_lost:
            return unchecked(_cause(balance))
        said = any_of(NO_CLAIM).sub("", traced.claim.sentence.text)
        if _MAY_RANK.search(said) and _has_been_passed(cell, rankings):
            return unchecked("another row has passed it, and its sentence may speak of rank")
        listed = self._listed[_list_and_column(traced)]
        words = self._words_for(listed[0])
        if not words and traced.number.where == "answer" and not self._neighbour(listed[0], -1):
            is_asked_for = any(row.line == cell.row.line for row in rankings.named_in(self._goal))
            earlier = "" if is_asked_for else "\n".join(self._earlier_requests)
            words = list(_SUPERLATIVE.finditer(earlier))
        # A list of all the rows says nothing of rank, and a partly read source can't be ranked.
        is_a_choice = (
            words
            and len(listed) < len(rankings.rivals(cell))
            and not match.origin.evidence.is_partial
        )
        for word in words if is_a_choice else ():
            if word["latest"]:
                has_dropped = _check_word(word, match, cell, rankings).is_lost
            else:
                ranks = (rankings.ranks(cell, each) for each in _directions(word, match, cell))
                has_dropped = any(then.ahead < len(listed) <= now.ahead for then, now in ranks)
            if has_dropped:
                return unchecked(_cause(word))
        return SAME

    def _words_for(self, traced: Traced) -> list[re.Match[str]]:
        """The superlatives about this figure: those before it, and after it in its own clause.

        Those in the goal apply to the answer's first figure: "Who sold most?", "North, with 450".
        """
        claim, numeral = traced.claim, traced.quantity.numeral
        sentence, block = claim.sentence, claim.sentence.block
        before, after = self._neighbour(traced, -1), self._neighbour(traced, 1)
        start = max(numeral.start - _REACH, block.document.rfind("\n\n", 0, numeral.start), 0)
        if before:
            is_beside = before.sentence is sentence
            start = max(start, _end_of_clause(before) if is_beside else _end(before.sentence))
        is_last = not (after and after.sentence is sentence)
        end = _end(sentence) if is_last else _end_of_clause(claim)
        own = block.document[start : min(end, numeral.end + _REACH)]
        is_introduced = block.lead.startswith("#") or block.lead.rstrip("* ").endswith(":")
        if is_introduced and not (before and before.sentence.block is block):
            own = f"{block.lead}\n{own}"
        if ends := _RANGE.search(claim.opening[-_REACH:]):
            own = f"{ends[0]} {own}"  # The word applies to both ends.
        asked = self._goal if traced.number.where == "answer" and not before else ""
        return list(_SUPERLATIVE.finditer(own)) or list(_SUPERLATIVE.finditer(asked))

    def _neighbour(self, traced: Traced, step: int) -> Claim | None:
        at = self._positions[traced] + step
        claim = self._numbers[at].claim if 0 <= at < len(self._numbers) else None
        text = traced.claim.sentence.block.document
        return claim if claim and claim.sentence.block.document is text else None


def _list_and_column(traced: Traced) -> object:
    """A key shared by the figures that one list or table takes from one column of a source."""
    block, match = traced.claim.sentence.block, traced.match
    if match and match.cell and block.kind != "prose":
        return block, match.origin, match.cell.column
    return traced


def _cause(word: re.Match[str]) -> str:
    return f'another row may be the one that "{word[0]}" means by now'


def _end(sentence: Sentence) -> int:
    return sentence.start + len(sentence.text)


def _end_of_clause(claim: Claim) -> int:
    end, text = claim.quantity.numeral.end, claim.sentence.block.document
    rest = _REST_OF_CLAUSE.match(text, end, min(end + _REACH, _end(claim.sentence)))
    return rest.end() if rest else end


def _has_been_passed(cell: Cell, rankings: Rankings) -> bool:
    """Whether more figures of its column are above it than before, or more below."""
    ranks = (rankings.ranks(cell, direction) for direction in (1, -1))
    return any(now.ahead > then.ahead for then, now in ranks)


def _check_word(word: re.Match[str], match: Match, cell: Cell, rankings: Rankings) -> Finding:
    cause, origin = _cause(word), match.origin
    if origin.evidence.is_partial:
        # Rows that the run never saw can't be told from new ones.
        return unchecked(cause)
    if word["latest"]:
        return _check_latest(cause, origin, cell, rankings)
    ranks = [
        rankings.ranks(each, direction, in_row=in_row)
        for each in _ranked_cells(word, cell)
        for direction in _directions(word, match, each)
        for in_row in {False, rankings.has_rivals_in_row(each)}
    ]
    if any(now.ahead > then.ahead == 0 for then, now in ranks):
        # With several ways to rank it, the word may have meant another of them.
        return unchecked(cause) if len(ranks) > 1 else lost(cause, cause)
    # A figure that was not the highest of its column may have been the highest of its group.
    (then, now), *others = ranks
    return unchecked(cause) if now.ahead > then.ahead and not others else SAME


def _ranked_cells(word: re.Match[str], cell: Cell) -> list[Cell]:
    """In `the shop with the highest takings had costs of 450`, the word names another column."""
    figures = [each for each in cell.row_cells if each.numeral and not each.is_key]
    measure = terms(" ".join(word.string[word.end() :].split()[:1]))
    named = [each for each in figures if measure & terms(each.heading)]
    return named[:1] or (figures if word["either"] else [cell])


def _directions(word: re.Match[str], match: Match, cell: Cell) -> tuple[int, ...]:
    """An expense of -80 is larger than one of -20, though a temperature of -80 is not higher."""
    is_by_size = (match.factor or 1) < 0 or word[0].lower() not in ("highest", "lowest")
    sign = -1 if is_by_size and cell.numeral and cell.numeral.value < 0 else 1
    return (sign,) if word["high"] else (-sign,) if word["low"] else (1, -1)


def _check_latest(cause: str, origin: Origin, cell: Cell, rankings: Rankings) -> Finding:
    if origin.kind == "query" and has_a_date(without_file_names(origin.detail)):
        return unchecked(cause)
    cell = rankings.relocator.cell(cell) or cell
    labels = [each for each in (*cell.row.name, cell.heading) if has_a_date(each)]
    own, (then, now) = next(filter(None, map(date_in, labels)), None), rankings.latest_dates
    if own and then and now:
        if then <= own < now:
            return lost(cause, cause)
        # Dates with no year can't rule out a later row, since January may follow December.
        if own.year or own < then:
            return SAME
    return unchecked(cause) if labels and any(map(has_a_date, rankings.relocator.added)) else SAME

"""Telling the comma in `1,234` from the one in `max(1,234)`, or refusing to guess."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from tallystick.calc.errors import CalcError, ambiguous
from tallystick.calc.functions import FUNCTIONS, Function, canonical
from tallystick.calc.tokens import Token, is_number

_THOUSANDS = r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]*)?"
_LAKHS = r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}(?:\.[0-9]*)?"
_LIST, _RANGE = FUNCTIONS["list"], FUNCTIONS["range"]
_EXTREMES = FUNCTIONS["min"], FUNCTIONS["max"]
_GROUPED = "a comma inside a number separates thousands"


class _Run(NamedTuple):
    """Numbers joined by commas without spaces. `first` and `last` index the tokens."""

    first: int
    last: int
    text: str
    position: int
    is_money: bool

    @property
    def could_group(self) -> bool:
        return re.fullmatch(_THOUSANDS, self.text) is not None

    @property
    def must_group(self) -> bool:
        """Nobody writes the list item 50 as `050`."""
        return re.search(r",0[0-9]{2}", self.text) is not None

    def refusal(self, *, in_list: bool) -> CalcError:
        joined = self.text.replace(",", "")
        if in_list:
            return ambiguous(self.text, joined, self.text.replace(",", ", "), self.position)
        if self.text.count(",") == 1:
            decimal = self.text.replace(".", "").replace(",", ".")
            other = joined if "." in joined else f"[{self.text.replace(',', ', ')}]"
            return ambiguous(self.text, decimal, other, self.position)
        return ambiguous(self.text, joined, f"[{self.text.replace(',', ', ')}]", self.position)


class _Bracket(NamedTuple):
    """What stands directly inside one pair of brackets. `function` gets it as arguments."""

    opened: int
    function: Function | None
    runs: list[_Run]
    separators: list[Token]


def join_thousands(tokens: list[Token], text: str, notes: list[str]) -> list[Token]:
    """The tokens, with each number that has thousands separators made into one."""
    joined = {
        run.first: run
        for bracket, closed in _brackets(tokens, text)
        for run in _grouped(bracket, closed, text, notes)
    }
    result = []
    at = 0
    while at < len(tokens):
        if run := joined.get(at):
            result.append(Token(run.text.replace(",", ""), tokens[at].start, tokens[run.last].end))
            at = run.last
        else:
            result.append(tokens[at])
        at += 1
    return result


def _brackets(tokens: list[Token], text: str) -> Iterator[tuple[_Bracket, int]]:
    stack = [_Bracket(-1, None, [], [])]
    at = 0
    while at < len(tokens):
        token = tokens[at]
        if token.text in ("(", "[", "{"):
            stack.append(_Bracket(at, _receiver(tokens, at, stack[-1]), [], []))
        elif token.text in (")", "]", "}") and len(stack) > 1:
            bracket = stack.pop()
            calculates = at + 1 < len(tokens) and tokens[at + 1].text not in (")", ",")
            if calculates and bracket.function is _LIST and token.text != "]":
                bracket = bracket._replace(function=None)
            yield bracket, at
        elif token.text == ",":
            stack[-1].separators.append(token)
        elif (last := _end_of_run(tokens, at)) > at:
            typed = "".join(each.text for each in tokens[at : last + 1])
            is_money = token.start > 0 and unicodedata.category(text[token.start - 1]) == "Sc"
            stack[-1].runs.append(_Run(at, last, typed, token.start + 1, is_money))
            at = last
        at += 1
    for bracket in stack:
        yield bracket, len(tokens)


def _receiver(tokens: list[Token], at: int, outer: _Bracket) -> Function | None:
    before = tokens[at - 1].text if at else ""
    if function := FUNCTIONS.get(canonical(before)):
        return function
    is_tuple = before in ("(", ",") and outer.function is not None and outer.function.takes_lists
    return _LIST if tokens[at].text == "[" or is_tuple else None


def _end_of_run(tokens: list[Token], at: int) -> int:
    while at + 2 < len(tokens):
        number, comma, following = tokens[at : at + 3]
        touching = number.end == comma.start and comma.end == following.start
        if not (comma.text == "," and touching and is_number(number.text)):
            break
        if not is_number(following.text):
            break
        at += 2
    return at


def _grouped(bracket: _Bracket, closed: int, text: str, notes: list[str]) -> list[_Run]:
    """The bracket's runs that are one number each."""
    function = bracket.function
    if function is None or function.most == 1:
        for run in bracket.runs:
            if not run.could_group and not re.fullmatch(_LAKHS, run.text):
                raise run.refusal(in_list=False)
            if re.fullmatch("[0-9]+,[0-9]+", run.text):
                notes.append(_GROUPED)
        return bracket.runs

    certain, doubtful = [], []
    fewest = len(bracket.separators) + 1
    for run in bracket.runs:
        if not run.could_group:
            if run.must_group or run.is_money:
                raise run.refusal(in_list=True)
            fewest += run.text.count(",")
        elif run.must_group or run.is_money:
            certain.append(run)
        else:
            doubtful.append(run)
    spaced = [text[comma.end : comma.end + 1].isspace() for comma in bracket.separators]
    if certain:
        notes.append(_GROUPED)
    # `1,000` in a list with spaces shows how its writer means `2,500` too.
    if not doubtful or (certain and all(spaced) and fewest == len(spaced) + 1):
        return certain + doubtful

    most = fewest + sum(run.text.count(",") for run in doubtful)
    fits = range(function.fewest, function.most + 1)
    if fewest in fits and fewest + min(run.text.count(",") for run in doubtful) not in fits:
        return certain + doubtful
    if most == function.fewest:
        return certain
    run = doubtful[0]
    # `sum(100,200)` is no sum of one number, and `[1,200,-3]` has no spaces to tell commas apart.
    alone = (run.first, run.last) == (bracket.opened + 1, closed - 1)
    alone = alone or (function in _EXTREMES and most == 2)
    alone = alone and (function.takes_lists or function is _RANGE)
    unspaced = fewest > 1 and not any(spaced)
    if not certain and most in fits and (unspaced or (alone and "." not in run.text)):
        notes.append("commas between brackets separate the items, not thousands")
        return []
    raise run.refusal(in_list=True)

"""Telling the comma in `1,234` from the one in `max(1,234)`, or refusing to guess."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tallystick.calc.errors import CalcError, ambiguous
from tallystick.calc.functions import FUNCTIONS, Function, canonical
from tallystick.calc.tokens import Token, follows_currency, has_space_after, is_name, is_number

_THOUSANDS = r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]*)?"
_LAKHS = r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}(?:\.[0-9]*)?"
_LIST, _RANGE = FUNCTIONS["list"], FUNCTIONS["range"]
_EXTREMES = FUNCTIONS["min"], FUNCTIONS["max"]
_PAIRS = r"(?:[1-9][0-9]?,[0-9]{3},){2,}"
_GROUPED = "a comma inside a number separates thousands"
_SEPARATE = "commas between brackets separate the items, not thousands"


class _CommaRun(NamedTuple):
    """Numbers joined by commas without spaces. `first` and `last` index the tokens."""

    first: int
    last: int
    text: str
    position: int
    is_money: bool

    @property
    def as_number(self) -> str:
        return self.text.replace(",", "")

    @property
    def as_items(self) -> str:
        return self.text.replace(",", ", ")

    @property
    def could_group(self) -> bool:
        return re.fullmatch(_THOUSANDS, self.text) is not None

    @property
    def must_group(self) -> bool:
        """Nobody writes the list item 50 as `050`."""
        return re.search(r",0[0-9]{2}", self.text) is not None

    @property
    def could_split(self) -> bool:
        """`150,000,250,000` may be two numbers, and `1,000,000` can't."""
        return re.search(r",[1-9]", self.text) is not None and self.text.count(",") > 1

    def ambiguous(self, one: str, other: str) -> CalcError:
        return ambiguous(self.text, one, other, self.position)


class _Bracket(NamedTuple):
    """The direct contents of one pair of brackets, which `function` gets as its arguments."""

    opened: int
    function: Function | None
    runs: list[_CommaRun]
    separators: list[Token]
    is_call: bool = False

    @property
    def takes_several(self) -> bool:
        return self.function is not None and self.function.most > 1


def join_thousands(tokens: list[Token], text: str, notes: list[str]) -> list[Token]:
    """The tokens, with each number that has thousands separators made into one."""
    runs = []
    for bracket, closed in _brackets(tokens, text):
        runs += _grouped(bracket, closed, text, notes)
    result, kept_from = [], 0
    for run in sorted(runs):
        number = Token(run.as_number, tokens[run.first].start, tokens[run.last].end)
        result += [*tokens[kept_from : run.first], number]
        kept_from = run.last + 1
    return result + tokens[kept_from:]


def _brackets(tokens: list[Token], text: str) -> Iterator[tuple[_Bracket, int]]:
    """Each bracket and the index that closes it. The whole expression counts as one too."""
    stack = [_Bracket(-1, None, [], [])]
    at = 0
    while at < len(tokens):
        token = tokens[at]
        if token.text in ("(", "[", "{"):
            is_call = at > 0 and is_name(tokens[at - 1].text) and tokens[at - 1].end == token.start
            stack.append(_Bracket(at, _function_at(tokens, at, stack[-1]), [], [], is_call))
        elif token.text in (")", "]", "}") and len(stack) > 1:
            bracket = stack.pop()
            calculates = at + 1 < len(tokens) and tokens[at + 1].text not in (")", ",")
            if calculates and bracket.function is _LIST and token.text != "]":
                bracket = bracket._replace(function=None)
            yield bracket, at
        elif token.text == ",":
            stack[-1].separators.append(token)
        elif (last := _end_of_run(tokens, at, stack[-1].takes_several)) > at:
            typed = "".join(each.text for each in tokens[at : last + 1])
            is_money = follows_currency(text, token)
            stack[-1].runs.append(_CommaRun(at, last, typed, token.start + 1, is_money))
            at = last
        at += 1
    for bracket in stack:
        yield bracket, len(tokens)


def _function_at(tokens: list[Token], at: int, outer: _Bracket) -> Function | None:
    before = tokens[at - 1].text if at else ""
    if function := FUNCTIONS.get(canonical(before)):
        return function
    is_tuple = before in ("(", ",") and outer.function is not None and outer.function.takes_lists
    return _LIST if tokens[at].text == "[" or is_tuple else None


def _end_of_run(tokens: list[Token], at: int, in_list: bool) -> int:
    while at + 2 < len(tokens):
        number, comma, following = tokens[at : at + 3]
        touching = number.end == comma.start and comma.end == following.start
        if not (comma.text == "," and touching and is_number(number.text)):
            break
        if not is_number(following.text) or (in_list and "." in number.text):
            break
        at += 2
    return at


def _grouped(bracket: _Bracket, closed: int, text: str, notes: list[str]) -> list[_CommaRun]:
    """The comma runs in the bracket that are each one number with thousands separators."""
    function = bracket.function
    if function is None or function.most == 1:
        return list(_single_numbers(bracket, notes))

    spaced = [has_space_after(text, comma) for comma in bracket.separators]
    lacks_items = function.takes_lists or len(spaced) + 1 < function.fewest
    certain, doubtful = [], []
    # The bracket has `fewest` items if each doubtful run is one number, and `most` if none is.
    fewest = len(bracket.separators) + 1
    for run in bracket.runs:
        if not run.could_group and not (any(spaced) and re.fullmatch(_LAKHS, run.text)):
            _check_items(run, bracket, spaced, notes)
            fewest += run.text.count(",")
        elif run.must_group or run.is_money:
            if run.could_split and lacks_items and not (run.is_money or any(spaced)):
                items = [item.replace(",", "") for item in re.split(",(?=[1-9])", run.text)]
                raise run.ambiguous(run.as_number, ", ".join(items))
            certain.append(run)
        else:
            doubtful.append(run)
    if certain:
        notes.append(_GROUPED)
    # In a list with spaces, `1,000` shows that `2,500` is one number too.
    if not doubtful or (certain and all(spaced) and fewest == len(spaced) + 1):
        return certain + doubtful

    most = fewest + sum(run.text.count(",") for run in doubtful)
    fits = range(function.fewest, function.most + 1)
    if fewest in fits and fewest + min(run.text.count(",") for run in doubtful) not in fits:
        notes.append(_GROUPED)
        return certain + doubtful
    if most == function.fewest:
        return certain
    run = doubtful[0]
    # Nobody sums one number, as in `sum(100,200)`, and `[1,200,-3]` has no spaces to go by.
    alone = (run.first, run.last) == (bracket.opened + 1, closed - 1)
    alone = alone or (function in _EXTREMES and most == 2)
    alone = alone and (function.takes_lists or function is _RANGE)
    # But `sum(1,200.50,2,300.75)` reads as amounts from end to end.
    amounts = len(doubtful) == fewest and all("." in each.text for each in doubtful)
    unspaced = fewest > 1 and not any(spaced) and (function is _LIST or not amounts)
    if not certain and most in fits and (unspaced or (alone and "." not in run.text)):
        notes.append(_SEPARATE)
        return []
    raise run.ambiguous(run.as_number, run.as_items)


def _check_items(run: _CommaRun, bracket: _Bracket, spaced: list[bool], notes: list[str]) -> None:
    """A run that can't be one number is a list of items. Raises if it looks meant otherwise."""
    if run.must_group or run.is_money:
        raise run.ambiguous(run.as_number, run.as_items)
    if spaced and all(spaced) and len(bracket.runs) > len(spaced) and run.text.count(",") == 1:
        raise run.ambiguous(run.text.replace(",", "."), run.as_items)
    if bracket.function is not _LIST and re.fullmatch(_PAIRS, run.text + ","):
        amounts = re.sub(", ([0-9]{3})", r"\1", run.as_items)
        raise run.ambiguous(amounts, run.as_items)
    if re.search(r"\b[1-9][0-9]{0,2},[0-9]{3}\b", run.text):
        notes.append(_SEPARATE)


def _single_numbers(bracket: _Bracket, notes: list[str]) -> Iterator[_CommaRun]:
    """Runs read as numbers, where no list is allowed. The parser reports a call's other commas."""
    for run in bracket.runs:
        if run.could_group or re.fullmatch(_LAKHS, run.text):
            if re.fullmatch("[0-9]+,[0-9]+", run.text):
                notes.append(_GROUPED)
            yield run
        elif not bracket.is_call or (bracket.function and "." not in run.text):
            as_list = f"[{run.as_items}]"
            if run.text.count(",") > 1:
                raise run.ambiguous(run.as_number, as_list)
            as_decimal = run.text.replace(".", "").replace(",", ".")
            raise run.ambiguous(as_decimal, run.as_number if "." in run.text else as_list)

"""Whether the words call a number a rise, which is 1, or a fall, which is -1."""

from tallystick.core.currencies import SYMBOLS
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.terms import Terms, resemble, terms
from tallystick.receipts.extract.words import (
    ABOUT,
    BEFORE_A_FIGURE,
    CLAUSE_BREAKS,
    CONTRAST_WORDS,
    FELL,
    FILLER_WORDS,
    LESS,
    LOWERS,
    MORE,
    NEGATIVE,
    NO_CLAIM,
    NO_NAME,
    RAISES,
    ROSE,
    TIME_BEFORE,
    any_of,
)

COMPARISON = lazy_pattern(rf"(?i)[\s*]*(?:(?P<more>{MORE})|{LESS})\b(?P<rest>.*)")
"""The words after a number that compare it with something, as `under budget` does."""

_BY = rf"(?: \w+ly| again)?(?: by| of)?(?: (?:{ABOUT}|{BEFORE_A_FIGURE})){{0,2}}[\s*]*\Z"
_WITH_AN_OBJECT = lazy_pattern(
    rf"(?i)\b(?:(?P<lowers>{LOWERS})|{RAISES})(?P<object>(?: (?!\w+ed\b)[\w'-]+){{1,3}})"
    rf"(?= by ){_BY}"
)
_ARROW = lazy_pattern(r"(?:(?P<down>[▼▽↓⬇↘🔻📉])|[▲△↑⬆↗🔺📈])\ufe0f?[\s*]*\Z")
_DIRECTION_WORD = f"{FELL}|{ROSE}"
_DIRECTION = rf"(?<!negative )(?:(?P<fell>{FELL}|negative growth)|{ROSE})\b"
_VERB = lazy_pattern(rf"(?i)\b{_DIRECTION}")
_BEFORE = lazy_pattern(
    rf"(?i)(?<!adds )(?<!made )(?<!make )(?<!gave )(?<!racked )\b{_DIRECTION}{_BY}"
)
_AFTER = lazy_pattern(rf"(?i)(?:-[a-z]+)?[\s*]*{_DIRECTION}(?! to\b)")
_ENDS_AT = lazy_pattern(rf"(?i)(?<!adds )(?<!added )\b{_DIRECTION}(?: \w+ly)? to[\s*]*\Z")
_UNIT = lazy_pattern(r"\A[\s*]*\S+(?= (?!up|down))")
_NAME = rf"(?:(?!(?:{_DIRECTION_WORD}|{NO_NAME})\b)[^\W\d][\w&'-]* ){{1,5}}(?:by )?\**"
_NAME_ALONE = lazy_pattern(rf"(?i) ?{_NAME}")
_FIGURE = (
    rf"[{SYMBOLS}]?[0-9][0-9.,]*(?<!,)(?:%|[a-z]{{0,2}}| points?| [mb]illion)"
    r"\**(?: \([^()]{1,12}\))?"
)
_LIST_OF_CHANGES = lazy_pattern(
    rf"(?i)\b{_DIRECTION}(?: by)? \**(?:{_FIGURE}(?:,| and|, and) {_NAME}){{1,8}}\Z"
)
_BREAK_WORDS = "|".join([CLAUSE_BREAKS, *sorted(CONTRAST_WORDS)])
_NEW_SUBJECT = lazy_pattern(rf"(?i)[;—]|, (?!by |at |\**\Z)|\b(?!and\b)(?:{_BREAK_WORDS})\b")
_IS_A_LEVEL = lazy_pattern(rf"\b(?:to|from|than)(?: (?:{ABOUT}))?[\s*]*\Z")
_OTHER_SENSES = lazy_pattern(rf"(?i)\b(?:{NO_CLAIM}|higher|lower|added)\b")
_REACH = 300


def may_have_a_direction(claim: Claim) -> bool:
    """A quick test, since most numbers have no word or sign for a rise or a fall near them."""
    words = f"{claim.quantity.heading} {claim.opening[-_REACH:]} {claim.right}"
    marks = (
        claim.quantity.written_sign or _ARROW.search(claim.left) or COMPARISON.match(claim.right)
    )
    return bool(marks or claim.is_cell or _VERB.search(words))


def direction_of(claim: Claim) -> int:
    """The direction according to the words next to the number, or 0 if they state none."""
    if claim.left.split() == ["by"]:
        # As in `fell by 5 in May and by 7 in June`, where the verb is said once.
        return _last_verb(claim.opening)
    if arrow := _ARROW.search(claim.left):
        return -1 if arrow["down"] else 1
    after = _AFTER.match(claim.right)
    if not after and claim.quantity.unit:
        # In `a 58 MB increase`, the unit stands between the number and its word.
        after = _AFTER.match(_UNIT.sub("", claim.right))
    found = _BEFORE.search(claim.left.replace("*", "")), after
    said = min((-1 if each["fell"] else 1 for each in found if each), default=0)
    return said or _verb_left_out(claim)


def direction_around(claim: Claim) -> int:
    """The direction of a number known to be a change, which words further off may also state.

    As in `Sales fell in York (12%)`, `12% above last year`, or under the heading `Increase`.
    """
    if direction := direction_of(claim):
        return direction
    if (said := COMPARISON.match(claim.right)) and any_of(TIME_BEFORE).search(said["rest"]):
        return comparison_after(claim)
    if claim.is_cell:
        return _only_direction(claim.quantity.heading) or _only_direction(claim.sentence.text)
    clause = _NEW_SUBJECT.split(claim.opening[-_REACH:])[-1]
    return 0 if _IS_A_LEVEL.search(clause) else _only_direction(_OTHER_SENSES.sub("", clause))


def direction_to(claim: Claim) -> int:
    """The direction of a change that ends at the number, as in `fell to 5`."""
    said = _ENDS_AT.search(claim.left)
    return 0 if not said else -1 if said["fell"] else 1


def comparison_after(claim: Claim) -> int:
    """1 for `5 more` or `5% over budget`, and -1 for `5 fewer`. Otherwise 0."""
    said = COMPARISON.match(claim.right)
    return 0 if not said else 1 if said["more"] else -1


def direction_of_object(claim: Claim, measure: Terms) -> int:
    """The direction in `cut peak memory by 5`, if the verb's object is the source's `measure`."""
    said = _WITH_AN_OBJECT.search(claim.left)
    # Cutting a loss may raise the figure.
    if not said or any_of(NEGATIVE).search(said["object"]):
        return 0
    is_the_measure = resemble(terms(said["object"]) - FILLER_WORDS, measure)
    return (-1 if said["lowers"] else 1) * is_the_measure


def direction_said_last(text: str) -> int:
    """The direction according to the text's last three words."""
    return _last_verb(" ".join(text.split()[-3:]))


def start_and_end(direction: int, first: float, second: float) -> tuple[float, float]:
    """The start (the base) and end of a change. A rise starts from the smaller figure."""
    low, high = sorted((first, second))
    return (low, high) if direction > 0 else (high, low)


def _verb_left_out(claim: Claim) -> int:
    """The direction of a shared verb: in `Rent rose 5%, fuel 7% and wages 2%`, all three rose."""
    if not (claim.column and claim.is_prose and _NAME_ALONE.fullmatch(claim.left)):
        return 0
    listed = _LIST_OF_CHANGES.search(claim.opening[-_REACH:])
    return (-1 if listed["fell"] else 1) if listed else 0


def _only_direction(text: str) -> int:
    found = {-1 if verb["fell"] else 1 for verb in _VERB.finditer(text)}
    return found.pop() if len(found) == 1 else 0


def _last_verb(text: str) -> int:
    verbs = list(_VERB.finditer(text))
    return (-1 if verbs[-1]["fell"] else 1) if verbs else 0

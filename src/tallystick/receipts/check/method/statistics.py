"""A figure that is given as one statistic, where its code worked out another."""

from decimal import Decimal
from itertools import islice

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.claims import Claim
from tallystick.receipts.extract.code.query_text import expression_of
from tallystick.receipts.extract.numbers.quantities import Quantity
from tallystick.receipts.extract.numbers.value_ranges import shown
from tallystick.receipts.extract.terms import resemble, terms
from tallystick.receipts.extract.words import CONTRAST_WORDS, PLAIN_WORDS
from tallystick.receipts.match.grid import Cell
from tallystick.receipts.match.search import MOST_MATCHES, Match

_CENTRES = frozenset({"mean", "median"})
_MEAN = lazy_pattern(r"(?i)\b(?:avg|mean)\(")
_ONLY_A_MEAN = lazy_pattern(r"(?i)(?:round\()?(?:avg|mean)\(")
_MEDIAN = lazy_pattern(r"(?i)med(?:ian)?(?![a-z])|quantile|percentile|describe|summarize|sort")
_WEIGHS = lazy_pattern(r"(?i)[\w\")] ?\* ?[\w\"(]|weighted|wavg")
_CORRELATION = lazy_pattern(r"(?i)(?:.* )?(?:r|corr\w*)|(?:round\()?corr\([^*^]*")
_R_SQUARED = lazy_pattern(r"(?i)\br[ _^-]?(?:2|²|sq)")
_SQUARE = lazy_pattern(r"(?:\*\*|\^) ?2\b|square")
_ROOT = lazy_pattern(
    r"(?i)sqrt|root|(?<![1-9])\.5\b|1 ?/ ?2|squared ?= ?false|norm\(|std|hypot|rmse\w*\("
)


def wrong_statistic(claim: Claim, match: Match) -> str | None:
    cell = match.cell
    if cell is None or not claim.near or not claim.near.isdisjoint(CONTRAST_WORDS):
        return None
    named, own = claim.near & _CENTRES, terms(cell.key) & _CENTRES
    if named and own and own.isdisjoint(claim.around):
        return f'the source gives it as "{cell.key}", which is no {min(named)}'
    code = match.origin.code
    if _is_called_median(claim) and _MEAN.search(code) and not _MEDIAN.search(f"{code} {cell.key}"):
        return "a mean was worked out, and no median"
    if _is_called_explained_variance(claim) and _is_correlation(match, cell):
        return "it is a correlation, and the share of variance that it explains is its square"
    return None


def doubtful_statistic(claim: Claim, match: Match) -> str | None:
    origin, cell = match.origin, match.cell
    if cell is None or origin.kind not in ("query", "script"):
        return None
    if _is_called_weighted(claim) and not _WEIGHS.search(origin.code):
        is_plain = _ONLY_A_MEAN.match(expression_of(origin.detail, cell.heading))
        return "it is called weighted, but the query takes a plain mean" if is_plain else None
    if "rmse" in claim.near and _SQUARE.search(origin.code) and not _ROOT.search(origin.code):
        return f"it is called a root mean square, but {origin.name} takes no root"
    return None


def _is_called_median(claim: Claim) -> bool:
    """Whether `median` is near the number, or above its list if it is its item's first figure."""
    is_first = claim.sentence.block.kind == "list" and claim.column == 0
    return "median" in claim.near or (is_first and claim.around & _CENTRES == {"median"})


def _is_called_weighted(claim: Claim) -> bool:
    intro = claim.sentence.block.lead.rpartition(". ")[2] if claim.sentence.label else ""
    words = terms(intro) | claim.near
    is_denied = (words | claim.sentence.terms) & {*CONTRAST_WORDS, *PLAIN_WORDS}
    return "weighted" in words and not is_denied


def _is_called_explained_variance(claim: Claim) -> bool:
    is_named = resemble(claim.near, frozenset({"variance"}))
    return claim.quantity.numeral.percent and is_named and not {"correlation", "r"} & claim.near


def _is_correlation(match: Match, cell: Cell) -> bool:
    """Whether the figure is named as a correlation, or its source has its square as an R²."""
    origin, value = match.origin, match.numeral.value
    if _CORRELATION.fullmatch(expression_of(origin.detail, cell.key)):
        return True
    square = Quantity("", match.numeral, (shown(round(value * value, 2)),))
    squares = origin.find(square) if 0 < value < Decimal("0.98") else ()
    cells = filter(None, map(origin.grid.cell_of, islice(squares, MOST_MATCHES)))
    return any(_R_SQUARED.search(each.key) for each in cells) and not _R_SQUARED.search(cell.key)

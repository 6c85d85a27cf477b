"""A pattern that finds its word inside longer words too, as `'%fee%'` does in `COFFEE`."""

import re
from collections.abc import Iterator

from tallystick.core.wording import counted
from tallystick.tables.checks.fragments import counts_and_examples, quoted_list
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.quoting import literal
from tallystick.tables.sql.scopes import Origin, Scope
from tallystick.tables.sql.tree import Node

_LIKE = ("~~", "~~*", "!~~", "!~~*")
_ONE_WORD = re.compile(r"%?([A-Za-z]{3,})%?")
"""Shorter patterns pick codes by their start, and some scripts have no spaces between words."""


def partial_words(analysis: Analysis) -> Iterator[str]:
    for scope in analysis.scopes:
        for node in tree.within(scope.node) if scope.aggregates else ():
            if tree.function_name(node) in _LIKE:
                yield from _inside_words(analysis, scope, node)


def _inside_words(analysis: Analysis, scope: Scope, like: Node) -> Iterator[str]:
    """A pattern that never matches as a whole word was meant as a stem, as `'%cancel%'` is."""
    text, pattern = tree.arguments(like)
    word = _ONE_WORD.fullmatch(tree.constant(pattern, "STRING") or "")
    origins = scope.origins(text)
    if not (word and len(origins) == 1 and origins[0].column) or _is_grouped_by(scope, origins[0]):
        return
    operator = "ILIKE" if tree.function_name(like).endswith("*") else "LIKE"
    spaced = r"regexp_replace(_text, '(\p{Ll})(\p{Lu})', '\1 \2', 'g')"  # Splits CamelCase.
    is_whole = rf"regexp_matches({spaced}, '(?i)(^|\PL){word[1]}(e?s|e?d|ing)?($|\PL)')"
    # With NOT LIKE, the rows that match are those which the condition leaves out.
    own = tuple(each for each in tree.conjuncts(scope.node["where_clause"]) if each is like)
    rows = scope.rows_sql({"_text": text}, without=own)
    found = analysis.ask(
        f"SELECT {counts_and_examples('_text')} FROM ({rows}) "
        f"WHERE _text {operator} {literal(word[0])} GROUP BY {is_whole} ORDER BY {is_whole}"
    )
    if found and len(found) == 2:
        count, distinct, texts = found[0]
        yield (
            f'{origins[0].path[-1].label}: {literal(word[0])} also matches inside longer words of "'
            f'{origins[0].column.name}": {quoted_list(texts, distinct)} '
            f"({counted(count, 'row')})"
        )


def _is_grouped_by(scope: Scope, origin: Origin) -> bool:
    """Whether the query groups by this column, so that the result shows which texts matched."""
    return any(scope.plain_origin(key) == origin for key in scope.group_keys())

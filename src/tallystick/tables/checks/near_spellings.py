"""One value that is spelled in several ways, of which a filter or a group takes only some."""

import difflib
from collections.abc import Iterator

from tallystick.core.wording import counted, listed, quoted
from tallystick.tables.checks.fragments import EXAMPLES, quoted_list
from tallystick.tables.checks.text_filters import TextTest, text_origin, text_tests
from tallystick.tables.sql import tree
from tallystick.tables.sql.analysis import Analysis
from tallystick.tables.sql.quoting import literal
from tallystick.tables.sql.scopes import Origin, Scope
from tallystick.tables.sql.tree import Node

_MAX_VALUES = 200_000
"""A column with more distinct values than this holds ids or free text, and is not checked."""

_LISTED = 8
_SIMILAR = 0.8
_EQUALITIES = ("COMPARE_EQUAL", "COMPARE_NOTEQUAL", "COMPARE_IN", "COMPARE_NOT_IN")
_FULL_WIDTH = "".join(chr(0xFF01 + offset) for offset in range(94))
_ASCII = "".join(chr(0x21 + offset) for offset in range(94))


def near_spellings(analysis: Analysis) -> Iterator[str]:
    for scope in analysis.scopes:
        for test in text_tests(analysis, scope):
            yield from _missed_by_filter(analysis, test)
        distinct = [tree.arguments(call)[0] for call in scope.aggregates if call["distinct"]]
        for key in scope.group_keys() + distinct:
            if grouped := text_origin(scope, key):
                yield from _split_by_grouping(analysis, scope, key, grouped)


def _missed_by_filter(analysis: Analysis, test: TextTest) -> Iterator[str]:
    values = _values_sql(test.rows_sql)
    found = analysis.ask(
        f"SELECT arg_max(v, n) FILTER (hit), arg_max(v, n, {EXAMPLES}) FILTER (NOT hit), "
        f"sum(n) FILTER (NOT hit) FROM (SELECT *, {test.passes_sql} AS hit FROM ({values})) "
        f"GROUP BY {_normal('v')} "
        f"HAVING bool_or(hit) AND NOT bool_and(hit) ORDER BY 3 DESC, 1 LIMIT {EXAMPLES}"
    )
    for taken, left, count in found or ():
        yield (
            f"{_subject(test.origin)}: the filter takes {quoted(taken)}, but not "
            f"{quoted_list(left)} ({counted(count, 'row')})"
        )
    for wanted in _wanted_texts(test.condition):
        yield from _absent_value(analysis, values, wanted, test.origin)


def _wanted_texts(test: Node) -> Iterator[str]:
    """The texts that the bare column is compared with."""
    for node in tree.within(test):
        if node.get("type") in _EQUALITIES:
            sides = node.get("children") or [node["left"], node["right"]]
            if any(side["class"] == "COLUMN_REF" for side in sides):
                yield from filter(None, (tree.constant(side, "STRING") for side in sides))


def _absent_value(analysis: Analysis, values: str, wanted: str, origin: Origin) -> Iterator[str]:
    similarity = f"jaro_winkler_similarity({_normal('v')}, {_normal(literal(wanted))})"
    found = analysis.ask(
        f"SELECT v, {_normal('v')} = {_normal(literal(wanted))}, count(*) OVER () FROM ({values}) "
        f"ORDER BY v = {literal(wanted)} DESC, {similarity} DESC, n DESC, v LIMIT {_LISTED}"
    )
    if not found or found[0][0] == wanted:
        return
    nearest, is_same, total = found[0]
    shown = listed([quoted(value) for value, *_ in found], total, _LISTED)
    sentence = f"{_subject(origin)} has no value {quoted(wanted)}. It has {shown}"
    ratio = difflib.SequenceMatcher(None, wanted.casefold(), nearest.casefold()).ratio()
    is_word = not any(map(str.isdigit, wanted))
    if is_same or (is_word and (ratio >= _SIMILAR or wanted.casefold() in nearest.casefold())):
        yield sentence
    else:
        analysis.notes.append(sentence)


def _split_by_grouping(
    analysis: Analysis, scope: Scope, key: Node, origin: Origin
) -> Iterator[str]:
    found = analysis.ask(
        f"SELECT arg_max(v, (n, v), {EXAMPLES}), count(*) OVER () "
        f"FROM ({_values_sql(scope.rows_sql({'v': key}))}) GROUP BY {_normal('v')} "
        "HAVING count(*) > 1 ORDER BY sum(n) DESC, 1 LIMIT 1"
    )
    for spellings, count in found or ():
        more = f", as do those of {counted(count - 1, 'more value')}" if count > 1 else ""
        yield (
            f"{_subject(origin)} has the spellings {quoted_list(spellings)}, "
            f"which count as different values{more}"
        )


def _values_sql(rows: str) -> str:
    return (
        f"SELECT v, count(*) AS n FROM ({rows}) WHERE v IS NOT NULL GROUP BY v "
        f"QUALIFY count(*) OVER () <= {_MAX_VALUES}"
    )


def _normal(text: str) -> str:
    """SQL for a text without case, accents, spaces or a last full stop. A+ and A- still differ."""
    narrow = f"translate({text}, {literal(_FULL_WIDTH)}, {literal(_ASCII)})"
    plain = f"if(strlen({text}) = length({text}), {text}, strip_accents({narrow}))"
    parted = rf"regexp_replace(lower({plain}), '(\pL)[-_](\pL)', '\1\2', 'g')"
    return rf"regexp_replace({parted}, '[\s\pZ\pC]|[.,;]$', '', 'g')"


def _subject(origin: Origin) -> str:
    column = origin.column
    return f'{origin.path[-1].label}: column "{column.name if column else origin.name}"'

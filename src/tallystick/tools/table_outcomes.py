"""Carrying out the table tools, and wording their results for a model."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from tallystick.core.errors import ToolError
from tallystick.core.evidence import Evidence, Part, ResultRows, RowCount, Span
from tallystick.core.facts import Queried
from tallystick.core.messages import Outcome
from tallystick.core.tool import ToolContext
from tallystick.core.wording import listed
from tallystick.documents.workbook import Workbook
from tallystick.tables import summary
from tallystick.tables.engine import Engine
from tallystick.tables.execute import fetch
from tallystick.tables.export import table
from tallystick.tables.query import run_query
from tallystick.tables.results import DESCRIPTION_OF, QueryResult, TableSummary
from tallystick.tables.text import line_text, short_text, summary_lines
from tallystick.tools.marked_text import MarkedText
from tallystick.tools.writing import Draft, drafting, failing_preview
from tallystick.workspace.paths import PathRefused, Workspace

_MAX_ROWS = 200
_SAVED_ROWS_SHOWN = 20
_MAX_REMARKS = 12

_Render = Callable[[Engine, QueryResult], bytes]


def describe(context: ToolContext, stop: threading.Event, name: str) -> Outcome:
    found = summary.describe(name, Workspace.of(context), stop=stop)
    text = MarkedText()
    evidence: list[Evidence] = []
    files, listings = tuple(found.files), tuple(found.listings)
    shown = []
    for each in found.tables:
        if text.length < context.max_chars:
            source = Evidence("query", DESCRIPTION_OF + each.name, files=files, listings=listings)
            evidence += _add_summary(text, each, source, context.max_chars)
            shown.append(each)
    if more := [each.name for each in found.tables[len(shown) :]] + found.more:
        text.add(f"[Not described: {listed(more, most=40)}]")
    return Outcome(str(text), evidence=tuple(evidence))


def query(context: ToolContext, stop: threading.Event, sql: str) -> Outcome:
    workspace = Workspace.of(context)
    return _outcome(context, sql, run_query(sql, workspace, max_rows=_MAX_ROWS, stop=stop))


def save(context: ToolContext, stop: threading.Event, sql: str, given: str) -> Outcome:
    suffix = _suffix(given, table.SUFFIXES)
    with drafting(context, given) as draft:
        draft.check_overwrite()
        _check_no_sheet_is_lost(draft, suffix)
        render = partial(table.table_bytes, suffix=suffix)
        return _save_result(draft, stop, sql, render, "which holds")


def draw(
    context: ToolContext, stop: threading.Event, sql: str, given: str, kind: str, title: str
) -> Outcome:
    from tallystick.tables.export import chart

    suffix = _suffix(given, chart.SUFFIXES)

    def render(engine: Engine, result: QueryResult) -> bytes:
        if result.row_count > chart.MAX_ROWS[kind]:
            raise ToolError(
                f"a {kind} chart can show {chart.MAX_ROWS[kind]:,} rows, and the query gave "
                f"{result.row_count:,}. Group them, or take the largest."
            )
        rows = fetch(engine, result.row_count)
        data, notes = chart.chart_bytes(result.columns, rows, kind, title, suffix)
        result.notes.extend(notes)
        return data

    with drafting(context, given) as draft:
        draft.check_overwrite()
        return _save_result(draft, stop, sql, render, f"a {kind} chart of")


def _save_result(
    draft: Draft, stop: threading.Event, sql: str, render: _Render, described: str
) -> Outcome:
    def export(engine: Engine, result: QueryResult) -> None:
        draft.data = render(engine, result)
        engine.check()

    result = run_query(sql, draft.workspace, max_rows=_SAVED_ROWS_SHOWN, stop=stop, export=export)
    outcome = _outcome(draft.context, sql, result, f'Saved "{draft.given}", {described}:\n')
    return replace(outcome, facts=(*outcome.facts, draft.save()))


def preview(context: ToolContext, sql: str, given: str) -> str:
    try:
        with drafting(context, given) as draft:
            result = run_query(sql, draft.workspace, max_rows=_SAVED_ROWS_SHOWN)
            start = f"{'Replaces' if draft.old else 'Creates'} {draft.path} from:\n{sql}\n\n"
            return _outcome(context, sql, result, start).text
    except ToolError as error:
        return failing_preview(error)


def _suffix(given: str, known: tuple[str, ...]) -> str:
    suffix = os.path.splitext(given)[1].lower()
    if suffix not in known:
        raise PathRefused("write to", given, f"its name must end in one of {', '.join(known)}")
    return suffix


def _check_no_sheet_is_lost(draft: Draft, suffix: str) -> None:
    sheets = []
    if draft.old and suffix == ".xlsx":
        with suppress(ToolError):
            sheets = Workbook(draft.old, draft.path).sheets
    if len(sheets) > 1:
        reason = f"its {len(sheets)} sheets would be lost. Save to a new file."
        raise PathRefused("overwrite", draft.given, reason)


def _outcome(context: ToolContext, sql: str, result: QueryResult, start: str = "") -> Outcome:
    text = MarkedText()
    text.add(start + "\t".join(map(line_text, result.columns)) + "\n")
    lines: list[str] = []
    room = context.max_chars
    for row in result.rows:
        line = "\t".join(map(short_text, row))
        room -= len(line) + 1
        if room < 0 and lines:
            break
        lines.append(line)
    spans = [text.add_data("\n".join(lines), ResultRows(tuple(result.columns)))] if lines else []
    text.add("\n[" if lines else "[")
    counts = [text.add_data(str(result.row_count), RowCount("result"))]
    text.add(" row" if result.row_count == 1 else " rows")
    text.add(f", of which the first {len(lines)} are shown" * (len(lines) < result.row_count))
    counts += _add_uses(text, result)
    text.add("]\n")
    _add_remarks(text, result.notes, result.warnings)
    evidence = Evidence(
        "query",
        sql,
        (*spans, *counts),
        tuple(result.files),
        tuple(result.literals),
        tuple(result.warnings),
        is_partial=len(lines) < result.row_count,
        listings=tuple(result.listings),
        currencies=tuple(result.currencies),
    )
    notes, warnings = tuple(result.notes), tuple(result.warnings)
    unseen = result.unseen.checksums()
    fact = Queried(sql, result.row_count, tuple(result.tables), notes, warnings, unseen)
    return Outcome(str(text), facts=(fact,), evidence=(evidence,))


def _add_uses(text: MarkedText, result: QueryResult) -> list[Span]:
    spans = []
    for at, use in enumerate(result.tables):
        text.add("; from ")
        if use.rows_used not in (None, use.rows_read):
            spans.append(text.add_data(str(use.rows_used), RowCount("used", at)))
            text.add(" of ")
        text.add("the ")
        spans.append(text.add_data(str(use.rows_read), RowCount("read", at)))
        text.add(f" rows of {use.name}")
    return spans


def _add_summary(
    text: MarkedText, table: TableSummary, source: Evidence, room: int
) -> list[Evidence]:
    """A column's figures carry its own warnings, and those of the whole table."""
    general = tuple(each for each in table.warnings if not each.startswith('column "'))
    spans: dict[tuple[str, ...], list[Span]] = {}
    lines = summary_lines(table)
    for at, (label, data) in enumerate(lines):
        if text.length > room:
            rest = [column.name for column in table.columns[at - 1 :]]
            text.add(f"[{len(rest)} more columns: {listed(rest, most=100)}]\n")
            break
        name = table.columns[at - 1].name if at else ""
        own = [each for each in table.warnings if at and each.startswith(f'column "{name}"')]
        text.add(label)
        if data:
            spans.setdefault((*general, *own), []).append(text.add_data(data, Part(name or "rows")))
        text.add("\n")
    _add_remarks(text, list(table.notes), list(table.warnings))
    return [replace(source, spans=tuple(found), warnings=key) for key, found in spans.items()]


def _add_remarks(text: MarkedText, notes: list[str], warnings: list[str]) -> None:
    for label, remarks in (("Note", notes), ("Warning", warnings)):
        for remark in remarks[:_MAX_REMARKS]:
            text.add(f"{label}: {remark}\n")
        if len(remarks) > _MAX_REMARKS:
            text.add(f"[{len(remarks) - _MAX_REMARKS} more {label.lower()}s]\n")

"""A run's receipt as one web page, which runs no script and fetches nothing."""

import json
import re
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from pathlib import Path

from tallystick.core.messages import FinishedCall
from tallystick.core.numbers import Number
from tallystick.core.shortening import clip
from tallystick.core.state import RunState
from tallystick.core.wording import start_of
from tallystick.receipts.explain.results import Explanation, Why
from tallystick.tables.changes import compare_tables
from tallystick.views import wording
from tallystick.views.answer_html import answer_html
from tallystick.views.answer_tree import answer_tree
from tallystick.views.receipt import Receipt, receipt_of, status_word, urgency
from tallystick.views.why import changed_notice
from tallystick.views.why_html import explanation_html, pictures_html
from tallystick.workspace.diff import file_diffs

_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; "
    "form-action 'none'"
)
_MOST_EXPLAINED = 300
_TITLE_CHARS = 200
_RESULT_CHARS = 12_000
_DIRECTION_OVERRIDES = re.compile("[\u202a-\u202e\u2066-\u2069]")


def render_page(state: RunState, home: Path) -> str:
    """Does blocking I/O: it reads the snapshots in `home`, and the rows behind each number."""
    receipt, workspace = receipt_of(state), Path(state.started.workspace)
    sections = {
        "Check": "".join(
            _tag("div", "warn" if each.is_warning else "soft", each.text) for each in receipt.checks
        ),
        "To review": "".join(
            _tag("div", "warn", f"{each.where}: “{each.text}” {each.reason}")
            for each in state.ending.review
        ),
        "Answer": _answer(state, receipt.numbers),
        "Charts": pictures_html(home, workspace, list(receipt.files)),
        "Numbers": _numbers(receipt, _explained(state, receipt, home)),
        "Files": _files(receipt, home, workspace),
        "Queries": _queries(receipt),
        "Scripts": _scripts(receipt),
        "Outside the sandbox": "".join(f"<div>{escape(o.text)}</div>" for o in receipt.outside),
        "Calls": "".join(
            _call(index, done, is_open=done.call in state.open_calls)
            for index, done in enumerate(state.calls)
        ),
    }
    body = "\n".join(
        f"<section><h2>{title}</h2>\n{html}</section>" for title, html in sections.items() if html
    )
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    page = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>Receipt {escape(state.run_id[:8])}</title>
<style>{style}</style>
{_header(state, receipt)}
<main>{body}</main>
<footer>Made by Tallystick from what it observed of the run. A traced number has a source; it can
still come from the wrong formula.</footer>
</html>"""
    return _DIRECTION_OVERRIDES.sub("", page)


def _header(state: RunState, receipt: Receipt) -> str:
    goal = state.started.goal
    title = start_of(" ".join(goal.split()), _TITLE_CHARS)
    whole = "" if title == goal else _details("The whole request", f"<pre>{escape(goal)}</pre>")
    refresh = state.started.refresh
    maker = f"a refresh of {refresh.source[:8]}, with no model" if refresh else state.options.model
    facts = (maker, status_word(state), receipt.usage)
    return (
        f'<header><div class="soft">Receipt for run {escape(state.run_id)}</div>'
        f'<h1>{escape(title)}</h1><div class="soft">{escape(" · ".join(facts))}</div>'
        f"{whole}</header>"
    )


def _answer(state: RunState, numbers: Sequence[Number]) -> str:
    if state.stopped is None:
        return "<p>The run has not stopped.</p>"
    message = state.stopped.error_message
    problem = _tag("p", "warn", message) if message else ""
    if not (text := state.stopped.answer):
        return problem

    def link(index: int) -> str:
        number = numbers[index]
        title = escape(wording.source(number.source) if number.source else "untraced")
        return (
            f'<a class="{_kind(number)}" href="#n{index}" title="{title}">{escape(number.text)}</a>'
        )

    nodes = answer_tree(text, numbers, is_markdown=state.stopped.output is None)
    return f'<div class="answer">{answer_html(nodes, link)}</div>{problem}'


def _kind(number: Number) -> str:
    return "doubtful" if number.source and number.caveats else number.status


def _explained(state: RunState, receipt: Receipt, home: Path) -> Why:
    if not any(number.source for number in receipt.numbers):
        return Why(state.run_id, "", [], [])
    # The tracer is loaded only for a run that has numbers.
    from tallystick.receipts.explain.why import explain_all

    return explain_all(state, home, _MOST_EXPLAINED)


def _numbers(receipt: Receipt, why: Why) -> str:
    numbers = receipt.numbers
    if not receipt.is_traced:
        return "<p>Tracing was off.</p>"
    notes = "".join(_tag("p", "warn", note) for note in receipt.unseen)
    if not numbers:
        return notes
    waiting: dict[tuple[str, str], list[Explanation]] = {}
    for each in why.explanations:
        waiting.setdefault((each.text, each.where), []).append(each)
    chains = []
    for number in numbers:
        found = waiting.get((number.text, number.where))
        chains.append(explanation_html(found.pop(0)) if number.source and found else "")
    if len(why.explanations) == _MOST_EXPLAINED:
        notes += f'<p class="soft">Only the first {_MOST_EXPLAINED} are followed to their rows.</p>'
    changed = _tag("p", "warn", changed_notice(why)) if why.changed_files else ""
    rows = "\n".join(
        f'<tr id="n{index}"><td><span class="{_kind(number)}">{escape(number.text)}</span></td>'
        f"<td>{_source(number)}{chains[index]}</td><td>{escape(number.where)}</td></tr>"
        for index, number in sorted(enumerate(numbers), key=lambda each: urgency(each[1]))
    )
    traced = sum(number.status == "traced" for number in numbers)
    doubted = sum(bool(number.source and number.caveats) for number in numbers)
    doubts = f" {doubted} of those with a doubt." * bool(doubted)
    return (
        f"{changed}<p>{traced} of {len(numbers)} traced.{doubts}</p>"
        f"<table><tr><th>Number</th><th>Source</th><th>In</th></tr>\n{rows}</table>{notes}"
    )


def _source(number: Number) -> str:
    source = number.source
    if number.is_contradicted:
        return f"<strong>Contradicted:</strong> {escape(number.warnings[0])}"
    if source is None:
        return "<strong>Untraced:</strong> nothing in the run gives this number."
    html = escape(wording.source(source))
    if source.step is not None:
        html += f' <a class="soft" href="#s{source.step}">call {source.step + 1}</a>'
    if source.excerpt and source.kind != "goal":
        equals = "= " * (source.kind == "calculation")
        html += f'<br><code class="soft">{equals}{escape(source.excerpt)}</code>'
    return html + "".join(_tag("div", "warn", each) for each in number.caveats)


def _files(receipt: Receipt, home: Path, workspace: Path) -> str:
    diffs = file_diffs(home, workspace, receipt.files, compare_tables)
    listed = "".join(_details(escape(f"{d.kind} {d.path}"), _diff(d.shown)) for d in diffs)
    undone = (
        f"<p>These changes have since been undone{escape(wording.but_for(receipt.not_undone))}.</p>"
        * receipt.is_undone
    )
    listed += "".join(_tag("p", "warn", note) for note in receipt.about_files)
    return listed + undone if listed else "<p>No files changed.</p>"


def _diff(diff: str) -> str:
    kinds = {"+": "added", "-": "removed"}
    lines = (
        _tag("span", kinds[line[0]], line) if line[:1] in kinds else escape(line)
        for line in diff.splitlines()
    )
    return "<pre>" + "\n".join(lines) + "</pre>"


def _queries(receipt: Receipt) -> str:
    return "".join(
        f"<pre>{escape(query.sql)}</pre>"
        + "".join(_tag("div", "soft", each) for each in wording.tables_read(query))
        + "".join(_tag("div", "warn", each) for each in query.warnings)
        for query in receipt.queries
    )


def _scripts(receipt: Receipt) -> str:
    return "".join(
        f"<div><code>{escape(wording.command(ran))}</code>: "
        f'<span class="{"soft" if wording.is_routine(ran) else "warn"}">'
        f"{wording.ending(ran)}</span></div>"
        for ran in receipt.scripts
    )


def _call(index: int, done: FinishedCall, *, is_open: bool) -> str:
    call = done.call
    fault = "not finished" if is_open else "failed"
    status = f' <span class="warn">{fault}</span>' * done.outcome.is_error
    summary = f"{index + 1}. {escape(call.name)} <code>{escape(clip(call.subject, 80))}</code>"
    given = "\n".join(
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in call.args.items()
    )
    asked, got = (escape(clip(text, _RESULT_CHARS)) for text in (given, done.outcome.text))
    # A link to something inside a closed <details> opens it.
    body = f"<pre>{asked}</pre>" * bool(asked) + f'<pre id="s{index}">{got}</pre>'
    return _details(summary + status, body)


def _tag(name: str, css_class: str, text: str) -> str:
    return f'<{name} class="{css_class}">{escape(text)}</{name}>'


def _details(summary: str, body: str) -> str:
    return f"<details><summary>{summary}</summary>{body}</details>\n"

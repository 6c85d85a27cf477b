"""Evidence for a run that version 0.1.0 stored, whose tools declared none.

This is the one place where receipts know a tool's name or wording. Both are that release's, and
can't change any more.
"""

import json
import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from tallystick.core.evidence import Evidence, FileVersion, FolderEntry, Lines, Span
from tallystick.core.facts import Authored, Calculated, Fact, ScriptRan
from tallystick.core.files import FileRead, FileWritten
from tallystick.core.messages import Call, FinishedCall, Outcome
from tallystick.core.spans import spans_outside, tool_evidence

_SCRIPT_WORDING = (
    r"(?m)^(?:STDOUT:|STDERR:|Process exited with code .*|Error: executing Python file: .*"
    r"|\[\.\.\.output truncated: .*)$\n?"
)
_READ_WORDING = r'\n\[\.\.\.File ".*" truncated at .*(?:\n\[For the rest.*)?\Z'
_WEB_WORDING = r"(?m)^\s*URL: .*|^No results .*|\[\.\.\.Page truncated at .*"


def with_evidence(calls: Iterable[FinishedCall]) -> list[FinishedCall]:
    return [done if done.outcome.evidence is not None else _upgraded(done) for done in calls]


def _upgraded(done: FinishedCall) -> FinishedCall:
    call, outcome = done.call, done.outcome
    facts = tuple(each for fact in outcome.facts for each in _facts(fact, call, outcome.text))
    if any(isinstance(fact, Calculated) for fact in facts):
        values = [fact.text for fact in facts if isinstance(fact, Calculated)]
        outcome = replace(outcome, text="\n".join(values))
    outcome = replace(outcome, facts=facts)
    return FinishedCall(call, replace(outcome, evidence=tuple(_evidence(call, outcome))))


def _facts(fact: Fact, call: Call, text: str) -> Iterator[Fact]:
    args = call.args
    if isinstance(fact, Calculated) and text.startswith("{"):
        reply = json.loads(text)
        answers = (
            a for a in reply.get("results", [reply]) if a.get("expression") == fact.expression
        )
        fact = replace(fact, fraction=next((a.get("fraction", "") for a in answers), ""))
    if not isinstance(fact, FileWritten):
        yield fact
    elif "content" not in args:
        yield Authored(fact.path, str(args.get("new", "")), "edited", str(args.get("old", "")))
    else:
        appends = str(args.get("append")).lower() in ("true", "1")
        yield Authored(fact.path, str(args["content"]), "appended" if appends else "whole")


def _evidence(call: Call, outcome: Outcome) -> Iterator[Evidence]:
    text, start = outcome.text, 0
    for fact in outcome.facts:
        match fact:
            case Calculated():
                span = Span(start, start + len(fact.text))
                yield Evidence("calculation", fact.expression, (span,), literals=fact.operands)
                start = span.end + 1
            case ScriptRan():
                spans = _outside(_SCRIPT_WORDING, text)
                yield Evidence(
                    "script", fact.path, spans, literals=fact.args, is_partial=fact.truncated
                )
            case FileRead() if not outcome.attachments:
                place = None if fact.start else Lines()
                spans = tuple(replace(each, place=place) for each in _outside(_READ_WORDING, text))
                files = (FileVersion(fact.path, fact.version),)
                is_partial = fact.start > 0 or not fact.reached_end
                yield Evidence("file", fact.path, spans, files, is_partial=is_partial)
    if outcome.is_error or call.name in ("calculator", "calculate"):
        return
    if call.name in ("web_search", "web_fetch"):
        yield from _pages(call, text)
    elif call.name == "search_files":
        yield from _matches(text)
    elif call.name == "get_files_info":
        yield _listing(str(call.args.get("directory") or "."), text)
    elif not outcome.facts:
        yield tool_evidence(call.name, call.args, [Span(0, len(text))])


def _pages(call: Call, text: str) -> Iterator[Evidence]:
    marks = list(re.finditer(r"(?m)^[0-9]+\. (?=.*\n\s*URL: (\S+))", text))
    ends = [mark.start() for mark in marks[1:]] + [len(text)]
    wording = re.compile(_WEB_WORDING)
    for mark, end in zip(marks, ends, strict=False):
        yield Evidence(
            "web", mark[1], tuple(spans_outside(wording, text, mark.end(), end)), is_partial=True
        )
    if not marks:
        source = str(call.args.get("url") or call.args.get("query", ""))
        yield Evidence("web", source, _outside(_WEB_WORDING, text))


def _matches(text: str) -> Iterator[Evidence]:
    spans: dict[str, list[Span]] = {}
    for line in re.finditer(r"(?m)^(.+?):([0-9]+): (.*?)(?:  \[offset=[0-9]+\])?$", text):
        spans.setdefault(line[1], []).append(Span(*line.span(3), Lines(int(line[2]))))
    for path, found in spans.items():
        yield Evidence("file", path, tuple(found), is_partial=True)


def _listing(folder: str, text: str) -> Evidence:
    spans = (
        Span(
            *line.span(2), FolderEntry(f"{folder}/{line[1]}".removeprefix("./"), line[3] == "True")
        )
        for line in re.finditer(r"(?m)^- (.*): file_size=([0-9]+) bytes, is_dir=(\w+)", text)
    )
    return Evidence("tool", f"listing of {folder}", tuple(spans))


def _outside(wording: str, text: str) -> tuple[Span, ...]:
    return tuple(spans_outside(re.compile(wording), text, 0, len(text)))

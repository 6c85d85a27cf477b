"""A run's receipt: what was observed of it, whatever its answer says.

The terminal, the HTML file, the web page and the result object all show this one value.
"""

from collections.abc import Iterable

from msgspec import Struct

from tallystick.core.facts import Calculated, Queried, ScriptRan
from tallystick.core.files import Change, is_prose, worth_listing
from tallystick.core.messages import Outcome, facts_of
from tallystick.core.numbers import Number
from tallystick.core.state import RunState
from tallystick.core.tool import HARMLESS
from tallystick.core.wording import listed, tallied
from tallystick.views import wording
from tallystick.views.checks import Remark, check_remarks
from tallystick.workspace.applied_changes import applied_and_undone
from tallystick.workspace.names import ancestors

_MCP_MARK = "__"
"""An MCP server's tool is named SERVER__TOOL."""


class Receipt(Struct, frozen=True, kw_only=True):
    """`outside` are the tools that ran outside the sandbox. `unseen` is what tracing can't see.

    `checks` are about the user's check and the tests. The last `ignored` items of `files` are
    caches or ignored by git. `about_files` warns of changes that are unlisted or can't be undone.
    """

    checks: list[Remark]
    files: list[Change]
    ignored: int
    about_files: list[str]
    is_undone: bool
    not_undone: list[str]
    queries: list[Queried]
    scripts: list[ScriptRan]
    outside: list[Remark]
    numbers: tuple[Number, ...]
    is_traced: bool
    unseen: list[str]
    usage: str

    def notes(self) -> list[str]:
        """The lines that need the user's attention and are not about a particular number."""
        unconfined = (ran for ran in self.scripts if ran.sandbox == "none")
        return [
            *(f"{wording.command(ran)}: {wording.ending(ran)}" for ran in unconfined),
            *self.about_files,
            *(each.text for each in self.outside),
            *self.unseen,
            *dict.fromkeys(warning for query in self.queries for warning in query.warnings),
        ]

    def tables_read(self) -> list[str]:
        return list(dict.fromkeys(e for query in self.queries for e in wording.tables_read(query)))


def receipt_of(state: RunState) -> Receipt:
    ignored = {path for outcome in state.outcomes for path in outcome.ignored}
    sources: list[Change] = []
    others: list[Change] = []
    for change in worth_listing(state.changes):
        is_ignored = ignored and not ignored.isdisjoint([change.path, *ancestors(change.path)])
        (others if is_ignored else sources).append(change)
    files = sources + others
    numbers = state.ending.numbers
    is_traced = state.options.numbers != "off"
    return Receipt(
        checks=check_remarks(state, [each.path for each in sources]),
        files=files,
        ignored=len(others),
        about_files=_about_files(state),
        is_undone=state.is_undone,
        not_undone=_not_undone(state, files),
        queries=_queries(state, numbers),
        scripts=facts_of(state.calls, ScriptRan),
        outside=_outside(state),
        numbers=numbers,
        is_traced=is_traced,
        unseen=_untraceable_files(state, sources) if is_traced else [],
        usage=wording.usage(state),
    )


def urgency(number: Number) -> int:
    """Contradictions come first, then numbers with no source, then doubts, and then the rest."""
    if number.source is None:
        return 0 if number.is_contradicted else 1
    return 2 if number.caveats else 3


def status_word(state: RunState) -> str:
    """Tells an interrupted run from a cancelled one. The result object calls both `cancelled`."""
    return "interrupted" if state.ending.error == "interrupted" else state.status


def _not_undone(state: RunState, files: list[Change]) -> list[str]:
    """The changed files that an undo did not restore, apart from caches."""
    if not state.is_undone:
        return []
    restored = {change.path for change in applied_and_undone(state.timeline)[1]}
    left = (change for change in files if change.path not in restored)
    return [c.path for c in left if not any(each.is_cached(c) for each in state.outcomes)]


def _about_files(state: RunState) -> list[str]:
    is_under_way = state.status == "running" and bool(state.unobserved_calls)
    is_unknown = any(outcome.is_unobserved for outcome in state.outcomes)
    # Only files that existed before the run count as lost.
    before = {change.path for change in state.changes if change.before}
    lost = list(dict.fromkeys(p for each in state.outcomes for p in each.lost if p in before))
    notes = [
        "a call is under way, and its changes are not yet known" * is_under_way,
        "a call's changes could not be observed, so files may have changed" * is_unknown,
        f"can't be undone, as no copy was kept: {listed(lost)}" * bool(lost),
    ]
    return list(filter(None, notes))


def _queries(state: RunState, numbers: Iterable[Number]) -> list[Queried]:
    """The queries that produced a number, an operand or a file, or else the last query."""
    cited = {number.source.step for number in numbers if number.source}
    operands = {each for fact in facts_of(state.calls, Calculated) for each in fact.operands}
    # A small whole number is in most results, and is more likely a constant.
    operands = {each for each in operands if len(each) > 2}
    queries: list[Queried] = []
    used: list[Queried] = []
    for index, done in enumerate(state.calls):
        found = done.facts(Queried)
        queries += found
        if found and (index in cited or done.outcome.changes or operands & _cells(done.outcome)):
            used += found
    return list(dict.fromkeys(used or queries[-1:]))


def _cells(outcome: Outcome) -> set[str]:
    spans = (span for evidence in outcome.evidence or () for span in evidence.spans)
    return {cell for span in spans for cell in outcome.text[span.start : span.end].split()}


def _outside(state: RunState) -> list[Remark]:
    effects = [(done.call.name, state.effects.get(done.call.id)) for done in state.calls]
    acting = (name for name, effect in effects if effect == "external")
    reading = (name for name, effect in effects if effect in HARMLESS and _MCP_MARK in name)
    return [
        *(Remark(f"{calls}: undo can't reach this", is_warning=True) for calls in tallied(acting)),
        *(Remark(f"{calls}: read-only, its MCP server says") for calls in tallied(reading)),
    ]


def _untraceable_files(state: RunState, files: list[Change]) -> list[str]:
    """What a script writes is not in the journal, so its computed numbers can't be traced."""
    by_scripts = {
        change.path
        for done in state.calls
        if done.facts(ScriptRan)
        for change in done.outcome.changes
    }
    return [
        f"not traced: what a script worked out for {change.path}"
        for change in files
        if change.after and change.path in by_scripts and is_prose(change.path)
    ]

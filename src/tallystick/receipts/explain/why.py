"""Explaining one of a run's numbers, or all of them. These functions block."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from msgspec.structs import replace

from tallystick.core.currencies import SYMBOLS
from tallystick.core.errors import UsageError
from tallystick.core.evidence import ResultRows
from tallystick.core.shortening import clip
from tallystick.core.state import RunState
from tallystick.core.wording import listed
from tallystick.receipts.explain.chain import Chains
from tallystick.receipts.explain.generated_files import InGeneratedFile, in_generated_files
from tallystick.receipts.explain.results import Explanation, Link, Why
from tallystick.receipts.extract.numbers.numerals import without_trailing_zeros
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.traced import Traced
from tallystick.receipts.tracer import Tracer
from tallystick.workspace.paths import Workspace

_SENTENCE_CHARS = 300
_MOST_PLACES = 10


class NoSuchNumber(UsageError):
    pass


def explain(state: RunState, home: Path, number: str) -> Why:
    with _explained(state, home, number) as (why, _):
        return why


def rows_as_csv(state: RunState, home: Path, number: str) -> tuple[Why, bytes]:
    """All the rows behind the number. Raises `UsageError` unless all of them can be identified."""
    with _explained(state, home, number) as (why, chains):
        links = [link for each in why.explanations for link in _all_links(each.chain)]
        if untold := next((link for link in links if link.untold), None):
            raise UsageError(f"the rows behind {untold.text} can't be told: {untold.untold}")
        if chains.finder is None or not any(link.rows for link in links):
            raise UsageError(f"{number} does not come from a query, so it has no rows to save")
        return why, chains.finder.csv()


def explain_all(state: RunState, home: Path, most: int) -> Why:
    """The first traced numbers of the answer and of the reports, in their order."""
    tracer, numbers = _traced(state)
    chosen = [each for each in numbers if each.number.source][:most]
    origins = [origin for each in chosen for origin in each.origins]
    with _chains(state, home, tracer, origins) as chains:
        found = [_explanation(each, chains) for each in chosen]
        return Why(state.run_id, "", chains.changed, found)


def _all_links(link: Link) -> Iterator[Link]:
    yield link
    for operand in link.operands:
        yield from _all_links(operand)


@contextmanager
def _explained(state: RunState, home: Path, number: str) -> Iterator[tuple[Why, Chains]]:
    tracer, numbers = _traced(state)
    chosen = [each for each in numbers if each.number.text == number.strip()] or [
        each for each in numbers if _normalised(each.number.text) == _normalised(number)
    ]
    generated = [] if chosen else in_generated_files(state, home, tracer, number)[:_MOST_PLACES]
    if not (chosen or generated):
        known = list(dict.fromkeys(each.number.text for each in numbers))
        others = f"It has {listed(known, most=12)}." if known else "It has no numbers."
        raise NoSuchNumber(f"{number} is not among the run's numbers. {others}")
    # Of several mentions with one source, only the first is explained.
    chosen = list({each.number.source or id(each): each for each in reversed(chosen)}.values())
    chosen = chosen[::-1][:_MOST_PLACES]
    origins = [o for each in chosen for o in each.origins] + [each.origin for each in generated]
    with _chains(state, home, tracer, origins) as chains:
        found = [_explanation(each, chains) for each in chosen]
        found += [_of_generated(number, each, chains) for each in generated]
        yield Why(state.run_id, number, chains.changed, found), chains


def _traced(state: RunState) -> tuple[Tracer, list[Traced]]:
    if state.stopped is None:
        raise UsageError(f"run {state.run_id} has not stopped, so it has no numbers to explain yet")
    tracer = Tracer(state)
    return tracer, tracer.trace(state.stopped.answer or "")


@contextmanager
def _chains(
    state: RunState, home: Path, tracer: Tracer, origins: Iterable[Origin]
) -> Iterator[Chains]:
    workspace = Workspace(Path(state.started.workspace), home)
    queries = [
        origin.detail
        for origin in origins
        if any(isinstance(place, ResultRows) for _, place in origin.grid.places)
    ]
    if queries:
        # DuckDB is loaded only for a number that needs it.
        from tallystick.tables.provenance.finder import row_finder
    with row_finder(queries, workspace) if queries else nullcontext() as finder:
        yield Chains(tracer, workspace, home, finder)


def _explanation(traced: Traced, chains: Chains) -> Explanation:
    number = traced.number
    weak = ["it could be a chance match"] * number.weak
    sentence = clip(" ".join(traced.claim.sentence.text.split()), _SENTENCE_CHARS)
    chain, warnings = chains.of_number(traced), [*weak, *number.warnings]
    return Explanation(number.text, number.where, sentence, chain, [*number.assumptions], warnings)


def _of_generated(number: str, found: InGeneratedFile, chains: Chains) -> Explanation:
    if found.numeral:
        chain = chains.of_place(number, found.origin, found.numeral)
    else:
        chain = chains.of_script(number, found.origin)
        chain = replace(chain, notes=[f"The script wrote {found.path}.", *chain.notes])
    sentence = clip(found.line, _SENTENCE_CHARS)
    return Explanation(number, found.path, sentence, chain, [], [*found.origin.warnings])


def _normalised(text: str) -> str:
    """A number without currency sign, commas or trailing zeros, which people often leave out."""
    bare = re.sub(rf"[\s,{SYMBOLS}%]", "", text.replace("−", "-")).casefold()
    return without_trailing_zeros(bare)

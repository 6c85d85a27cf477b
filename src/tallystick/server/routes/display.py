"""What a page needs to show a run: its conversation, its answer, its reports and its files."""

import asyncio
from collections.abc import Set
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Response

from tallystick.core.files import FileState
from tallystick.core.state import RunState
from tallystick.server.limits import MAX_SHOWN_TURNS
from tallystick.server.openapi import DOWNLOAD, gives, refuses
from tallystick.server.replies import Answer, Conversation, Explained, Report, reply
from tallystick.server.routes.context import OwnRun, TheService, refuse_unknown_query
from tallystick.server.routes.files import attachment
from tallystick.views.answer_tree import answer_tree
from tallystick.views.receipt import receipt_of
from tallystick.views.result import result_of
from tallystick.views.why import Item, changed_notice, heading_of, items_of
from tallystick.workspace.diff import open_stored, stored_text

router = APIRouter(
    tags=["display"], dependencies=[Depends(refuse_unknown_query)], responses=refuses(404, 422, 503)
)

_FilePath = Annotated[str, Query(max_length=4096, description="One of the run's `changes`.")]
_NO_COPY = "No copy is kept of this file as the run left it"


@router.get("/runs/{run_id}/conversation", responses=gives(Conversation, "The turns."))
async def get_conversation(service: TheService, row: OwnRun) -> Response:
    """The conversation that the run is a turn of, up to its newest follow-up."""
    rows = {each.id: each for each in await service.journal.runs(workspace=row.workspace)}
    family, last = {row.id}, row
    for each in reversed(rows.values()):
        if each.parent in family and each.owner == row.owner:
            family.add(each.id)
            last = each
    chain = [last]
    while (parent := rows.get(chain[-1].parent or "")) and parent.owner == row.owner:
        chain.append(parent)
    # The run that was asked for is always among those shown.
    shown = chain[: max(MAX_SHOWN_TURNS, [each.id for each in chain].index(row.id) + 1)]
    turns = [result_of(await service.runs.state(each.id)) for each in reversed(shown)]
    latest = await service.runs.state(last.id, with_conversation=True)
    return reply(Conversation(turns, len(chain) - len(shown), sorted(latest.always_allowed)))


@router.get("/runs/{run_id}/answer", responses=gives(Answer, "The answer, for display."))
async def get_answer(service: TheService, row: OwnRun) -> Response:
    state = await service.runs.state(row.id)
    receipt, answer = receipt_of(state), state.ending.answer
    made = _versions(state).keys()
    nodes = await asyncio.to_thread(answer_tree, answer or "", receipt.numbers, files=made)
    return reply(
        Answer(nodes, receipt.notes(), receipt.tables_read(), receipt.checks, _inputs(state, made))
    )


@router.get("/runs/{run_id}/report", responses=gives(Report, "The report, for display."))
async def get_report(service: TheService, row: OwnRun, path: _FilePath) -> Response:
    """A text as the run left it, as a tree with its numbers marked."""
    state = await service.runs.state(row.id)
    versions, home = _versions(state), service.settings.home
    text = await asyncio.to_thread(stored_text, home, Path(row.workspace), path, versions.get(path))
    if text is None:
        raise HTTPException(404, _NO_COPY)
    nodes = await asyncio.to_thread(
        answer_tree,
        service.runs.redact(text).replace("\r\n", "\n"),
        receipt_of(state).numbers,
        is_markdown=path.lower().endswith((".md", ".markdown")),
        where=path,
        files=versions.keys(),
    )
    return reply(Report(nodes))


@router.get("/runs/{run_id}/file", responses=DOWNLOAD)
async def download_version(service: TheService, row: OwnRun, path: _FilePath) -> Response:
    """A file as the run left it, whatever has become of it since."""
    version = _versions(await service.runs.state(row.id)).get(path)
    file = version and open_stored(service.settings.home, Path(row.workspace), path, version)
    if not file:
        raise HTTPException(404, _NO_COPY)
    return attachment(file, path)


@router.get(
    "/runs/{run_id}/explanation", responses=gives(Explained, "The same as `why`.") | refuses(409)
)
async def explain_in_words(
    service: TheService, row: OwnRun, number: Annotated[str, Query(max_length=200)]
) -> Response:
    why = await service.why(row, number)
    places = [Item(heading_of(each), "soft", items_of(each)) for each in why.explanations]
    return reply(Explained(changed_notice(why), places))


def _versions(state: RunState) -> dict[str, FileState]:
    return {c.path: c.after for c in state.changes if c.after and c.after.kind == "file"}


def _inputs(state: RunState, made: Set[str]) -> list[str]:
    evidence = (each for done in state.calls for each in done.outcome.evidence or ())
    return sorted({file.path for each in evidence for file in each.files} - made)

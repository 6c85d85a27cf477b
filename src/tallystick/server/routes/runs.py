"""Reading a run, and acting on it."""

import asyncio
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Response
from msgspec.structs import asdict

from tallystick.core.journal import RunRow
from tallystick.receipts.explain.results import Why
from tallystick.receipts.replay.verify import VerifyReport
from tallystick.runtime.diffs import redacted_diffs
from tallystick.runtime.resuming import WrongStatus
from tallystick.server.bodies import Choices, Decision, Refresh, Undo
from tallystick.server.limits import MAX_LISTED_RUNS, MAX_SEARCHED_RUNS
from tallystick.server.openapi import EVENTS, gives, refuses
from tallystick.server.replies import Changes, ListedRun, RunPage, reply
from tallystick.server.routes.context import Caller, OwnRun, TheService, refuse_unknown_query
from tallystick.server.service import Service
from tallystick.server.streaming import EventStream
from tallystick.views.result import Result, result_of
from tallystick.workspace.undo import UndoReport

router = APIRouter(
    tags=["runs"], dependencies=[Depends(refuse_unknown_query)], responses=refuses(404, 422, 503)
)

_RESULT = gives(Result, "The run as it stands.")


@router.get("/runs", responses=gives(RunPage, "The key's runs, newest first."))
async def list_runs(
    service: TheService,
    user: Caller,
    limit: Annotated[int, Query(ge=1, le=MAX_LISTED_RUNS)] = 20,
    before: Annotated[str, Query(description="The `next` of the page before.")] = "",
    q: Annotated[str, Query(max_length=200, description="Words in the goal or the answer.")] = "",
) -> Response:
    last = (await service.find(user, before)).id if before else None
    most = MAX_SEARCHED_RUNS if q.strip() else limit
    rows = await service.journal.runs(
        workspace=str(user.workspace), owner=user.name, before=last, limit=most + 1
    )
    listed: list[ListedRun] = []
    words, seen = q.casefold().split(), 0
    while seen < min(most, len(rows)) and len(listed) < limit:
        row, seen = rows[seen], seen + 1
        state = await service.runs.listed_state(row)
        text = f"{state.started.goal} {state.ending.answer or ''}".casefold()
        if all(word in text for word in words):
            created_at = datetime.fromtimestamp(row.created_at, UTC)
            listed.append(ListedRun(**asdict(result_of(state)), created_at=created_at))
        # Reading SQLite never yields, and a page of long runs takes a while.
        await asyncio.sleep(0)
    return reply(RunPage(listed, rows[seen - 1].id if len(rows) > seen else None))


@router.get("/runs/{run_id}", responses=_RESULT)
async def get_run(service: TheService, row: OwnRun) -> Response:
    return await _result(service, row)


@router.delete("/runs/{run_id}", status_code=204, responses=refuses(409))
async def delete_run(service: TheService, row: OwnRun) -> Response:
    """Delete a run that has stopped, for good. Its files stay, and can no longer be undone."""
    await service.delete(row)
    return Response(status_code=204)


@router.get("/runs/{run_id}/events", responses=EVENTS | refuses(409))
async def follow_run(
    service: TheService,
    row: OwnRun,
    last: Annotated[str, Header(alias="Last-Event-ID", pattern="^[0-9]{0,9}$")] = "",
) -> Response:
    """The stored events after `Last-Event-ID`, each once, and then new ones as they happen."""
    after = int(last or 0)
    if after and not await service.journal.entries(row.id, after=after - 1):
        raise WrongStatus(f"Last-Event-ID is {after}, but the run has no such event")
    return EventStream(service, row.id, after=after, reconnects=True)


@router.get("/runs/{run_id}/changes", responses=gives(Changes, "A diff for each change."))
async def get_changes(service: TheService, row: OwnRun) -> Response:
    state = await service.runs.state(row.id)
    return reply(Changes(await asyncio.to_thread(redacted_diffs, state, service.settings)))


@router.post("/runs/{run_id}/cancel", responses=_RESULT | refuses(409))
async def cancel_run(service: TheService, row: OwnRun) -> Response:
    """Stop the run, and any script of its own. One that has ended stays as it is."""
    await service.cancel(row)
    return await _result(service, row)


@router.post("/runs/{run_id}/resume", responses=_RESULT | refuses(400, 413, 409, 429))
async def resume_run(service: TheService, row: OwnRun, choices: Choices | None = None) -> Response:
    """Carry on a run that was cancelled, failed or stopped at a cap."""
    await service.resume(row, choices or Choices())
    return await _result(service, row)


@router.post(
    "/runs/{run_id}/approvals/{call_id}", responses=_RESULT | refuses(400, 403, 409, 413, 429)
)
async def decide_call(
    call_id: str, decision: Decision, service: TheService, row: OwnRun
) -> Response:
    """Allow or deny the call that a paused run waits on. The run then goes on."""
    await service.decide(row, call_id, decision)
    return await _result(service, row)


@router.delete("/runs/{run_id}/approvals", status_code=204, responses=refuses(409))
async def withdraw_approvals(service: TheService, row: OwnRun) -> Response:
    """Take back every `always`, for this run and those that follow it up."""
    await service.withdraw_approvals(row)
    return Response(status_code=204)


@router.post(
    "/runs/{run_id}/undo",
    responses=gives(UndoReport, "What was restored, and what was not.") | refuses(400, 409, 413),
)
async def undo_run(service: TheService, row: OwnRun, undo: Undo | None = None) -> Response:
    """Restore the files that the run changed. Those edited since are left, as `conflicts`."""
    return reply(await service.undo(row, undo or Undo()))


@router.post(
    "/runs/{run_id}/verify", responses=gives(VerifyReport, "Each number's verdict.") | refuses(409)
)
async def verify_run(service: TheService, row: OwnRun) -> Response:
    """Check the run's numbers against the workspace as it is now, with no model."""
    return reply(await service.verify(row))


@router.post("/runs/{run_id}/refresh", responses=_RESULT | refuses(400, 403, 409, 413))
async def refresh_run(service: TheService, row: OwnRun, refresh: Refresh | None = None) -> Response:
    """Do the run's work again on today's files, with no model. Gives the new run once it ends."""
    return reply(result_of(await service.refresh(row, refresh or Refresh())))


_NumberText = Annotated[str, Query(max_length=200, description="As it is written.")]


@router.get(
    "/runs/{run_id}/why", responses=gives(Why, "The number's chain and rows.") | refuses(409)
)
async def explain_number(service: TheService, row: OwnRun, number: _NumberText) -> Response:
    """Follow one of the run's numbers down to the rows that went into it."""
    return reply(await service.why(row, number))


@router.get(
    "/runs/{run_id}/why.csv",
    response_class=Response,
    responses={200: {"description": "The rows.", "content": {"text/csv": {}}}} | refuses(409),
)
async def rows_behind_number(service: TheService, row: OwnRun, number: _NumberText) -> Response:
    """All the rows that went into one of the run's numbers."""
    headers = {"Content-Disposition": 'attachment; filename="rows.csv"'}
    return Response(await service.rows_behind(row, number), media_type="text/csv", headers=headers)


async def _result(service: Service, row: RunRow) -> Response:
    return reply(result_of(await service.runs.state(row.id)))

"""Giving the agent a goal: waiting for the result, streaming it, or leaving it to run."""

from fastapi import APIRouter, Request, Response

from tallystick.server.bodies import Goal
from tallystick.server.following import CutShort, Follower
from tallystick.server.openapi import EVENTS, gives, refuses
from tallystick.server.problems import problem
from tallystick.server.replies import Accepted, OfferedTool, Tools, reply
from tallystick.server.routes.context import Caller, IdempotencyKey, TheService
from tallystick.server.streaming import EventStream
from tallystick.views.result import Result, result_of

router = APIRouter(tags=["goals"])

_REFUSALS = refuses(400, 404, 409, 413, 422, 429, 503)


@router.post("/agent/run", responses=gives(Result, "The run has stopped or paused.") | _REFUSALS)
async def run_goal(
    goal: Goal, service: TheService, user: Caller, key: IdempotencyKey = None
) -> Response:
    """Wait for the result. A run that failed is a 200 too: see `status` and `error`."""
    run_id = await service.start(user, goal, key)
    headers = {"X-Run-Id": run_id}
    try:
        state = await Follower(service, run_id).until_stopped()
    except CutShort as cut:
        return problem(503, f"{cut} See /runs/{run_id}.", headers)
    return reply(result_of(state), headers=headers)


@router.post("/agent/stream", responses=EVENTS | _REFUSALS)
async def stream_goal(
    goal: Goal, service: TheService, user: Caller, key: IdempotencyKey = None
) -> Response:
    """Send the run's events as they happen. The run goes on if the connection drops."""
    return EventStream(service, await service.start(user, goal, key), reconnects=False)


@router.post(
    "/runs", status_code=202, responses=gives(Accepted, "The run is stored.", 202) | _REFUSALS
)
async def start_run(
    goal: Goal, request: Request, service: TheService, user: Caller, key: IdempotencyKey = None
) -> Response:
    """Start a run, and answer at once."""
    run_id = await service.start(user, goal, key)
    location = f"{request.scope.get('root_path', '')}/runs/{run_id}"
    return reply(Accepted(run_id), 202, {"Location": location, "X-Run-Id": run_id})


@router.get("/agent/tools", responses=gives(Tools, "The tools."))
async def list_tools(service: TheService) -> Response:
    """The names that `enabled_tools` can choose from."""
    toolbox = await service.runs.resources.tools.toolbox(service.options, lambda notice: None)
    tools = [tool for each in toolbox.declarations if (tool := toolbox.get(each.name))]
    return reply(Tools([OfferedTool(t.name, t.declaration.description, t.effect) for t in tools]))

"""Attempting goals through the same runtime as `tally`."""

import dataclasses
from collections.abc import AsyncIterator, Set
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import msgspec

from evals.checks import MAX_STEPS, Attempt, Solver
from tallystick.core.errors import TallyError
from tallystick.core.events import Options
from tallystick.core.messages import Reply
from tallystick.core.redaction import Redactor
from tallystick.models.local import LocalModel
from tallystick.runtime.runs import open_runs
from tallystick.settings import load_settings
from tallystick.steering.model import SteeredModel
from tallystick.steering.tables.rules import NO_COLUMN, NO_ROWS
from tallystick.views.result import result_of


@asynccontextmanager
async def solver(
    model: str | None, home: Path, left_out: Set[str] = frozenset()
) -> AsyncIterator[Solver]:
    """The embedded model does without the rules that are in `left_out` at the time."""
    settings = dataclasses.replace(load_settings(), home=home)
    options = Options(model=model or settings.model, max_steps=MAX_STEPS)

    async def attempt(goal: str, workspace: Path) -> Attempt:
        state = await runs.drive(await runs.start(goal, workspace, options))
        result = result_of(state)
        replies = (turn for turn in state.transcript if isinstance(turn, Reply))
        workspace.with_suffix(".json").write_bytes(msgspec.json.encode(result))
        is_silent = not (result.steps or result.usage.output_tokens or result.answer)
        if result.error == "quota_exhausted" or is_silent:
            raise TallyError(f"the model can't be measured: {result.error_message}")
        return Attempt(
            result.answer or "",
            workspace,
            tuple((step.tool, step.result) for step in result.steps),
            completed=result.status == "completed",
            untraced=any(step.is_error for step in result.steps[-1:])
            or (result.answer or "").startswith((NO_ROWS, NO_COLUMN))
            or any(n.status == "untraced" or n.warnings or n.assumptions for n in result.numbers),
            rules=frozenset(rule for reply in replies for rule in reply.steering),
        )

    async with AsyncExitStack() as opened:
        models = []
        if options.model.partition(":")[0] == "local":
            models.append(SteeredModel(LocalModel(options.model), home, Redactor(), left_out))
            opened.push_async_callback(models[0].close)
        runs = await opened.enter_async_context(open_runs(settings, models=models))
        yield attempt

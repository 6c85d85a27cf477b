"""Attempting goals through the same runtime as `tally`."""

import dataclasses
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec

from evals.checks import MAX_STEPS, Attempt, Solver
from tallystick.core.errors import TallyError
from tallystick.core.events import Options
from tallystick.runtime.runs import open_runs
from tallystick.settings import load_settings
from tallystick.views.result import result_of


@asynccontextmanager
async def solver(model: str | None, home: Path) -> AsyncIterator[Solver]:
    settings = dataclasses.replace(load_settings(), home=home)
    options = Options(model=model or settings.model, max_steps=MAX_STEPS)

    async def attempt(goal: str, workspace: Path) -> Attempt:
        result = result_of(await runs.drive(await runs.start(goal, workspace, options)))
        workspace.with_suffix(".json").write_bytes(msgspec.json.encode(result))
        if result.error == "quota_exhausted" or not (result.steps or result.usage.output_tokens):
            raise TallyError(f"the model can't be measured: {result.error_message}")
        return Attempt(
            result.answer or "",
            workspace,
            tuple((step.tool, step.result) for step in result.steps),
            completed=result.status == "completed",
            untraced=any(step.is_error for step in result.steps[-1:])
            or any(n.status == "untraced" or n.warnings or n.assumptions for n in result.numbers),
        )

    async with open_runs(settings) as runs:
        yield attempt

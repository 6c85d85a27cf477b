"""What the commands that look at one stored run share: finding it, and stopping on a signal."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

import click

from tallystick.cli.setup import prepare
from tallystick.cli.signals import wait_cancelling_on_signals
from tallystick.core.journal import RunRow
from tallystick.runtime.event_loop import run_to_end
from tallystick.runtime.runs import Runs, open_runs

_T = TypeVar("_T")


def with_run(
    workspace: str | None, run: str | None, work: Callable[[Runs, RunRow], Awaitable[_T]]
) -> _T:
    """Raises `click.Abort` after a signal, once the work has tidied up."""
    settings, chosen = prepare(workspace)

    async def find_and_work() -> _T:
        async with open_runs(settings) as runs:
            return await work(runs, await runs.find(run, chosen.path))

    async def watched() -> _T:
        task = asyncio.create_task(find_and_work())
        await wait_cancelling_on_signals(task)
        if task.cancelled():
            raise click.Abort
        return task.result()

    return run_to_end(watched())

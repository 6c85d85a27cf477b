"""Run the goals on a model, and print the score."""

import asyncio
import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import click

from evals import ours
from evals.checks import Goal, Solver
from evals.goals import PARTS, goals_in
from evals.leave_one_out import leave_each_out
from evals.public import public_goals
from evals.scoring import Score, total
from tallystick.core.errors import TallyError

MAX_SECONDS = 90
"""For one goal. The embedded model may write for ten minutes before it is cut off."""


async def score(attempt: Solver, goal: Goal, workspace: Path) -> Score:
    goal.lay_out(workspace)
    began = time.monotonic()
    try:
        done = await asyncio.wait_for(attempt(goal.text, workspace), MAX_SECONDS)
    except TimeoutError:
        return Score(goal.name, passed=False, flagged=True, seconds=MAX_SECONDS)
    seconds = time.monotonic() - began
    met = await asyncio.to_thread(goal.is_met, done)
    return Score(goal.name, met, done.untraced or not done.completed, seconds, done.rules)


async def run(
    solver: AbstractAsyncContextManager[Solver],
    parts: dict[str, list[Goal]],
    folder: Path,
    left_out: set[str] | None,
) -> None:
    """With `left_out`, the solver's own set, each rule is then left out in turn."""
    async with solver as attempt:
        first_pass = []
        for part, goals in parts.items():
            scores = []
            for goal in goals:
                scores.append(await score(attempt, goal, folder / goal.name))
                if part != "set-aside":
                    print(scores[-1].line(), flush=True)
            print(total(part, scores), flush=True)
            first_pass += zip(goals, scores, strict=True)
        if left_out is None:
            return

        async def score_without(goal: Goal, rule: str) -> Score:
            left_out.clear()
            left_out.add(rule)
            return await score(attempt, goal, folder / f"{goal.name}-without-{rule}")

        await leave_each_out(first_pass, score_without)


@click.command()
@click.option("-m", "--model", help="As for tally.")
@click.option("--part", "parts", multiple=True, type=click.Choice(PARTS), help="Default: all.")
@click.option("--keep", type=Path, help="A new folder for the workspaces, results and journal.")
@click.option("--baseline", is_flag=True, help="Run the embedded model under pydantic-ai's loop.")
@click.option("--public", type=Path, help="Run the public questions in this folder.")
@click.option("--rules", is_flag=True, help="Then measure each steering rule by leaving it out.")
@click.argument("names", nargs=-1)
def main(
    model: str | None,
    parts: tuple[str],
    keep: Path | None,
    baseline: bool,
    public: Path | None,
    rules: bool,
    names: tuple[str],
) -> None:
    """Run the goals, or those whose names start with one of NAMES.

    Of the set-aside goals only the total is shown, so that nobody tunes to them.
    """
    known = public_goals(public) if public else {}
    known |= {part: goals_in(part) for part in parts or (() if public else PARTS)}
    chosen = {
        part: goals
        for part, every in known.items()
        if (goals := [goal for goal in every if goal.name.startswith(names or "")])
    }
    if not chosen:
        raise click.UsageError("no goal has such a name")
    if keep and keep.exists():
        raise click.UsageError(f"{keep} already exists")
    left_out: set[str] = set()
    solver: Callable[[str | None, Path], AbstractAsyncContextManager[Solver]]
    if not baseline:
        solver = partial(ours.solver, left_out=left_out)
    elif (model or "local").partition(":")[0] == "local" and find_spec("pydantic_ai"):
        from evals.baseline import solver
    else:
        raise click.UsageError(
            "--baseline needs a local model, and pydantic-ai: see docs/embedded-model.md"
        )
    with tempfile.TemporaryDirectory() as scratch:
        folder = (keep or Path(scratch)).resolve()
        (folder / "home").mkdir(parents=True)
        try:
            opened = solver(model, folder / "home")
            asyncio.run(run(opened, chosen, folder, left_out if rules else None))
        except TallyError as error:
            raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()

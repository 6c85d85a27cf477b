"""Run the goals on a model, and print the score."""

import asyncio
import tempfile
import time
from contextlib import AbstractAsyncContextManager
from importlib.util import find_spec
from pathlib import Path

import click

from evals.checks import Goal, Solver
from evals.goals import PARTS, goals_in
from evals.public import public_goals
from evals.scoring import Score, total
from tallystick.core.errors import TallyError

MAX_SECONDS = 150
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
    return Score(goal.name, met, done.untraced or not done.completed, seconds)


async def run(
    solver: AbstractAsyncContextManager[Solver], parts: dict[str, list[Goal]], folder: Path
) -> None:
    async with solver as attempt:
        for part, goals in parts.items():
            scores = []
            for goal in goals:
                scores.append(await score(attempt, goal, folder / goal.name))
                if part != "set-aside":
                    print(scores[-1].line(), flush=True)
            print(total(part, scores), flush=True)


@click.command()
@click.option("-m", "--model", help="As for tally.")
@click.option("--part", "parts", multiple=True, type=click.Choice(PARTS), help="Default: all.")
@click.option("--keep", type=Path, help="A new folder for the workspaces, results and journal.")
@click.option("--baseline", is_flag=True, help="Run the embedded model under pydantic-ai's loop.")
@click.option("--public", type=Path, help="Run the public questions in this folder instead.")
@click.argument("names", nargs=-1)
def main(
    model: str | None,
    parts: tuple[str],
    keep: Path | None,
    baseline: bool,
    public: Path | None,
    names: tuple[str],
) -> None:
    """Run the goals, or those whose names start with one of NAMES.

    Of the set-aside goals only the total is shown, so that nobody tunes to them.
    """
    known = public_goals(public) if public else {part: goals_in(part) for part in parts or PARTS}
    chosen = {
        part: goals
        for part, every in known.items()
        if (goals := [goal for goal in every if goal.name.startswith(names or "")])
    }
    if not chosen:
        raise click.UsageError("no goal has such a name")
    if keep and keep.exists():
        raise click.UsageError(f"{keep} already exists")
    if not baseline:
        from evals.ours import solver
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
            asyncio.run(run(solver(model, folder / "home"), chosen, folder))
        except TallyError as error:
            raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()

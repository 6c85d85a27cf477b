"""Each write, rename and sync of a changing call, and of an undo, is made to fail in turn."""

import asyncio
import errno
import itertools
import os
import random
import sys
import threading
from contextlib import suppress

import pytest

from tallystick.core.errors import TallyError
from tallystick.core.function_tool import tool
from tallystick.core.messages import Reply
from tallystick.core.tool import ToolContext
from tallystick.runtime.runs import open_runs
from tallystick.settings import load_settings
from tallystick.testing import ScriptedModel, call
from tallystick.views.result import result_of
from tests.driving import resume, run_goal

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]

OPERATIONS = {
    "write",
    "flush",
    "fsync",
    "replace",
    "rename",
    "mkdir",
    "unlink",
    "rmdir",
    "execute",
    "stat",
}
FAULTS = {"no space": errno.ENOSPC, "I/O error": errno.EIO, "kill": None}
NEVER_REACHED, SURVIVED = 7, 0


@tool("execute")
def shuffle(context: ToolContext) -> str:
    """Stands in for a script, whose own writes are not under test."""
    folder = context.workspace
    with open(folder / "log.txt", "a") as log:
        log.write("once\n")
    (folder / "data/a.bin").unlink(missing_ok=True)
    (folder / "data/new.bin").write_bytes(b"new")
    return "Shuffled."


CALLS = {
    "write": call("write_file", file_path="log.txt", content="once\n", append=True),
    "script": call("shuffle"),
}


class Model(ScriptedModel):
    """It makes its call once, however often it is asked."""

    def __init__(self, kind):
        super().__init__()
        self.kind = kind

    async def reply(self, request, notify):
        has_called = any(isinstance(turn, Reply) and turn.calls for turn in request.history.turns)
        return await ScriptedModel("Done." if has_called else CALLS[self.kind]).reply(
            request, notify
        )


def tree(folder):
    paths = (path for path in folder.rglob("*") if not path.name.startswith(".tally-"))
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in paths}


def with_fault(number, code, work):
    """Runs `work` in a child whose `number`th operation fails. Gives whether it got so far."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) != NEVER_REACHED
    count = itertools.count(1)

    def fail(frame, event, function):
        is_ours = "tallystick" in frame.f_globals.get("__name__", "")
        is_ours &= not isinstance(getattr(function, "__self__", None), str | bytes)
        if (
            event == "c_call"
            and is_ours
            and function.__name__ in OPERATIONS
            and next(count) == number
        ):
            if code is None:
                os._exit(SURVIVED)
            raise OSError(code, os.strerror(code))

    threading.setprofile(fail)
    sys.setprofile(fail)
    with suppress(BaseException):
        asyncio.run(work())
    os._exit(SURVIVED if next(count) > number else NEVER_REACHED)


async def latest(folder, act=None):
    async with open_runs(load_settings()) as runs:
        row = await runs.find(None, folder)
        return await (act(runs, row.id) if act else runs.state(row.id))


def undo(folder, **options):
    return latest(folder, lambda runs, run_id: runs.undo(run_id, **options))


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    def make(number):
        # The files are the same each time, or the operations would shift and some be passed over.
        rng, folder = random.Random(1), tmp_path.resolve() / f"work-{number}"
        monkeypatch.setenv("TALLY_HOME", str(tmp_path / f"home-{number}"))
        (folder / "data").mkdir(parents=True)
        (folder / "log.txt").write_text("start\n")
        for name, size in (("a", 100_000), ("b", 20_000)):
            (folder / f"data/{name}.bin").write_bytes(rng.randbytes(size))
        return folder, tree(folder)

    return make


def assert_truthful(folder, original):
    result, now = result_of(asyncio.run(latest(folder))), tree(folder)
    changed = {path for path in original.keys() | now.keys() if original.get(path) != now.get(path)}
    is_unknown = any(warning.startswith("a call") for warning in result.warnings)
    assert is_unknown or {change.path for change in result.changes} == changed


@pytest.mark.parametrize("then", ["undo", "resume"])
@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("kind", CALLS)
def test_a_call_that_fails_anywhere_loses_nothing_and_happens_once(fresh, kind, fault, then):
    for number in itertools.count(1):
        folder, original = fresh(number)

        def work(folder=folder):
            return run_goal(folder, Model(kind), tools=[shuffle], numbers="off")

        if not with_fault(number, FAULTS[fault], work):
            break
        try:
            state = asyncio.run(latest(folder))
        except TallyError:
            assert tree(folder) == original, number
            continue
        assert_truthful(folder, original)
        if then == "resume":
            asyncio.run(resume(state.run_id, Model(kind), tools=[shuffle], numbers="off"))
            assert_truthful(folder, original)
        assert (folder / "log.txt").read_text().count("once") <= 1, number
        assert asyncio.run(undo(folder)).is_complete and tree(folder) == original, number
    assert number > 25


@pytest.mark.parametrize("fault", FAULTS)
def test_an_undo_that_fails_anywhere_can_be_finished_and_taken_back(fresh, fault):
    for number in itertools.count(1):
        folder, original = fresh(number)
        asyncio.run(run_goal(folder, Model("script"), tools=[shuffle], numbers="off"))
        changed = tree(folder)
        if not with_fault(number, FAULTS[fault], lambda folder=folder: undo(folder)):
            break
        assert asyncio.run(undo(folder)).is_complete and tree(folder) == original, number
        assert asyncio.run(undo(folder, redo=True)).is_complete and tree(folder) == changed, number
    assert number > 10

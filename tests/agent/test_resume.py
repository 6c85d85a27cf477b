"""A run that is cut short, anywhere, ends as it would have, with no effect repeated."""

import asyncio
import json
import os
import random
import subprocess
import sys
import time

import pytest

from tallystick.core.errors import RunBusy, UsageError
from tallystick.core.events import Options
from tallystick.core.function_tool import tool
from tallystick.core.journal import Entry
from tallystick.runtime.journals import open_journal
from tallystick.runtime.loading import fold
from tallystick.runtime.runs import open_runs
from tallystick.settings import load_settings
from tallystick.testing import ScriptedModel
from tallystick.testing import call as scripted_call
from tallystick.views.payloads import payload_of
from tests.doubles.gemini import call, steps_so_far
from tests.driving import results, resume, run_goal, undo

FLASH = "gemini-3.8-flash"
SCRIPT = """\
import time
with open("log.txt", "a", buffering=1) as log:
    log.write("script began\\n")
    time.sleep(0.03)
    log.write("script ended\\n")
"""
REPLIES = [
    [call("get_files_info"), call("calculator", expression="6 * 7")],
    call("write_file", file_path="log.txt", content="first\n", append=True),
    [
        call("write_file", file_path="s.py", content=SCRIPT),
        call("run_python_file", file_path="s.py"),
    ],
    [call("edit_file", file_path="log.txt", old="first", new="first, edited"), call("nope")],
    call("write_file", file_path="log.txt", content="last\n", append=True),
    "It is 4,217.50.",
    "It is 42.",
]
FILES = {"log.txt": "first, edited\nscript began\nscript ended\nlast\n", "s.py": SCRIPT}


def files(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


class Cut(BaseException):
    pass


async def test_a_run_cut_after_any_event_resumes_to_the_same_end(gemini, tmp_path):
    gemini.respond = lambda body: REPLIES[steps_so_far(body)]
    for last in range(1, 99):
        folder = tmp_path / str(last)
        folder.mkdir()

        def cut(state, item, last=last):
            if isinstance(item, Entry) and item.seq == last:
                raise Cut(state.run_id)

        gemini.requests.clear()
        try:
            await run_goal(folder, FLASH, "What is 6 times 7?", heard=cut)
            break
        except Cut as stopped:
            state = await resume(stopped.args[0], FLASH)
        assert (state.stopped.answer, files(folder)) == ("It is 42.", FILES), last
        assert [done.outcome.is_error for done in state.calls].count(True) == 1
        assert len(gemini.requests) == len(REPLIES)
    assert last == 27


@pytest.mark.parametrize("kills", [6, pytest.param(100, marks=pytest.mark.slow)])
@pytest.mark.timeout(1200)
async def test_a_killed_process_loses_no_event_and_resumes(gemini, tmp_path, kills):
    gemini.respond = lambda body: REPLIES[steps_so_far(body)]
    chance, killed, attempt = random.Random(kills), 0, 0
    while killed < kills:
        folder = tmp_path / str(attempt := attempt + 1)
        folder.mkdir()
        shown, args = [], ["What is 6 times 7?"]
        while not shown or shown[-1]["type"] != "answer":
            lines, status = _run_until_killed(args, folder, chance)
            assert status in (0, -9)
            killed += status == -9
            shown += [json.loads(line) for line in lines if line.endswith(b"\n")]
            args = ["resume"]
        assert (shown[-1]["content"], files(folder)) == ("It is 42.", FILES)
        async with open_journal(load_settings()) as journal:
            stored = await _payloads(journal, shown[0]["run_id"])
        assert all(each in stored for each in shown if each["type"] != "text_delta")
        assert [each["type"] for each in stored].count("tool_result") == 8


def _run_until_killed(args, folder, chance):
    command = [sys.executable, "-m", "tallystick", *args, "--events"]
    with subprocess.Popen(
        command, cwd=folder, env=os.environ, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    ) as process:
        lines = [process.stdout.readline() for _ in range(chance.randint(1, 14))]
        time.sleep(chance.choice([0.002, 0.02, 0.15]) * chance.random())
        process.kill()
        lines += process.stdout.readlines()
    return lines, process.returncode


async def _payloads(journal, run_id):
    entries = await journal.entries(run_id)
    payloads = [payload_of(fold(run_id, entries[: each.seq]), each) for each in entries]
    return json.loads(json.dumps(payloads))


async def test_a_cut_call_that_undo_cannot_reach_is_not_repeated(folder):
    sent = []

    @tool("external")
    async def send_mail() -> None:
        sent.append(1)
        raise Cut

    model = ScriptedModel(scripted_call("send_mail"), "Not sure it went.")
    async with open_runs(load_settings(), models=[model], tools=[send_mail]) as runs:
        run_id = await runs.start("Mail it.", folder, Options(model=model.name))
        with pytest.raises(Cut):
            await runs.drive(run_id, is_attended=False)
        state = await runs.drive(run_id)
    assert "outcome is unknown" in results(state)[0]
    assert sent == [1]


async def test_a_run_being_driven_cannot_be_resumed_followed_up_or_undone(folder):
    began, release = asyncio.Event(), asyncio.Event()

    @tool("read")
    async def wait() -> None:
        began.set()
        await release.wait()

    model = ScriptedModel(scripted_call("wait"), "Done.")
    first = asyncio.create_task(run_goal(folder, model, tools=[wait]))
    await began.wait()
    async with open_journal(load_settings()) as journal:
        [row] = await journal.runs()
        for attempt in (
            resume(row.id, model),
            run_goal(folder, model, parent=row.id),
            undo(row.id),
        ):
            with pytest.raises(RunBusy):
                await attempt
    release.set()
    assert (await first).status == "completed"


async def test_an_undone_run_is_not_resumed_and_a_follow_up_is_told(folder):
    model = ScriptedModel(scripted_call("write_file", file_path="a", content="b"), "Ok.")
    state = await run_goal(folder, model, max_steps=1)
    await undo(state.run_id)
    with pytest.raises(UsageError, match="was undone"):
        await resume(state.run_id, model)
    await run_goal(folder, model, "Again.", parent=state.run_id)
    assert "has undone" in model.requests[-1].history.turns[-1].text


async def test_the_undo_of_an_earlier_turn_is_told_once_and_leaves_the_summary(folder):
    write = scripted_call("write_file", file_path="a.txt", content="b")
    model = ScriptedModel(write, "Saved.", "Hello. " * 500, "Ok.", "Ok.", "Ok.")
    first = await run_goal(folder, model)
    state = await run_goal(folder, model, "Hello.", parent=first.run_id)
    await undo(first.run_id)
    for goal in ("Next.", "Last."):
        state = await run_goal(folder, model, goal, parent=state.run_id)
    said = [turn.text for turn in model.requests[-1].history.turns[-5::2]]
    assert said == ["Hello.", "[The user has undone your changes to: a.txt]\n\nNext.", "Last."]
    assert model.requests[-1].history.turns[-3].goal == "Next."
    model.context_tokens = 1000
    await run_goal(folder, model, "More.", parent=state.run_id)
    summary = model.requests[-1].history.turns[0]
    assert (summary.is_summary, summary.goal) == (True, "")
    assert ("is shortened" in summary.text, "a.txt (created)" in summary.text) == (True, False)

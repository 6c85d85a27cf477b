"""The runs that release 0.1.0 stored still open, show, verify, resume and undo.

`v1-conversations/` was written by commit 31e14f8, whose tools declared no evidence. `RUNS` names
its runs, oldest first. The first four are one conversation.
"""

import json
from pathlib import Path

import msgspec
import pytest

from tallystick import Agent
from tallystick.journal.sqlite import SqliteJournal
from tallystick.testing import ScriptedModel
from tests.formats.stores import as_before, lay_out

STORE = Path(__file__).parent / "v1-conversations"
RUNS = ("report", "follow_up", "undone", "paused", "summarised", "typed", "mcp_client", "killed")
VERDICTS = {
    "$4,310.75": "holds",
    "$5,218.10": "holds",
    "$4,000": "holds",
    "$1,475": "holds",
    "$17,700": "holds",
    "$892.52": "holds",
    "12,480": "holds",
    "507.5": "holds",
    "8.25%": "unchecked",
    "6.4%": "untraced",
}


@pytest.fixture
def stored(home, folder):
    return lay_out(STORE, home, folder)


@pytest.fixture
def ids(stored):
    return dict(zip(RUNS, stored, strict=True))


def verdicts(tally, run_id):
    report = json.loads(tally("verify", run_id, "--json").stdout)
    return {each["text"]: each["status"] for each in report["numbers"] if each["where"] == "answer"}


async def test_every_event_is_read_with_every_field(stored, home):
    journal = SqliteJournal(home)
    read = {run_id: [e.event for e in await journal.entries(run_id)] for run_id in stored}
    await journal.close()
    assert as_before(json.loads(msgspec.json.encode(read)), stored) == stored


def test_the_results_are_what_they_were(ids, tally):
    # The release said that the killed run was still running.
    _, *before = json.loads((STORE / "runs.json").read_bytes())
    _, *now = json.loads(tally("runs", "--json").stdout)
    assert as_before(now, before) == before


def test_a_run_is_shown_with_its_diff_and_receipt(ids, tally):
    for flags in ((), ("--html",)):
        shown = tally("show", ids["report"], *flags).stdout
        for part in ("+The north sold", "1204.50 + 3106.25", "output of total.py", "assumes 1.075"):
            assert part in shown


def test_numbers_hold_until_their_files_change(ids, tally, folder):
    assert verdicts(tally, ids["report"]) == VERDICTS
    assert verdicts(tally, ids["follow_up"]) == {"$2,950": "holds", "$4,310.75": "holds"}
    assert verdicts(tally, ids["typed"]) == {"7342": "unchecked"}
    sales = folder / "sales.csv"
    sales.write_text(sales.read_text().replace("3106.25", "3206.25"))
    (folder / "stock.txt").write_text("bolts 11000\n")
    stale = dict.fromkeys(("$4,310.75", "$5,218.10", "12,480"), "stale")
    now = verdicts(tally, ids["report"])
    # Its operand comes from the changed file but is itself unchanged, so either verdict is fair.
    assert now | {"$892.52": "holds"} == VERDICTS | stale
    assert verdicts(tally, ids["follow_up"]) == {"$2,950": "holds", "$4,310.75": "stale"}


def test_a_paused_follow_up_resumes_with_its_conversation(ids, tally, gemini, folder):
    gemini.script("The letter gives $4,310.75, and the rent is $1,475.")
    result = json.loads(tally("resume", ids["paused"], "--approve", "--json").stdout)
    assert (folder / "letter.md").read_text() == "The north sold $4,310.75.\n"
    assert {number["status"] for number in result["numbers"]} == {"traced"}
    assert "The user has undone" in json.dumps(gemini.requests[0])
    assert gemini.refusals == []


def test_a_killed_run_resumes_without_repeating_its_write(ids, tally, gemini, folder):
    gemini.script("Logged.")
    assert tally("resume", ids["killed"]).stdout == "Logged.\n"
    assert (folder / "log.txt").read_text() == "once\n"


def test_a_summarised_run_resumes_from_its_summary(ids, folder):
    model = ScriptedModel("A crate weighs 507.5 kg.")
    with Agent(workspace=folder, model=model) as agent:
        result = agent.resume_sync(ids["summarised"], max_steps=20)
    assert (result.status, result.numbers[0].status) == ("completed", "traced")
    assert "seen.txt (created)" in model.requests[0].history.turns[0].text


def test_every_change_can_still_be_undone_or_redone(ids, folder):
    with Agent(workspace=folder) as agent:
        for name in ("killed", "mcp_client", "summarised", "follow_up"):
            assert agent.undo_sync(ids[name]).is_complete
        assert (folder / "report.md").read_text() == "# Report\n\nThe north sold $4,310.75.\n"
        assert agent.undo_sync(ids["report"]).is_complete
        assert agent.undo_sync(ids["undone"], redo=True).is_complete
    left = {"draft.md", "long.txt", "notes.txt", "sales.csv", "stock.txt", "total.py"}
    assert {path.name for path in folder.iterdir()} == left

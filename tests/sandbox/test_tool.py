"""`run_python_file` as the model and the loop meet it."""

from dataclasses import replace

import pytest

from tallystick.core.errors import ToolError, UsageError
from tallystick.core.facts import ScriptRan
from tallystick.core.tool import ToolContext
from tallystick.tools.python import run_python_file
from tests.sandbox.conftest import available


@pytest.fixture
def context(site, monkeypatch):
    monkeypatch.delenv("TALLY_SANDBOX", raising=False)
    return ToolContext(site.workspace, site.home)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("", "No output produced."),
        ("print('hi')", "STDOUT:\nhi\n"),
        ("raise SystemExit(3)", "Process exited with code 3"),
        (
            "print(1); raise SystemExit('no')",
            "STDOUT:\n1\n\nSTDERR:\nno\n\nProcess exited with code 1",
        ),
        ("import os; os.write(1, b'a\\xff\\r\\n')", "STDOUT:\na\ufffd\n"),
    ],
)
async def test_results_are_worded_plainly(site, context, source, text):
    site.put("a.py", source)
    outcome = await run_python_file.run(context, {"file_path": "a.py"})
    assert (outcome.text, outcome.is_error) == (text, False)


@pytest.mark.parametrize("name", ["pkg/a.py", "-c.py"])
async def test_arguments_arrive_as_text_untouched_and_are_recorded(
    site, context, monkeypatch, name
):
    available("B")
    monkeypatch.setenv("TALLY_SANDBOX", "B")
    site.put(name, "import sys; print(sys.argv[1:])")
    outcome = await run_python_file.run(context, {"file_path": name, "args": ["$(x) *", 3, 2.5]})
    assert outcome.text == "STDOUT:\n['$(x) *', '3', '2.5']\n"
    assert outcome.facts == (ScriptRan(name, ("$(x) *", "3", "2.5"), 0, "B"),)


async def test_output_is_capped_at_the_runs_limit(site, context):
    site.put("a.py", "print('é' * 5000)")
    outcome = await run_python_file.run(replace(context, max_chars=100), {"file_path": "a.py"})
    assert outcome.text.count("é") == 99
    assert outcome.facts[0].truncated


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"file_path": "../out.py"}, 'Cannot execute "../out.py" as it is outside the permitted'),
        ({"file_path": "link.py"}, 'Cannot execute "link.py" as it is outside the permitted'),
        ({"file_path": "absent.py"}, '"absent.py" does not exist or is not a regular file'),
        ({"file_path": "."}, '"." does not exist or is not a regular file'),
        ({"file_path": "notes.txt"}, '"notes.txt" is not a Python file'),
        ({"file_path": "x" * 300}, "File name too long"),
        ({"file_path": "a.py", "args": [["x"]]}, "args must be a list of strings"),
        ({"file_path": "a.py", "args": ["a\0b"]}, "no NUL"),
        ({"file_path": "a.py", "args": ["x" * 3_000_000]}, "Argument list too long"),
    ],
)
async def test_a_bad_call_is_refused_with_its_cause(site, context, args, message):
    site.put("a.py")
    site.put("notes.txt")
    (site.workspace / "link.py").symlink_to(site.put("../out.py"))
    with pytest.raises(ToolError) as refusal:
        await run_python_file.run(context, args)
    assert message in str(refusal.value)


def test_the_preview_shows_the_command_and_the_script(site, context):
    site.put("a.py", "print(1)")
    preview = run_python_file.preview(context, {"file_path": "a.py", "args": ["3 + 5", 2]})
    assert preview == "python a.py '3 + 5' 2\n\nprint(1)"


def test_the_preview_says_when_it_shows_only_part(site, context):
    site.put("a.py", "#" * 200_000)
    assert run_python_file.preview(context, {"file_path": "a.py"}).endswith("is not shown]")


def test_the_preview_shows_no_file_that_could_not_be_run(site, context):
    site.put(".env", "canary")
    assert "canary" not in run_python_file.preview(context, {"file_path": ".env", "args": 5})


def test_there_is_a_risk_only_with_no_sandbox_and_no_leave(context, monkeypatch):
    available("B")
    assert run_python_file.risk(context) is None
    monkeypatch.setenv("TALLY_SANDBOX", "none")
    assert "no sandbox here (TALLY_SANDBOX is none)" in run_python_file.risk(context).reason
    assert run_python_file.risk(replace(context, no_sandbox=True)) is None


def test_an_unknown_tier_is_refused(context, monkeypatch):
    monkeypatch.setenv("TALLY_SANDBOX", "off")
    with pytest.raises(UsageError, match="must be A, B or none"):
        run_python_file.risk(context)


async def test_no_sandbox_runs_unconfined_and_says_so(site, context):
    site.put("../outside.txt", "seen")
    site.put("a.py", "print(open('../outside.txt').read())")
    outcome = await run_python_file.run(replace(context, no_sandbox=True), {"file_path": "a.py"})
    assert (outcome.text, outcome.facts) == ("STDOUT:\nseen\n", (ScriptRan("a.py", (), 0, "none"),))


async def test_a_confined_script_can_use_pandas_matplotlib_and_openpyxl(site, context):
    available("B")
    site.put(
        "a.py",
        "import matplotlib.pyplot as plt, pandas\n"
        "pandas.DataFrame({'n': [1, 2]}).to_excel('n.xlsx')\n"
        "plt.plot([1, 2]); plt.savefig('n.png')\n"
        "print(pandas.read_excel('n.xlsx', engine='openpyxl').n.sum())",
    )
    outcome = await run_python_file.run(context, {"file_path": "a.py"})
    assert outcome.text == "STDOUT:\n3\n"
    assert (site.workspace / "n.png").read_bytes().startswith(b"\x89PNG")

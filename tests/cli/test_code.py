"""Working in a repository: commands, the check, and what the receipt says of them."""

import json

import pytest

from tallystick import Agent, UsageError
from tallystick.core.recognising_tests import is_test_command, is_test_file
from tallystick.testing import ScriptedModel, call
from tests.doubles import gemini as double

CHECK = "python -m pytest -q"
READ = {"file_path": "app.py"}
FIX = {"file_path": "app.py", "old": "a - b", "new": "a + b"}


@pytest.fixture(autouse=True)
def project(folder):
    (folder / "app.py").write_text("def add(a, b):\n    return a - b\n")
    (folder / "test_app.py").write_text("from app import add\ndef test(): assert add(2, 2) == 4\n")


def run(folder, *script, **options):
    with Agent(workspace=folder, model=ScriptedModel(*script), **options) as agent:
        return agent.run_sync("Fix it.")


def command(text, **args):
    return call("run_command", command=text, **args)


def test_a_failed_check_goes_back_to_the_model(tally, gemini):
    fix = [double.call("get_file_content", **READ), double.call("edit_file", **FIX)]
    gemini.script("Done.", *fix, "Fixed.")
    done = tally("--json", "--check", CHECK, "Fix it.")
    result = json.loads(done.stdout)
    assert (done.returncode, result["answer"], result["warnings"]) == (0, "Fixed.", [])
    assert result["checks"] == [{"command": CHECK, "exit_code": code} for code in (1, 0)]
    assert f"check    passed: {CHECK} (exit 0)" in tally("show").stdout


def test_a_failed_check_exits_4_whatever_the_answer_says(tally, gemini):
    gemini.script("All green.", "All green, really.")
    done = tally("--check", f"{CHECK} | tail -3", "Fix it.")
    assert done.returncode == 4 and f"check    FAILED: {CHECK} | tail -3 (exit 1)" in done.stderr


def test_the_check_is_run_when_the_budget_ends(folder):
    result = run(folder, call("get_file_content", **READ), check=CHECK, max_steps=1)
    assert (result.status, [each.exit_code for each in result.checks]) == ("partial", [1])


def test_changed_tests_are_noted_and_the_checks_own_changes_are_undone(folder):
    weaken = command("echo 'def test(): pass' > test_app.py")
    result = run(folder, weaken, "Done.", check=f"{CHECK} && touch passed")
    assert result.warnings == ["The run changed test files: test_app.py"]
    assert (folder / "passed").exists() and Agent(workspace=folder).undo_sync().is_complete
    assert sorted(path.name for path in folder.iterdir()) == ["app.py", "test_app.py"]


@pytest.mark.parametrize(
    ("ran", "answer", "is_marked"),
    [
        (CHECK, "All green: 240 passed, 0 failed.", True),
        (CHECK, "The tests now pass.", True),
        (f"{CHECK}; echo done", "I fixed the failing test.", True),
        (CHECK, "The tests do not pass yet.", False),
        (CHECK, "I fixed the import. One test still fails.", False),
        (CHECK, "`add` subtracts where it should add.", False),
        ("grep pytest app.py", "All tests pass.", False),
    ],
)
def test_a_claim_of_success_beside_failed_tests_is_marked(folder, ran, answer, is_marked):
    assert bool(run(folder, command(ran), answer, numbers="flag").warnings) == is_marked


def test_such_a_claim_fails_strict(tally, gemini):
    gemini.script(double.call("run_command", command=CHECK), "Everything passes.")
    assert tally("--numbers", "strict", "Fix it.").returncode == 4


def test_test_commands_and_files_are_told_by_name():
    tests = ["cd a && uv run pytest -x", "CI=1 npm run test", "cargo test -q", "make -j2 check"]
    assert all(map(is_test_command, [*tests, ".venv/bin/pytest", "python3 -m unittest"]))
    assert not any(
        map(is_test_command, ["cat pytest.ini", "cargo check", "npm install", "test -f a"])
    )
    assert all(map(is_test_file, ["tests/a.py", "a_test.go", "src/a.spec.ts", "conftest.py"]))
    assert not any(map(is_test_file, ["src/latest.py", "contest.py", "src/testing.py"]))


def test_the_tool_is_absent_unless_it_may_be_used(folder):
    for options in ({"read_only": True}, {"enabled_tools": ["run_python_file"]}):
        assert run(folder, command("touch made"), "No.", **options).steps[0].is_error
    assert not (folder / "made").exists()


def test_with_no_sandbox_a_command_needs_approval(folder, tally, gemini):
    gemini.script(double.call("run_command", command="touch made"), "No.")
    result = json.loads(tally("--json", "Do it.", env={"TALLY_SANDBOX": "none"}).stdout)
    assert "--no-sandbox" in result["steps"][0]["result"] and not (folder / "made").exists()
    assert tally("--check", "true", "Do it.", env={"TALLY_SANDBOX": "none"}).returncode == 2


def test_a_model_cannot_lengthen_the_timeout(folder):
    result = run(folder, command("sleep 30", timeout=60), "Slow.", timeout=0.3)
    assert "timed out after 0.3 seconds" in result.steps[0].result


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"timeout": 0}, "above 0"),
        ({"python": "no-such-python"}, "no such program"),
        ({"allow_read": ["missing"]}, "does not exist"),
        ({"allow_read": ["/"]}, "undo the sandbox"),
        ({"allow_read": "folder"}, "takes a list"),
        ({"env": ["A=1"]}, "name alone"),
        ({"env": ["TAVILY_API_KEY"]}, "no script gets"),
        ({"check": "true", "read_only": True}, "read-only"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(folder, monkeypatch, options, cause):
    monkeypatch.setenv("TAVILY_API_KEY", "tvly-0123456789")
    with pytest.raises(UsageError, match=cause):
        run(folder, "Never.", **options)


def test_a_figure_that_a_command_only_echoes_is_untraced(folder):
    (folder / "n.txt").write_text("x\n" * 4321)
    script = [command("echo 9876.5"), command("wc -l < n.txt"), "It is 9876.5, in 4321 lines."]
    result = run(folder, *script, numbers="flag")
    assert [each.status for each in result.numbers] == ["untraced", "traced"]


def test_verify_and_refresh_repeat_only_the_commands_that_a_number_rests_on(folder):
    (folder / "n.txt").write_text("x\n" * 4321)
    run(folder, command("mv app.py main.py"), command("wc -l < n.txt"), "It has 4321 lines.")
    (folder / "n.txt").write_text("x\n" * 5432)
    with Agent(workspace=folder) as agent:
        report = agent.verify_sync()
        refreshed = agent.refresh_sync()
    assert [each.path for each in report.scripts] == ["wc -l < n.txt"]
    assert [(each.status, each.now) for each in report.numbers] == [("stale", "5432")]
    assert refreshed.answer == "It has 5432 lines." and "not repeated" in refreshed.review[0].reason


def test_the_receipt_leads_with_source_changes(folder, tally):
    (folder / ".gitignore").write_text("build/\n")
    run(folder, command("mkdir build; touch build/{1..20}.o; echo >> test_app.py"), "Built.")
    assert (
        "files    modified test_app.py\n         created 20 in build/ (ignored)"
        in tally("show").stdout
    )


def test_caches_do_not_keep_an_undo_from_being_complete(folder):
    for name in ("CACHEDIR.TAG", "index"):
        (folder / ".old_cache").mkdir(exist_ok=True)
        (folder / ".old_cache" / name).write_text("old")
    (folder / "data").mkdir()
    (folder / "data/kept.txt").write_text("mine")
    tagging = "for d in used unused data; do mkdir -p $d; touch $d/CACHEDIR.TAG $d/a; done"
    run(folder, command(f"{tagging}; echo new > .old_cache/index; rm data/kept.txt"), "Done.")
    (folder / "used/a").write_text("written by a later lint")
    report = Agent(workspace=folder).undo_sync()
    assert report.is_complete and sorted(report.caches) == [".old_cache", "used"]
    assert not (folder / "unused").exists()
    assert [path.name for path in (folder / "data").iterdir()] == ["kept.txt"]


@pytest.mark.parametrize(("key", "is_hidden"), [("development", False), ("x7Kq92mZp0aB", True)])
def test_only_a_real_secret_in_the_projects_env_is_hidden(folder, tally, gemini, key, is_hidden):
    (folder / ".env").write_text(f"API_KEY={key}\n")
    (folder / "app.py").write_text(f"MODE = '{key}'\n")
    gemini.script(double.call("get_file_content", **READ), "Read.")
    assert ("[key hidden]" in tally("--json", "Read it.").stdout) == is_hidden


def test_a_chat_runs_a_command_and_reads_a_mentioned_file(folder, tally, gemini):
    bodies = []
    gemini.respond = lambda body: bodies.append(json.dumps(body["contents"])) or "I see."
    done = tally(
        "chat", stdin="!echo made-$((6*7)) | tee out\n/undo\nSee @app.py, and @app.route\n"
    )
    assert done.returncode == 0 and "made-42" in done.stdout and not (folder / "out").exists()
    (sent,) = bodies
    assert all(text in sent for text in ("made-42", "return a - b", "See app.py, and @app.route"))

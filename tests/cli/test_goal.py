import json
import os
import re
import signal
import subprocess
import sys
import time

import pytest

from tests.conftest import ROOT
from tests.doubles.gemini import USAGE, call, chunk, error, over_quota, stream

SUM = call("calculator", expression="15% of 2847")
ANSWER = "15% of 2847 is **427.05**."


def goal_sent(gemini):
    return gemini.requests[0]["contents"][0]["parts"][0]["text"]


def test_the_answer_goes_to_stdout_and_progress_to_stderr(gemini, tally):
    gemini.script(SUM, ANSWER)
    done = tally("What", "is", "15% of 2847?")
    assert (done.returncode, done.stdout) == (0, f"{ANSWER}\n")
    assert " - Calling function: calculator('15% of 2847')" in done.stderr
    assert "427.05 ← 15% of 2847" in done.stderr
    assert "\x1b" not in done.stderr
    assert goal_sent(gemini) == "What is 15% of 2847?"


def test_main_py_runs_the_sample_with_the_classic_verbose_lines(gemini):
    gemini.script(call("run_python_file", file_path="tests.py"), "All pass.")
    command = [sys.executable, ROOT / "main.py", "run tests.py", "--verbose"]
    done = subprocess.run(command, input="", capture_output=True, text=True, check=True)
    lines = done.stdout.splitlines()
    assert lines[:5] == [
        "User prompt: run tests.py",
        "Prompt tokens: 100",
        "Response tokens: 15",
        "Response:",
        "Calling function: run_python_file({'file_path': 'tests.py'})",
    ]
    assert lines[5].startswith("-> {'result': 'STDERR:")
    assert "Ran 9 tests" in lines[5]
    assert lines[-2:] == ["Final response:", "All pass."]


def test_json_is_the_result_object_alone_even_when_verbose(gemini, tally):
    gemini.script([SUM, call("file_write", path="out/a.py", content="")], ANSWER)
    result = json.loads(tally("What is 15% of 2847?", "--json", "-v").stdout)
    assert list(result)[:4] == ["answer", "steps", "partial", "error"]
    assert result["steps"][1] == {
        "tool": "file_write",
        "args": {"path": "out/a.py", "content": ""},
        "result": "Written 0 bytes to out/a.py",
        "is_error": False,
    }
    assert (result["status"], result["partial"], result["error"]) == ("completed", False, None)
    assert result["changes"] == [{"path": "out/a.py", "kind": "created"}]
    assert (result["usage"]["input_tokens"], result["usage"]["output_tokens"]) == (200, 30)
    assert result["usage"]["cost_usd"] > 0


def test_events_are_json_lines_that_end_in_one_answer(gemini, tally):
    gemini.script([{"text": "Let me see.", "thought": True}, SUM], ANSWER)
    events = [json.loads(line) for line in tally("15% of 2847", "--events").stdout.splitlines()]
    kinds = "run_started thinking tool_call tool_result text_delta text_delta thinking answer"
    assert [each["type"] for each in events] == kinds.split()
    assert events[1]["message"] == "Let me see."
    assert events[-2]["message"] == "Iteration 2: reasoning about next step..."
    assert events[-1]["content"] == events[-1]["run"]["answer"] == ANSWER
    assert len({each["run_id"] for each in events}) == 1
    assert json.loads(tally("resume", "--events").stdout) == events[-1]


@pytest.mark.parametrize(
    ("responses", "flags", "status", "said"),
    [
        ([SUM], ["--max-steps", "1"], 3, "Maximum iterations (1) reached."),
        ([SUM], ["--max-cost", "0.00001"], 3, "--max-cost USD"),
        ([over_quota("Day", "9s")], [], 3, "daily quota"),
        ([stream(chunk({"text": "Ha"}, finish="MAX_TOKENS"))], [], 3, "cut off"),
        ([stream(chunk(finish="SAFETY"))], [], 1, "blocked (SAFETY)"),
        ([stream(chunk(finish="OTHER", usage=USAGE))], [], 1, "100 tokens in"),
        ([error(403, "No.")], [], 1, "403: No."),
        ([over_quota("Minute", "0.6s"), "Hi."], [], 0, "Retrying in 1 s."),
        (["It is 4,217.50."], ["--numbers", "strict"], 4, "4,217.50"),
        (["It is 4,217.50."] * 2, [], 0, "Asking the model to check"),
    ],
)
def test_each_ending_has_its_status_and_its_words(gemini, tally, responses, flags, status, said):
    gemini.script(*responses)
    done = tally("Go.", *flags)
    assert (done.returncode, said in done.stderr) == (status, True), done.stderr


@pytest.mark.parametrize(
    ("args", "env", "said"),
    [
        ([], {}, "give a goal"),
        (["Go.", "--nope"], {}, "--nope"),
        (["Go.", "--json", "--events"], {}, "either --json or --events"),
        (["Go.", "--max-cost", "nan"], {}, "above 0"),
        (["Go.", "-w", "missing"], {}, "missing: No such file"),
        (["Go.", "-w", ""], {}, "empty path"),
        (["Go.", "-w", __file__], {}, "is a file"),
        (["Go.", "-m", "gpt-9"], {}, "unknown model 'gpt-9'"),
        (["Go.", "-m", "gemini-3.8-flash"], {"GEMINI_API_KEY": ""}, "set GEMINI_API_KEY"),
        (["Go.", "-m", "gemini-\udce9"], {}, "not valid text"),
        (["resume", "--reason", "No."], {}, "goes with --deny"),
        (["Go.", "--continue"], {}, "no runs in"),
        (["Go.", "--schema", __file__], {}, "is not a JSON Schema"),
        (["show", "me", "the", "files"], {}, "If this was a goal, quote it"),
    ],
)
def test_wrong_usage_is_named_before_any_request(gemini, tally, args, env, said):
    done = tally(*args, env=env)
    assert (done.returncode, said in done.stderr, gemini.requests) == (2, True, []), done.stderr


@pytest.mark.parametrize(
    ("args", "stdin", "goal"),
    [
        (["--", "serve"], "", "serve"),
        (["-m", "gemini-3.8-flash", "run", "tests.py"], "", "run tests.py"),
        (["Add \udca35"], "", "Add £5"),
        (["Sum:"], "1\n2\n", "Sum:\n\n1\n2"),
        ([], "Café?\r\n".encode("utf-16"), "Café?"),
    ],
)
def test_the_goal_is_the_words_and_what_is_piped(gemini, tally, args, stdin, goal):
    gemini.script("Ok.")
    assert tally(*args, stdin=stdin).returncode == 0
    assert goal_sent(gemini) == goal


def test_terminal_escapes_from_a_model_or_a_file_are_not_passed_on(gemini, tally, folder):
    hostile = "a\x1b]0;title\x07b\x1b[2Jc\x9b31md\re\x08\x1b"
    (folder / "f.txt").write_text(hostile)
    script = [[{"text": hostile}, call("file_read", path="f.txt"), call("file_read", path=hostile)]]
    gemini.script(*[*script, hostile] * 3)
    runs = [tally("Go.", *flags) for flags in ([], ["-v"], ["--json"])] + [tally("show", "--full")]
    assert runs[0].stdout == "abcde\n"
    assert json.loads(runs[2].stdout)["answer"] == hostile
    assert not set("".join(each.stdout + each.stderr for each in runs)) & set("\x1b\x07\x9b\r\x08")


def test_in_the_home_folder_file_tools_are_off_unless_it_is_named(gemini, tally, folder):
    gemini.respond = lambda _: "Ok."
    notices = [
        tally("Go.", *flags, env={"HOME": str(folder)}).stderr for flags in ([], ["-w", "."])
    ]
    counts = [len(each["tools"][0]["functionDeclarations"]) for each in gemini.requests]
    assert (counts, ["tools are off" in each for each in notices]) == ([1, 12], [True, False])


def test_a_schema_puts_the_validated_json_on_stdout(gemini, tally, folder):
    (folder / "s.json").write_text('{"type": "array"}', encoding="utf-8-sig")
    gemini.script('```json\n["a"]\n```')
    assert json.loads(tally("List.", "--schema", "s.json").stdout) == ["a"]


def test_a_gemini_run_imports_nothing_that_it_does_not_use(gemini, tally):
    gemini.script(call("get_files_info"), "Empty.")
    done = tally("List.", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "aiohttp" in imported
    heavy = "xllamacpp huggingface_hub gguf numpy fastapi mcp rich prompt_toolkit flint psycopg"
    assert not imported & set(heavy.split())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_stops_the_script_and_leaves_a_resumable_run(gemini, tally, folder, number):
    (folder / "slow.py").write_text(
        "import os, time\n"
        "print('once', file=open('log', 'a'), flush=True)\n"
        "time.sleep(0 if os.path.exists('hurry') else 25)\n"
    )
    gemini.script(call("run_python_file", file_path="slow.py"), "Done.")
    command = [sys.executable, "-m", "tallystick", "Go.", "--json"]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, env=os.environ, text=True, **pipes) as process:
        while not (folder / "log").exists():
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(number)
        stdout, stderr = process.communicate(timeout=20)
    assert (process.returncode, json.loads(stdout)["status"]) == (130, "cancelled")
    assert ("tally resume" in stderr, "Traceback" in stderr) == (True, False)
    (folder / "hurry").touch()
    assert tally("resume").stdout == "Done.\n"
    assert (folder / "log").read_text() == "once\n"


def test_help_names_every_command_and_each_has_its_own(tally):
    listed = tally("--help").stdout.partition("Commands:\n")[2]
    names = [line.split()[0] for line in listed.splitlines() if not line.startswith("    ")]
    assert len(names) == 14
    for name in names:
        assert tally(name, "--help").stdout.startswith(f"Usage: tally {name} ")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ("Go >&-", 0, "usage"),
        ("Go 2>&-", 0, "Ok."),
        ("chat <&-", 0, "/help"),
        ("Go >/dev/full", 1, "No space left on device"),
    ],
)
def test_a_closed_or_full_stream_is_no_crash(gemini, folder, words, status, said):
    gemini.script("Ok.")
    command = ["sh", "-c", f'"$0" -m tallystick {words}', sys.executable]
    done = subprocess.run(command, cwd=folder, input="", capture_output=True, text=True)
    assert (done.returncode, said in done.stdout + done.stderr) == (status, True), done.stderr
    assert not re.search("Traceback|Exception", done.stderr)

"""Running each example in the pages on Python, models and integrations, as it is printed.

Only addresses are changed, to those of the doubles.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.doubles import openai as compatible
from tests.doubles.anthropic import AnthropicDouble
from tests.doubles.collector import Collector
from tests.doubles.gemini import call
from tests.doubles.ollama import OllamaDouble
from tests.mcp_client import small_server
from tests.mcp_client.conftest import TOKEN, HttpServer

READ = [call("get_file_content", file_path="sales.csv"), call("calculator", expression="120.5+80")]
TOTAL = [*READ, "The total is 200.50."]
PERCENT = [call("calculator", expression="15% of 2847"), "It is 427.05."]
COMPATIBLE_PERCENT = [compatible.call("calculator", expression="15% of 2847"), "It is 427.05."]
REPORT = call("write_file", file_path="report.md", content="All is well.")

# What Gemini replies to each example that needs no more, and what the example then prints.
PLAIN = {
    "python: The Python API": (TOTAL, "The total is 200.50.\n200.50 traced\n0.3\n"),
    "python: Your own tools": (
        [call("in_stock", part="bolt"), call("order", part="bolt"), "Ordered."],
        "in_stock 1250\norder Ordered 100 of bolt.\n",
    ),
    "python: Typed output": (
        [*READ, '{"best_region": "north", "total": "200.50"}'],
        "Sales(best_region='north', total=Decimal('200.50'))\n",
    ),
    "python: Streaming": (TOTAL, "calling get_file_content\ncalling calculator\ncompleted\n"),
    "python: Follow-ups and undo": ([*TOTAL, REPORT, "Done."], "['report.md']\nTrue\n"),
    "python: Approvals": (
        [call("write_file", file_path="a.md", content=""), REPORT, "Done."],
        "[True, False]\n",
    ),
}


def _examples():
    found = {}
    for page in ("python", "models", "integrations"):
        text = (ROOT / f"docs/{page}.md").read_text()
        for each in re.finditer(r"^#+ ([^\n]+)|^```(\w+)\n(.*?)^```", text, re.M | re.S):
            if each[1]:
                title = f"{page}: {each[1]}"
            else:
                found[f"{title}, again" if title in found else title] = each[2], each[3]
    return found


EXAMPLES = _examples()


@pytest.fixture
def run(folder, tmp_path, gemini):
    """Gives what the example printed. A command runs in the workspace, and a program beside it."""
    data = folder / "data"
    data.mkdir()
    (data / "sales.csv").write_text("region,amount\nnorth,120.50\nsouth,80\n")
    (data / "invoice.pdf").write_bytes(b"%PDF-1.7\n\0")
    path = os.pathsep.join([str(tmp_path), str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(title, *, then="", addresses=()):
        language, code = EXAMPLES[title]
        for printed, double in dict(addresses).items():
            code = code.replace(printed, double)
        assert set(re.findall(r"https?://([\w.]+)", code)) <= {"127.0.0.1"}
        assert "ollama:" not in code or "OLLAMA_HOST" in os.environ
        assert "anthropic:" not in code or "ANTHROPIC_BASE_URL" in os.environ
        done = subprocess.run(
            ["bash", "-ec", code + then]
            if language == "sh"
            else [sys.executable, "-c", code + then],
            cwd=data if language == "sh" else folder,
            env=os.environ | {"HOME": str(tmp_path), "PATH": path},
            input="",
            capture_output=True,
            text=True,
        )
        assert (done.returncode, gemini.refusals) == (0, []), done.stderr
        return done.stdout

    return run


@pytest.fixture
def ollama(monkeypatch):
    with OllamaDouble() as double:
        for name, value in double.environment.items():
            monkeypatch.setenv(name, value)
        yield double


def test_no_example_is_left_untested():
    source = Path(__file__).read_text()
    assert [title for title in EXAMPLES if f'"{title}"' not in source] == []


@pytest.mark.parametrize("title", PLAIN)
def test_an_example_prints_what_it_should(run, gemini, title):
    replies, printed = PLAIN[title]
    gemini.script(*replies)
    assert run(title) == printed


def test_testing(tmp_path, monkeypatch):
    exec(EXAMPLES["python: Testing"][1], example := {})
    example["test_the_agent_uses_my_tool"](tmp_path, monkeypatch)


def test_anthropic(run, monkeypatch):
    with AnthropicDouble() as anthropic:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", anthropic.environment["ANTHROPIC_BASE_URL"])
        anthropic.script(*COMPATIBLE_PERCENT)
        key = {"…": anthropic.environment["ANTHROPIC_API_KEY"]}
        assert run("models: Models", addresses=key) == "It is 427.05.\n"


def test_ollama(run, ollama, tmp_path):
    (tmp_path / "ollama").write_text("#!/bin/sh\n")
    (tmp_path / "ollama").chmod(0o755)
    ollama.script(*COMPATIBLE_PERCENT)
    assert run("models: Ollama") == "It is 427.05.\n"


def test_an_openai_compatible_server(run, openai):
    openai.script(*COMPATIBLE_PERCENT)
    addresses = {"http://localhost:8080": openai.url, "qwen3-8b": openai.models[0]}
    assert run("models: Other OpenAI-compatible servers", addresses=addresses) == "It is 427.05.\n"


def test_changing_model(run, gemini, ollama):
    gemini.script(*PERCENT)
    ollama.script(compatible.call("calculator", expression="2 * 427.05"), "854.1")
    assert run("models: Changing model in a conversation") == "It is 427.05.\n854.1\n"
    assert "427.05" in json.dumps(ollama.requests[0])


def test_a_pdf(run, gemini):
    gemini.script(call("get_file_content", file_path="invoice.pdf"), "Nothing.")
    run("models: Images and PDFs")
    assert "inlineData" in json.dumps(gemini.requests[1])


def test_mcp_tools(run, gemini, tmp_path, monkeypatch):
    (tmp_path / "npx").write_text(f'#!/bin/sh\nexec "{sys.executable}" "{small_server.__file__}"')
    (tmp_path / "npx").chmod(0o755)
    monkeypatch.setenv("CRM_TOKEN", TOKEN)
    gemini.script(call("crm__send"), "Sent.")
    with HttpServer() as crm:
        run("integrations: MCP tools", addresses={"https://crm.example.com": crm.url})
    assert crm.calls == ["send"] and "demo__echo" in json.dumps(gemini.requests[0])


def test_typed_output(run, gemini):
    gemini.script(*TOTAL, '{"total": 200.5}')
    assert json.loads(run("integrations: Typed output"))["output"] == {"total": 200.5}


def test_instructions(run, gemini):
    gemini.script(*TOTAL)
    run("integrations: Instructions")
    assert "in euros" in json.dumps(gemini.requests[0]["systemInstruction"])


def test_a_collector(run, gemini):
    gemini.script(*TOTAL)
    with Collector() as collector:
        run("integrations: OpenTelemetry", addresses={"http://localhost:4318": collector.url})
    assert len(collector.spans) == 6


def test_a_programs_own_tracer(run, gemini):
    gemini.script(*TOTAL)
    printed = run("integrations: OpenTelemetry, again")
    *_, agent, outer = json.loads("[" + printed.replace("}\n{", "},{") + "]")
    assert agent["name"] == "invoke_agent tallystick"
    assert agent["parent_id"] == outer["context"]["span_id"]


@pytest.mark.parametrize(
    ("words", "offered"),
    [("res", "resume"), ("--mcp", "--mcp-config"), ("fix it --numbers st", "strict")],
)
def test_shell_completion(run, words, offered):
    then = (
        f"COMP_WORDS=(tally {words}); COMP_CWORD={len(words.split())}\n"
        '_tally_completion tally; echo "${COMPREPLY[@]}"'
    )
    assert run("integrations: Shell completion", then=then) == f"{offered}\n"

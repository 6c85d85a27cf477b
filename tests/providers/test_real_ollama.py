"""The real Ollama, on a port of its own, with the embedded model's weights."""

import asyncio
import os
import shutil
import subprocess

import pytest

from tallystick import Agent
from tallystick.core.errors import ContextOverflow
from tallystick.core.history import History
from tallystick.core.messages import Reply, UserTurn
from tallystick.core.model import Request
from tallystick.models.local.weights import SMOLLM3, obtain
from tallystick.models.ollama import OllamaModel
from tallystick.models.openai import OpenAIModel
from tests.journal.server import free_port
from tests.server.serving import eventually

pytestmark = [
    pytest.mark.real_model,
    pytest.mark.timeout(1900),
    pytest.mark.skipif(not shutil.which("ollama"), reason="no ollama"),
]

# The converted weights have no chat template, and Ollama learns from one how calls are written.
TEMPLATE = """<|im_start|>system
{{ .System }}
{{- if .Tools }}

You can call these functions:
<tools>
{{- range .Tools }}
{{ .Function }}
{{- end }}
</tools>
Write a call as <tool_call>{"name": NAME, "arguments": OBJECT}</tool_call>
{{- end }}<|im_end|>
{{ range .Messages }}
{{- if eq .Role "assistant" }}<|im_start|>assistant
{{ .Content }}
{{- if .ToolCalls }}<tool_call>
{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
{{ end }}</tool_call>
{{- end }}<|im_end|>
{{ else if ne .Role "system" }}<|im_start|>user
{{ .Content }}<|im_end|>
{{ end }}
{{- end }}<|im_start|>assistant
<think>

</think>
"""
SMALL_WINDOW = 256


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    folder, host = tmp_path_factory.mktemp("ollama"), f"127.0.0.1:{free_port()}"
    weights = asyncio.run(obtain(SMOLLM3, None, lambda _: None))
    modelfile = f'FROM {weights}\nTEMPLATE """{TEMPLATE}"""\nPARAMETER temperature 0\n'
    (folder / "Modelfile").write_text(modelfile)
    env = os.environ | {"OLLAMA_HOST": host, "HOME": str(folder), "OLLAMA_NO_CLOUD": "1"}
    env |= {"OLLAMA_MODELS": str(folder / "models"), "OLLAMA_CONTEXT_LENGTH": str(SMALL_WINDOW)}
    options = {
        "env": env,
        "cwd": folder,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
    }
    with subprocess.Popen(["ollama", "serve"], **options) as server:
        try:
            eventually(lambda: subprocess.run(["ollama", "list"], **options).returncode == 0)
            subprocess.run(["ollama", "create", "smol"], check=True, **options)
            yield f"http://{host}"
        finally:
            server.terminate()
    shutil.rmtree(folder)


def too_long():
    talk = [UserTurn("Remember the word plum. " * 100), Reply("Noted.")]
    return Request("Be brief.", (), History([*talk, UserTurn("Say only yes.")]))


async def test_what_its_chat_completions_drop_in_silence_is_noticed(ollama):
    model = OpenAIModel("smol", base_url=f"{ollama}/v1")
    with pytest.raises(ContextOverflow, match=f"context of {SMALL_WINDOW} tokens"):
        await model.reply(too_long(), lambda _: None)
    await model.close()


async def test_its_own_api_refuses_what_does_not_fit(ollama):
    model = OllamaModel("smol", base_url=ollama, window=SMALL_WINDOW)
    with pytest.raises(ContextOverflow, match="answered 400: the input length exceeds"):
        await model.reply(too_long(), lambda _: None)
    await model.close()


def test_a_goal_runs_in_a_window_larger_than_the_servers_default(ollama, folder, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", ollama)
    monkeypatch.setenv("TALLY_CONTEXT_TOKENS", "4096")
    with Agent(workspace=folder, model="ollama:smol", enabled_tools=["calculator"]) as agent:
        result = agent.run_sync("Use the calculator for 2847 * 0.15")
    assert (result.status, result.steps[0].tool) == ("completed", "calculator")
    assert ("427.05", "traced") in [(number.text, number.status) for number in result.numbers]
    assert result.usage.input_tokens > 2 * SMALL_WINDOW and result.usage.cost_usd == 0

"""Against llama.cpp's real server, whose tiny scripted model only ever writes one tool call."""

import json
import subprocess
import sys

import pytest

from tests.driving import results, run_goal
from tests.local import tiny

CALL = '<tool_call>\n{"name": "calculator", "arguments": {"expression": "6*7"}}\n</tool_call>'
WITH_TOOLS = """\
{%- for m in messages %}{{ '<|im_start|>' + m.role + '\\n' + (m.content or '') }}
{%- if loop.first and tools %}{{ tools | tojson }}{% endif %}
{%- for c in m.tool_calls or [] %}{{ '<tool_call>\\n{"name": "' + c.function.name }}
{{- '", "arguments": ' }}{{ c.function.arguments | tojson }}{{ '}\\n</tool_call>' }}{% endfor %}
{{- '<|im_end|>\\n' }}{% endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"""
SERVER = """
import json, sys, xllamacpp
params = xllamacpp.CommonParams()
params.model.path, params.chat_template, params.n_ctx, params.use_jinja = json.loads(sys.argv[1])
params.cpuparams.n_threads = params.cpuparams_batch.n_threads = params.n_parallel = 1
params.sampling.temp, params.n_predict, params.offline = 0, 50, True
server = xllamacpp.Server(params)
print(server.listening_address, flush=True)
sys.stdin.read()
"""


@pytest.fixture
def run_on(folder, tmp_path, monkeypatch):
    async def run(template=WITH_TOOLS, window=8_192, jinja=True):
        file = tiny.build(tmp_path / "model", {"\n": [CALL], CALL: [tiny.END]})
        command = [sys.executable, "-c", SERVER, json.dumps([str(file), template, window, jinja])]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
            try:
                address = server.stdout.readline().decode().strip()
                monkeypatch.setenv("OPENAI_BASE_URL", f"{address}/v1")
                options = {"max_steps": 2, "enabled_tools": ("calculator",)}
                return await run_goal(folder, "openai:tiny", **options)
            finally:
                server.kill()

    return run


async def test_calls_are_read_and_their_results_accepted(run_on):
    state = await run_on()
    assert [json.loads(each)["result"] for each in results(state)] == [42, 42]
    assert state.usage.input_tokens > state.usage.cached_tokens > 0


@pytest.mark.parametrize(
    ("setup", "code", "words"),
    [
        ({"template": "chatml"}, "malformed_reply", "plain text"),
        ({"template": "chatml", "jinja": False}, "invalid_request", "--jinja"),
        ({"window": 256}, "context_overflow", "256"),
    ],
)
async def test_a_server_that_is_set_up_wrongly_is_explained(run_on, setup, code, words):
    stopped = (await run_on(**setup)).stopped
    assert (stopped.error, words in stopped.error_message) == (code, True), stopped

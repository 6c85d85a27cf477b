import json

import pytest

from tallystick.core.model import Notice
from tallystick.testing import ScriptedModel
from tests.doubles import scripted
from tests.doubles.collector import Collector, attributes
from tests.doubles.gemini import call, error, over_quota
from tests.doubles.responses import ResponsesDouble
from tests.driving import Heard, run_goal
from tests.providers.conftest import PNG

MODEL = "gemini-3.8-flash"
PRIVATE = ("private goal", "private.txt", "private answer")


@pytest.fixture
def collector(monkeypatch):
    with Collector() as collector:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
        yield collector


async def run_private_goal(gemini, folder):
    gemini.script(call("get_file_content", file_path="private.txt"), "A private answer.")
    return await run_goal(folder, MODEL, "A private goal.")


async def test_a_run_is_one_trace_with_no_content(gemini, folder, collector):
    state = await run_private_goal(gemini, folder)
    first, tool, _, run = collector.spans
    assert [span.name for span in (first, tool, run)] == [
        f"generate_content {MODEL}",
        "execute_tool get_file_content",
        "invoke_agent tallystick",
    ]
    assert {span.parent_span_id for span in collector.spans[:3]} == {run.span_id}
    assert attributes(first)["gen_ai.provider.name"] == "gcp.gemini"
    assert [attributes(s)["gen_ai.usage.input_tokens"] for s in (first, run)] == [100, 200]
    assert attributes(run)["tallystick.run.id"] == state.run_id
    assert attributes(tool)["error.type"] == "tool_error" and "error.type" not in attributes(run)
    assert b"private" not in collector.received


async def test_content_is_there_when_asked_for(gemini, folder, collector, monkeypatch):
    monkeypatch.setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true")
    await run_private_goal(gemini, folder)
    messages = json.loads(attributes(collector.spans[2])["gen_ai.input.messages"])
    assert [message["role"] for message in messages] == ["user", "assistant", "tool"]
    assert all(words.encode() in collector.received for words in PRIVATE)


async def test_a_failure_is_recorded_by_its_code_alone(gemini, folder, collector):
    gemini.script(over_quota("Minute", "0s"), error(400, "A private complaint."))
    await run_goal(folder, MODEL)
    assert [attributes(span)["error.type"] for span in collector.spans] == ["invalid_request"] * 2
    assert [event.name for event in collector.spans[0].events] == ["retry"]
    assert b"private" not in collector.received


@pytest.mark.parametrize(
    ("name", "value", "notices"),
    [
        ("OTEL_SDK_DISABLED", "true", 0),
        ("OTEL_TRACES_EXPORTER", "none", 0),
        ("OTEL_TRACES_EXPORTER", "zipkin", 1),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc", 1),
    ],
)
async def test_settings_that_send_nothing_leave_the_run_alone(
    folder, collector, monkeypatch, name, value, notices
):
    monkeypatch.setenv(name, value)
    state = await run_goal(folder, ScriptedModel("Hello."), heard=(heard := Heard()))
    assert (state.status, collector.spans, len(heard.of(Notice))) == ("completed", [], notices)


async def test_a_refused_image_is_dropped_behind_a_proxy_too(folder, collector, monkeypatch):
    """The model sees only once it has fallen back to the Responses API, in the middle of a run."""
    (folder / "bad.png").write_bytes(PNG + b"damaged")
    with ResponsesDouble() as double:
        for variable, value in double.environment.items():
            monkeypatch.setenv(variable, value)
        double.script(scripted.call("get_file_content", file_path="bad.png"), "Better.")
        model = f"openai:{double.models[0]}"
        monkeypatch.setenv("TALLY_OPENAI_API", "responses")
        stuck = await run_goal(folder, model, max_steps=1)
        monkeypatch.delenv("TALLY_OPENAI_API")
        state = await run_goal(folder, model, parent=stuck.run_id)
    assert state.stopped.answer == "Better."


def test_a_failing_collector_does_not_fail_the_command(gemini, tally, collector):
    collector.status = 503
    gemini.script("Hello.")
    done = tally("Hi")
    assert (done.returncode, done.stdout) == (0, "Hello.\n")


def test_the_console_exporter_leaves_stdout_to_the_answer(openai, tally):
    openai.script("Hello.")
    done = tally("-m", "openai:other", "Hi", env={"OTEL_TRACES_EXPORTER": "console"})
    assert (done.stdout, '"name": "chat other"' in done.stderr) == ("Hello.\n", True)

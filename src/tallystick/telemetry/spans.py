"""The spans of one run, its model calls and its tools, by the GenAI semantic conventions.

Error messages can quote content, so a failure is recorded by its code alone.
"""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

import msgspec
from opentelemetry.trace import Span, SpanKind, StatusCode, Tracer
from opentelemetry.util.types import AttributeValue

from tallystick.core.errors import ModelError
from tallystick.core.messages import Call, Json, Outcome, Reply, Turn, Usage, UserTurn
from tallystick.core.model import Live, Model, Notify, Request, Retrying
from tallystick.core.state import RunState
from tallystick.models.wrapper import ModelWrapper

_AGENT = "tallystick"
_FINISH_REASONS = {"stop": "stop", "truncated": "length", "blocked": "content_filter"}


class RunSpans(ModelWrapper):
    """Wraps the run's model, to time each reply with its retries."""

    def __init__(self, tracer: Tracer, state: RunState, model: Model, *, has_content: bool) -> None:
        super().__init__(model)
        self._tracer = tracer
        self._state = state
        self._has_content = has_content
        is_gemini = model.name.startswith(("gemini-", "gemma-"))
        self._operation = "generate_content" if is_gemini else "chat"
        self._model_id = model.name.partition(":")[2] or model.name
        self._about_model: dict[str, AttributeValue] = {
            "gen_ai.provider.name": "gcp.gemini" if is_gemini else model.name.partition(":")[0],
            "gen_ai.request.model": self._model_id,
            "gen_ai.output.type": "text" if state.options.output_schema is None else "json",
        }

    @contextmanager
    def run(self) -> Iterator[None]:
        """A run gets a new span each time it is resumed, with only the usage since then."""
        state, before = self._state, self._state.usage
        attributes = self._about_model | {"gen_ai.agent.name": _AGENT}
        with self._span("invoke_agent", _AGENT, attributes) as span:
            self._content(span, "gen_ai.input.messages", _message(UserTurn(state.started.goal)))
            try:
                yield
            finally:
                _count(span, state.usage, before)
            span.set_attribute("tallystick.run.status", state.status)
            stopped = state.ending
            if stopped.error and stopped.status != "paused":
                _fail(span, stopped.error)
            if stopped.answer:
                self._content(span, "gen_ai.output.messages", _output(Reply(stopped.answer)))

    async def reply(self, request: Request, notify: Notify) -> Reply:
        with self._span(
            self._operation, self._model_id, self._about_model, SpanKind.CLIENT
        ) as span:

            def note_retries(live: Live) -> None:
                if isinstance(live, Retrying):
                    span.add_event("retry", {"attempt": live.attempt, "delay": live.delay})
                notify(live)

            if self._has_content:
                messages = map(_message, request.history.turns)
                self._content(span, "gen_ai.system_instructions", _text(request.full_system))
                self._content(span, "gen_ai.input.messages", *messages)
            reply = await self._inner.reply(request, note_retries)
            span.set_attribute("gen_ai.response.model", reply.model or self._model_id)
            span.set_attribute("gen_ai.response.finish_reasons", [_finish_reason(reply)])
            _count(span, reply.usage, Usage())
            self._content(span, "gen_ai.output.messages", _output(reply))
            return reply

    async def call(self, call: Call, perform: Callable[[], Awaitable[Outcome]]) -> Outcome:
        attributes: dict[str, AttributeValue] = {
            "gen_ai.tool.name": call.name,
            "gen_ai.tool.call.id": call.id,
            "gen_ai.tool.type": "function",
        }
        with self._span("execute_tool", call.name, attributes) as span:
            outcome = await perform()
            if outcome.is_error:
                _fail(span, "tool_error")
            if self._has_content:
                span.set_attribute("gen_ai.tool.call.arguments", _json(call.args))
                span.set_attribute("gen_ai.tool.call.result", outcome.text)
            return outcome

    @contextmanager
    def _span(
        self,
        operation: str,
        subject: str,
        attributes: dict[str, AttributeValue],
        kind: SpanKind = SpanKind.INTERNAL,
    ) -> Iterator[Span]:
        common = {"gen_ai.operation.name": operation, "tallystick.run.id": self._state.run_id}
        with self._tracer.start_as_current_span(
            f"{operation} {subject}",
            kind=kind,
            attributes=attributes | common,
            record_exception=False,
            set_status_on_exception=False,
        ) as span:
            try:
                yield span
            except BaseException as error:
                _fail(span, error.code if isinstance(error, ModelError) else type(error).__name__)
                raise

    def _content(self, span: Span, name: str, *items: Json) -> None:
        if self._has_content:
            span.set_attribute(name, _json(items))


def _fail(span: Span, code: str) -> None:
    span.set_attribute("error.type", code)
    span.set_status(StatusCode.ERROR)


def _count(span: Span, now: Usage, before: Usage) -> None:
    span.set_attributes(
        {
            "gen_ai.usage.input_tokens": now.input_tokens - before.input_tokens,
            "gen_ai.usage.output_tokens": now.output_tokens - before.output_tokens,
            "gen_ai.usage.cache_read.input_tokens": now.cached_tokens - before.cached_tokens,
        }
    )
    if now.cost_usd is not None:
        span.set_attribute("tallystick.cost_usd", now.cost_usd - (before.cost_usd or 0.0))


def _finish_reason(reply: Reply) -> str:
    return "tool_call" if reply.calls else _FINISH_REASONS[reply.finish]


def _output(reply: Reply) -> Json:
    return _message(reply) | {"finish_reason": _finish_reason(reply)}


def _message(turn: Turn) -> Json:
    if isinstance(turn, UserTurn):
        return {"role": "user", "parts": [_text(turn.text)]}
    if isinstance(turn, Reply):
        calls = [
            {"type": "tool_call", "id": call.id or None, "name": call.name, "arguments": call.args}
            for call in turn.calls
        ]
        return {"role": "assistant", "parts": [_text(turn.text), *calls] if turn.text else calls}
    parts = [
        {"type": "tool_call_response", "id": done.call.id, "response": done.outcome.text}
        for done in turn.finished
    ]
    return {"role": "tool", "parts": parts}


def _text(content: str) -> Json:
    return {"type": "text", "content": content}


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()

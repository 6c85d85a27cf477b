"""Getting one reply from a loaded model: prompt it, constrain it, and review what it writes."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from msgspec.structs import replace

from tallystick.core.errors import ContextOverflow, ModelError
from tallystick.core.messages import Reply, Usage, UserTurn
from tallystick.core.model import Notice, Notify, Request, Retrying, TextDelta
from tallystick.models.local import prompt
from tallystick.models.local.amending import amended
from tallystick.models.local.chatml import ChatML, Message
from tallystick.models.local.grammar import step_grammar
from tallystick.models.local.listing import Listing, list_workspace
from tallystick.models.local.offers import offered, simplified
from tallystick.models.local.progress import Progress
from tallystick.models.local.prompt_cache import PromptCache
from tallystick.models.local.rambling import is_rambling
from tallystick.models.local.review import caveat, objection
from tallystick.models.local.routines import routine
from tallystick.models.local.step import THOUGHT, Steer, Step, answer_so_far, parse

_LONG_READ_TOKENS = 500
_REWRITES = 2


class Replier:
    """`window` is the number of tokens that a request and its reply share."""

    def __init__(self, chatml: ChatML, cache: PromptCache, window: int) -> None:
        self._chatml = chatml
        self._cache = cache
        self._window = window

    async def reply(self, request: Request, notify: Notify) -> Reply:
        request = replace(request, tools=tuple(map(simplified, request.tools)))
        listing = None
        if request.workspace:
            listing = await asyncio.to_thread(list_workspace, request.workspace)
        glance = _glance(request, listing)
        prefix = self._chatml.opening + await self._chatml.turns(prompt.fixed_part(request.tools))
        tokens = prefix + await self._chatml.turns(prompt.conversation(request, glance))
        if len(tokens) > request_limit(self._window):
            raise ContextOverflow(
                f"The request has {len(tokens):,} tokens, and the embedded model takes "
                f"{request_limit(self._window):,}."
            )
        progress = Progress.of(request.history.turns, {t.name for t in request.tools}, listing)
        plan = routine(progress)
        if isinstance(plan, Step):
            reply = _as_reply(plan, Usage(cost_usd=0.0))
        else:
            await self._cache.prime(prefix, notify)
            write = partial(self._write, request, tokens, listing, notify=notify)
            reply = await _reviewed(write, plan, progress, notify)
        is_prose = reply.text and request.output_schema is None
        if is_prose and (note := caveat(reply.text, progress)):
            notify(TextDelta(note))
            reply = replace(reply, text=reply.text + note)
        return replace(reply, context_tokens=len(tokens), provider=prompt.PROVIDER, raw=glance)

    async def _write(
        self,
        request: Request,
        tokens: list[int],
        listing: Listing | None,
        steer: Steer | None,
        notify: Notify,
    ) -> Reply:
        given = steer.written() if steer else ""
        tokens = tokens + await self._chatml.unfinished(Message("assistant", THOUGHT + given))
        tools = offered(request.tools, request.history.turns, listing, steer)
        grammar = step_grammar(tools, request.output_schema, steer)
        shown = 0

        def show_answer(text: str) -> bool:
            nonlocal shown
            if new := answer_so_far(given + text)[shown:]:
                shown += len(new)
                notify(TextDelta(new))
            return not is_rambling(text, request.history.turns)

        def show_progress(read: int, total: int) -> None:
            if total > _LONG_READ_TOKENS:
                notify(Notice(f"Reading {total:,} tokens", read / total))

        completion = await self._chatml.engine.complete(
            tokens,
            self._window - request_limit(self._window),
            grammar=grammar,
            on_text=show_answer,
            on_progress=show_progress,
        )
        usage = Usage(len(tokens), completion.output_tokens, completion.cached_tokens, 0.0)
        if completion.truncated:
            return Reply(answer_so_far(given + completion.text), finish="truncated", usage=usage)
        if step := parse(given + completion.text):
            return _as_reply(step, usage)
        raise ModelError(
            "malformed_reply",
            "The embedded model wrote neither a call nor an answer. A tool's schema, or the "
            "output schema, may be one that it can't be held to.",
            usage=usage,
        )


def request_limit(window: int) -> int:
    """A sixth of the window is kept for the reply."""
    return window - window // 6


async def _reviewed(
    write: Callable[[Steer | None], Awaitable[Reply]],
    first: Steer | None,
    progress: Progress,
    notify: Notify,
) -> Reply:
    """A step is written again for each new objection, up to a limit."""
    steers, reply = [first], await write(first)
    while reply.finish == "stop":
        steer = objection(_as_step(reply), progress)
        if steer is None or steer in steers or len(steers) > _REWRITES:
            return _as_reply(amended(_as_step(reply), progress), reply.usage)
        if reply.text:
            notify(Retrying("The answer came before the work was done.", len(steers), 0.0))
        steers.append(steer)
        again = await write(steer)
        reply = replace(again, usage=reply.usage + again.usage)
    return reply


def _as_step(reply: Reply) -> Step:
    return Step(reply.thought, next(iter(reply.calls), None), reply.text)


def _as_reply(step: Step, usage: Usage) -> Reply:
    return Reply(step.answer, (step.call,) if step.call else (), step.thought, usage=usage)


def _glance(request: Request, listing: Listing | None) -> str:
    """Shown with a user's turn, if it is news and the model could list the files anyway."""
    turns, last = request.history.turns, request.history.turns[-1]
    may_list = any(tool.name == "get_files_info" for tool in request.tools)
    if listing is None or not may_list or not isinstance(last, UserTurn) or last.is_feedback:
        return ""
    previous = next(filter(None, map(prompt.glance_of, reversed(turns))), "")
    return "" if listing.glance() == previous else listing.glance()

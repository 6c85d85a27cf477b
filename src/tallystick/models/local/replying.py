"""Getting one reply from a loaded model: prompt it, constrain it, and review what it writes."""

import asyncio

from msgspec.structs import replace

from tallystick.core.errors import ContextOverflow, ModelError
from tallystick.core.messages import Reply, Usage, UserTurn
from tallystick.core.model import Notice, Notify, Request, Retrying, TextDelta
from tallystick.models.local import prompt
from tallystick.models.local.chatml import ChatML, Message
from tallystick.models.local.grammar import step_grammar
from tallystick.models.local.listing import Listing, list_workspace
from tallystick.models.local.offers import offered, simplified
from tallystick.models.local.prompt_cache import PromptCache
from tallystick.models.local.review import Objection, is_rambling, review
from tallystick.models.local.step import THOUGHT, Step, answer_so_far, parse

_LONG_READ_TOKENS = 500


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
        await self._cache.prime(prefix, notify)

        reply = await self._write(request, tokens, listing, None, notify)
        if reply.finish == "stop":
            step = Step(reply.thought, next(iter(reply.calls), None), reply.text)
            names = {tool.name for tool in request.tools}
            verdict = review(step, request.history.turns, names, listing)
            if isinstance(verdict, Step):
                reply = _as_reply(verdict, reply.usage)
            else:
                if reply.text:
                    notify(Retrying("The answer came before the work was done.", 1, 0.0))
                second = await self._write(request, tokens, listing, verdict, notify)
                reply = replace(second, usage=reply.usage + second.usage)
        return replace(reply, context_tokens=len(tokens), provider=prompt.PROVIDER, raw=glance)

    async def _write(
        self,
        request: Request,
        tokens: list[int],
        listing: Listing | None,
        objection: Objection | None,
        notify: Notify,
    ) -> Reply:
        given = f" {objection.thought}\n" if objection else ""
        tokens = tokens + await self._chatml.unfinished(Message("assistant", THOUGHT + given))
        tools = offered(request.tools, request.history.turns, listing)
        grammar = step_grammar(
            [tool for tool in tools if not objection or tool.name != objection.barred_tool],
            request.output_schema,
            with_thought=not objection,
            may_answer=not objection or objection.may_answer,
        )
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


def _as_reply(step: Step, usage: Usage) -> Reply:
    return Reply(step.answer, (step.call,) if step.call else (), step.thought, usage=usage)


def _glance(request: Request, listing: Listing | None) -> str:
    """Shown with a user's turn, if it is news and the model could list the files anyway."""
    turns = request.history.turns
    may_list = any(tool.name == "get_files_info" for tool in request.tools)
    if listing is None or not may_list or not isinstance(turns[-1], UserTurn):
        return ""
    previous = next(filter(None, map(prompt.glance_of, reversed(turns))), "")
    return "" if listing.glance() == previous else listing.glance()

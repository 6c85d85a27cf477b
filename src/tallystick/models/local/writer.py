"""Having a loaded model continue a prompt, within a grammar."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tallystick.core.errors import ContextOverflow
from tallystick.core.model import Notice, Notify, TextDelta
from tallystick.models.local.chatml import ChatML, Message
from tallystick.models.local.engine import Written
from tallystick.models.local.prompt_cache import PromptCache
from tallystick.models.local.repetition import is_repeating
from tallystick.models.truncation import request_limit

_LONG_READ_TOKENS = 500


@dataclass(frozen=True, slots=True)
class Prompt:
    """`fixed` is read once and cached on disk. The model goes on from `opening`.

    `answer_in` takes the model's text so far, and returns the part that the user may see.
    """

    fixed: Message
    messages: Sequence[Message]
    opening: str
    grammar: str
    answer_in: Callable[[str], str] = lambda _: ""
    max_tokens: int | None = None


class Writer:
    """`window` is the number of tokens that a request and its reply share."""

    def __init__(self, chatml: ChatML, cache: PromptCache, window: int) -> None:
        self._chatml = chatml
        self._cache = cache
        self._window = window

    async def write(self, prompt: Prompt, notify: Notify) -> Written:
        limit = request_limit(self._window)
        prefix = self._chatml.opening + await self._chatml.turns([prompt.fixed])
        tokens = prefix + await self._chatml.turns(prompt.messages)
        if len(tokens) > limit:
            raise ContextOverflow(
                f"The request has {len(tokens):,} tokens, and the embedded model takes {limit:,}."
            )
        tokens += await self._chatml.unfinished(Message("assistant", prompt.opening))
        await self._cache.prime(prefix, notify)
        sources = [message.text for message in prompt.messages if message.role == "user"]
        shown = 0

        def show_answer(text: str) -> bool:
            nonlocal shown
            if new := prompt.answer_in(text)[shown:]:
                shown += len(new)
                notify(TextDelta(new))
            return not is_repeating(text, sources)

        def show_progress(read: int, total: int) -> None:
            if total > _LONG_READ_TOKENS:
                notify(Notice(f"Reading {total:,} tokens", read / total))

        return await self._chatml.engine.complete(
            tokens,
            prompt.max_tokens or self._window - limit,
            grammar=prompt.grammar,
            on_text=show_answer,
            on_progress=show_progress,
        )

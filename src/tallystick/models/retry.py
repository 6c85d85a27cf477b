"""A wrapper for any model that retries a bounded number of times, and reports each retry."""

import asyncio
import random
from collections import Counter

from msgspec.structs import replace

from tallystick.core.errors import ModelError, TransientError, UnusableReply
from tallystick.core.messages import Reply, Usage
from tallystick.core.model import Model, Notify, Request, Retrying
from tallystick.models.wrapper import ModelWrapper

TRIES = 5
MAX_WAIT_SECONDS = 120
"""A per-minute quota never asks for longer. A run told to wait more stops, and can be resumed."""


class RetryingModel(ModelWrapper):
    def __init__(self, inner: Model, *, first_delay: float = 1.0) -> None:
        super().__init__(inner)
        self._first_delay = first_delay

    async def reply(self, request: Request, notify: Notify) -> Reply:
        wasted = Usage()
        failures: Counter[str] = Counter()
        while True:
            try:
                reply = await self._inner.reply(request, notify)
            except ModelError as error:
                wasted += error.usage or Usage()
                delay = self._delay(error, failures)
                if delay is None:
                    error.usage = wasted
                    raise
                if isinstance(error, UnusableReply):
                    request = replace(request, hint=error.hint)
                notify(Retrying(str(error), failures.total(), delay))
                await asyncio.sleep(delay)
            else:
                return replace(reply, usage=wasted + reply.usage) if failures else reply

    def _delay(self, error: ModelError, failures: Counter[str]) -> float | None:
        """Count the failure, and return the seconds to wait, or None to give up."""
        if isinstance(error, UnusableReply):
            failures[error.code] += 1
            return 0.0 if failures[error.code] <= error.retries else None
        failures["transient"] += 1
        if not isinstance(error, TransientError) or failures["transient"] >= TRIES:
            return None
        jitter = random.uniform(0, self._first_delay / 4)
        if error.retry_after is None:
            return self._first_delay * 2.0 ** (failures["transient"] - 1) + jitter
        return error.retry_after + jitter if error.retry_after <= MAX_WAIT_SECONDS else None

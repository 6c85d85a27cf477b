"""What a reply cost, by genai-prices. That is slow to import, so prices are cached for a day."""

import asyncio
import os
import time
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tallystick.core.errors import ModelError
from tallystick.core.messages import Reply, Usage
from tallystick.core.model import Model, Notice, Notify, Request
from tallystick.models.wrapper import ModelWrapper

Tiers = list[tuple[int, float]]
"""(threshold, dollars per million tokens) pairs. A rate applies above that many input tokens."""


class Price(msgspec.Struct, frozen=True):
    input: Tiers
    cached: Tiers
    output: Tiers
    cache_write: Tiers

    def cost(self, usage: Usage) -> float:
        def rate(tiers: Tiers) -> float:
            return [dollars for start, dollars in tiers if usage.input_tokens > start][-1]

        uncached = usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens
        millionths = (
            uncached * rate(self.input)
            + usage.cache_write_tokens * rate(self.cache_write)
            + usage.cached_tokens * rate(self.cached)
            + usage.output_tokens * rate(self.output)
        )
        return round(millionths / 1e6, 12)


class _Remembered(msgspec.Struct):
    day: str
    prices: dict[str, Price | None]


class PricedModel(ModelWrapper):
    """`provider` is a genai-prices provider id, or the URL of the provider's API."""

    def __init__(self, inner: Model, *, provider: str, model_id: str, cache: Path) -> None:
        super().__init__(inner)
        self._provider = provider
        self._model_id = model_id
        self._path = cache / "prices-v2.json"
        self._known = _Remembered("", {})
        self._lock = asyncio.Lock()
        self._warned = False

    async def reply(self, request: Request, notify: Notify) -> Reply:
        try:
            reply = await self._inner.reply(request, notify)
        except ModelError as error:
            if error.usage and error.usage != Usage():
                error.usage = await self._priced(error.usage, "", notify)
            raise
        return replace(reply, usage=await self._priced(reply.usage, reply.model, notify))

    async def _priced(self, usage: Usage, answered_by: str, notify: Notify) -> Usage:
        if usage.cost_usd is not None:  # The service reported the cost.
            return usage
        # A retired or `-latest` name is served by another model, and billed as that one.
        price = await self._price(answered_by or self._model_id)
        price = price or await self._price(self._model_id)
        if price:
            return replace(usage, cost_usd=price.cost(usage))
        if not self._warned:
            self._warned = True
            notify(Notice(f"{self.name} has no known price, so only the step cap limits the run."))
        return usage

    async def _price(self, model_id: str) -> Price | None:
        key, today = f"{self._provider} {model_id}", time.strftime("%F", time.gmtime())
        if self._known.day != today:
            self._known = self._recall(today)
        if key not in self._known.prices:
            async with self._lock:
                if key not in self._known.prices:
                    price = await asyncio.to_thread(look_up, self._provider, model_id)
                    self._known.prices[key] = price
                    self._remember()
        return self._known.prices[key]

    def _recall(self, today: str) -> _Remembered:
        with suppress(OSError, msgspec.DecodeError):
            stored = msgspec.json.decode(self._path.read_bytes(), type=_Remembered)
            if stored.day == today:
                return stored
        return _Remembered(today, {})

    def _remember(self) -> None:
        """A cache that can't be written only costs the next process some time."""
        draft = self._path.with_suffix(f".{os.getpid()}")
        with suppress(OSError):
            draft.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(msgspec.json.encode(self._known))
            draft.replace(self._path)


def look_up(provider: str, model_id: str) -> Price | None:
    import genai_prices.types

    def tiers(rate: object) -> Tiers:
        if isinstance(rate, genai_prices.types.TieredPrices):
            return [(-1, float(rate.base)), *((t.start, float(t.price)) for t in rate.tiers)]
        return [(-1, float(str(rate)))]

    nothing = genai_prices.Usage()
    try:
        if "://" in provider:
            found = genai_prices.calc_price(nothing, model_id, provider_api_url=provider)
        else:
            found = genai_prices.calc_price(nothing, model_id, provider_id=provider)
    except LookupError:
        return None
    rates = vars(found.model_price)
    input_rate, output_rate = rates.get("input_mtok"), rates.get("output_mtok")
    if input_rate is None or output_rate is None:
        return None
    read, write = (rates.get(f"cache_{each}_mtok") or input_rate for each in ("read", "write"))
    return Price(tiers(input_rate), tiers(read), tiers(output_rate), tiers(write))

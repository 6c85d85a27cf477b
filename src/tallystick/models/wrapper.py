"""The base of a model that adds one behaviour to another."""

from tallystick.core.model import Model


class ModelWrapper:
    def __init__(self, inner: Model) -> None:
        self._inner = inner

    @property
    def name(self) -> str:
        return self._inner.name

    @property
    def context_tokens(self) -> int:
        return self._inner.context_tokens

    @property
    def sees(self) -> bool:
        return self._inner.sees

    async def close(self) -> None:
        await self._inner.close()

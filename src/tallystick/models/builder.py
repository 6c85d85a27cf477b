"""Gathering a stream's events into one reply. Each wire format has its own subclass."""

from abc import ABC, abstractmethod

from msgspec.structs import replace

from tallystick.core.messages import Call, Reply, Usage
from tallystick.core.model import Notify
from tallystick.models.errors import empty_reply


class Builder(ABC):
    """`usage` is kept up to date, as an attempt that fails halfway is billed too."""

    def __init__(self, notify: Notify, provider: str) -> None:
        self.usage = Usage()
        self._notify = notify
        self._provider = provider
        self._model = ""

    @abstractmethod
    def add(self, data: bytes) -> None:
        """Takes the next event, and raises `ModelError` if it reports a failure."""

    @abstractmethod
    def finish(self) -> Reply:
        """Judges how the stream ended, and raises `ModelError` if there is no reply to use."""

    def _draft(self, text: str, thought: str) -> Reply:
        """The fields that every reply has, even one that was blocked or cut short."""
        return Reply(
            text=text,
            thought=thought,
            usage=self.usage,
            context_tokens=self.usage.input_tokens,
            model=self._model,
        )

    def _whole(self, draft: Reply, calls: tuple[Call, ...], raw: str = "") -> Reply:
        """Completes a reply that ended normally. Only such a reply has calls and raw parts."""
        if not (calls or draft.text.strip()):
            raise empty_reply()
        return replace(draft, calls=calls, provider=self._provider, raw=raw)

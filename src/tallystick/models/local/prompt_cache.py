"""Keeping the fixed prompt's KV cache on disk, so that a new process need not read it again."""

import hashlib
import os
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from tallystick.core.errors import ModelError
from tallystick.core.model import Notice, Notify
from tallystick.models.local.engine import Engine

MAX_SAVED_PROMPTS = 6

_ABANDONED_SECONDS = 3600
_PREPARING = "Preparing the embedded model (once for each set of tools)"


class PromptCache:
    def __init__(self, engine: Engine, folder: Path) -> None:
        self._engine = engine
        self._folder = folder
        self._loaded: list[int] = []
        model = engine.model.stat()
        self._identity = (str(engine.model), model.st_size, model.st_mtime_ns, version("xllamacpp"))

    async def prime(self, prefix: list[int], notify: Notify) -> None:
        """Have the engine's slot start with `prefix`."""
        if prefix == self._loaded:
            return
        self._loaded = []
        digest = hashlib.sha256(repr((self._identity, prefix)).encode()).hexdigest()
        saved = self._folder / f"{digest[:32]}.kv"
        if not await self._restore(saved):
            await self._engine.complete(
                prefix, 1, on_progress=lambda read, total: notify(Notice(_PREPARING, read / total))
            )
            await self._save(saved)
        self._loaded = prefix

    async def _restore(self, saved: Path) -> bool:
        """A damaged file counts as a cache miss, and is then overwritten."""
        try:
            await self._engine.ask("/slots/0?action=restore", {"filename": saved.name})
        except ModelError:
            return False
        with suppress(OSError):
            os.utime(saved)
        return True

    async def _save(self, saved: Path) -> None:
        """A full or read-only disk only makes the next start slow."""
        draft = saved.with_suffix(f".{os.getpid()}-{id(self)}.part")
        with suppress(ModelError, OSError):
            try:
                await self._engine.ask("/slots/0?action=save", {"filename": draft.name})
                draft.replace(saved)
            finally:
                draft.unlink(missing_ok=True)
            self._evict()

    def _evict(self) -> None:
        by_use = sorted(self._folder.glob("*.kv"), key=os.path.getmtime)
        long_ago = time.time() - _ABANDONED_SECONDS
        drafts = [each for each in self._folder.glob("*.part") if each.stat().st_mtime < long_ago]
        for path in by_use[:-MAX_SAVED_PROMPTS] + drafts:
            path.unlink(missing_ok=True)

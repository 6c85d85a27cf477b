"""The embedded model as the loop sees it: fetched and loaded on first use, then kept loaded."""

import asyncio
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from msgspec.structs import replace

from tallystick.core.errors import ModelError, UsageError
from tallystick.core.messages import Reply
from tallystick.core.model import Confirm, Notice, Notify, Request
from tallystick.models.local.chatml import ChatML
from tallystick.models.local.engine import Engine, Written
from tallystick.models.local.prompt import PROVIDER
from tallystick.models.local.prompt_cache import PromptCache
from tallystick.models.local.step_prompt import step_prompt, step_reply
from tallystick.models.local.weights import SMOLLM3, cache_folder, obtain
from tallystick.models.local.writer import Prompt, Writer
from tallystick.models.truncation import request_limit

WINDOW_TOKENS = 12_288
"""The largest window whose KV cache (0.9 GB) leaves SmolLM3 well under 4 GB of memory."""

_SMALL_MODEL = (
    "This is a small model that runs on your machine: good for simple goals, and apt to slip on "
    "harder ones. Set GEMINI_API_KEY to use Gemini instead."
)


class LocalModel:
    """`name` is `local` or `local:FILE.gguf`. `confirm` is asked before a download, and blocks."""

    sees = False

    def __init__(self, name: str = "local", *, confirm: Confirm | None = None) -> None:
        if not find_spec("xllamacpp"):
            raise UsageError(
                "the embedded model is not installed, as its engine has no build for Windows on "
                "ARM or macOS 12. Install Ollama and use -m ollama:NAME, or set GEMINI_API_KEY"
            )
        self.name = name
        self._file = None if name == "local" else _model_file(name.removeprefix("local:"))
        self._confirm = confirm
        self._window = WINDOW_TOKENS
        self._lock = asyncio.Lock()
        self._engine: Engine | None = None
        self._writer: Writer | None = None

    @property
    def context_tokens(self) -> int:
        return request_limit(self._window)

    async def reply(self, request: Request, notify: Notify) -> Reply:
        written = await self.write(step_prompt(request, request.tools), notify)
        return replace(step_reply(written), model=self.name, provider=PROVIDER)

    async def write(self, prompt: Prompt, notify: Notify) -> Written:
        if self._lock.locked():
            notify(Notice("Waiting for the embedded model, which is busy with another run."))
        async with self._lock:
            if not (self._writer and self._engine and self._engine.alive):
                await self.close()
                self._writer = await self._load(notify)
            return await self._writer.write(prompt, notify)

    async def close(self) -> None:
        engine, self._engine, self._writer = self._engine, None, None
        if engine:
            await engine.close()

    async def _load(self, notify: Notify) -> Writer:
        file = self._file or await obtain(SMOLLM3, self._confirm, notify)
        prompts = cache_folder() / "prompts"
        with suppress(OSError):
            prompts.mkdir(parents=True, exist_ok=True)
        if not self._file:
            _warn_once_of_small_model(notify)
        notify(Notice(f"Loading {file.stem}", 0.0))
        self._engine = engine = Engine(file)
        try:
            await engine.load(WINDOW_TOKENS, prompts)
            chatml = await ChatML.of(engine)
            # The window is smaller than we asked for if the model was trained on a smaller one.
            self._window = (await engine.ask("/props"))["default_generation_settings"]["n_ctx"]
        except (ModelError, asyncio.CancelledError):
            await self.close()
            raise
        notify(Notice(f"Loading {file.stem}", 1.0))
        return Writer(chatml, PromptCache(engine, prompts), self._window)


def _model_file(given: str) -> Path:
    file = Path(given).expanduser().absolute()
    try:
        with file.open("rb") as stream:
            magic = stream.read(4)
    except OSError as error:
        raise UsageError(f"The model file {file} can't be read: {error.strerror}.") from error
    if magic != b"GGUF":
        raise UsageError(f"{file} is not a GGUF model file.")
    return file


def _warn_once_of_small_model(notify: Notify) -> None:
    marker = cache_folder() / "small-model-remark"
    if not marker.exists():
        notify(Notice(_SMALL_MODEL))
        with suppress(OSError):
            marker.touch()

"""Finding a published model in the user's cache folder, or fetching it on first use."""

import asyncio
import os
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import aiohttp
from platformdirs import user_cache_path

from tallystick.core.errors import ModelError
from tallystick.core.file_lock import FileLock
from tallystick.core.model import Confirm, Notice, Notify
from tallystick.models.local import hub

_ALTERNATIVES = "You can also set GEMINI_API_KEY, or name a model file with -m local:FILE.gguf."


@dataclass(frozen=True, slots=True)
class Published:
    """`ready_made` is a GGUF's repository, file and commit.

    `shards` are the publisher's safetensors, at its commit `revision`. Both commits are fixed, so
    that a later upload changes nothing.
    """

    repository: str
    licence: str
    shards: tuple[str, ...]
    ready_made: tuple[str, str, str] | None = None
    revision: str = "main"

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]

    @property
    def path(self) -> Path:
        return cache_folder() / "models" / f"{self.name}.gguf"


SMOLLM3 = Published(
    "HuggingFaceTB/SmolLM3-3B",
    "Apache-2.0",
    ("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"),
    ready_made=(
        "ggml-org/SmolLM3-3B-GGUF",
        "SmolLM3-Q4_K_M.gguf",
        "4965cb60b150737b68a0408c36aeefb65078f894",
    ),
    revision="fcdab600285a1a9288ed2b08a38e2499bb9cca79",
)


def cache_folder() -> Path:
    return user_cache_path("tallystick", appauthor=False)


async def obtain(model: Published, confirm: Confirm | None, notify: Notify) -> Path:
    if model.path.exists():
        return model.path
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise _unavailable(f"{model.name} is not downloaded yet, and HF_HUB_OFFLINE is set.")
    try:
        await _fetch_under_lock(model, confirm, notify)
    except hub.Refused as error:
        raise _unavailable(str(error)) from error
    except (aiohttp.ClientError, TimeoutError) as error:
        # A response error's own text may quote a proxy's URL, with its password.
        cause = error.message if isinstance(error, aiohttp.ClientResponseError) else str(error)
        raise _unavailable(
            f"{model.name} could not be downloaded: {cause or 'the hub timed out'}. "
            "Another try carries on from what has arrived."
        ) from error
    except OSError as error:
        raise _unavailable(
            f"{model.name} can't be kept in {model.path.parent}: {error}."
        ) from error
    return model.path


async def _fetch_under_lock(model: Published, confirm: Confirm | None, notify: Notify) -> None:
    model.path.parent.mkdir(parents=True, exist_ok=True)
    with closing(FileLock(model.path.with_name(f"{model.name}.lock"))) as lock:
        if not lock.try_to_take():
            notify(Notice(f"Waiting for another process, which is fetching {model.name}."))
            while not lock.try_to_take():  # noqa: ASYNC110
                await asyncio.sleep(0.25)
        if not model.path.exists():
            await _fetch(model, confirm, notify)


async def _fetch(model: Published, confirm: Confirm | None, notify: Notify) -> None:
    folder = model.path.with_name(f"{model.name}.download")
    folder.mkdir(exist_ok=True)
    async with hub.connect() as session:
        files = await _choose_files(session, model)
        await _announce(model, files, folder, confirm, notify)
        total, done = sum(file.size for file in files), 0
        show = _progress(f"Downloading {model.name} ({_size(total)})", notify)

        def report(arrived: int) -> None:
            show((done + arrived) / total)

        for file in files:
            await hub.download(session, file, folder, report)
            done += file.size
    finished = folder / files[0].name if len(files) == 1 else await _convert(model, folder, notify)
    with finished.open("rb+") as stream:
        await asyncio.to_thread(os.fsync, stream.fileno())
    finished.replace(model.path)
    shutil.rmtree(folder)


async def _choose_files(session: aiohttp.ClientSession, model: Published) -> list[hub.RemoteFile]:
    if model.ready_made:
        try:
            return [await hub.look_up(session, *model.ready_made)]
        except hub.Refused:
            pass  # A mirror may hold only what the publisher released.
    names = ("config.json", "tokenizer.json", *model.shards)
    return [await hub.look_up(session, model.repository, name, model.revision) for name in names]


async def _announce(
    model: Published,
    files: list[hub.RemoteFile],
    folder: Path,
    confirm: Confirm | None,
    notify: Notify,
) -> None:
    total = sum(file.size for file in files)
    missing = total - sum(file.bytes_in(folder) for file in files)
    # A 16-bit weight takes about 5 bits once converted.
    converted = total * 5 // 16 if len(files) > 1 else 0
    free = shutil.disk_usage(folder).free
    if free < missing + converted:
        raise _unavailable(
            f"{model.name} needs {_size(missing + converted)} in {folder.parent}, "
            f"which has {_size(free)} free."
        )
    message = (
        f"The embedded model, {model.name} ({model.licence}), needs a download of {_size(total)} "
        f"from {hub.endpoint().rpartition('@')[2].removeprefix('https://')} into {folder.parent}."
    )
    if converted:
        message += f" It is converted there, and only {_size(converted)} is kept."
    if missing < total:
        message += f" {_size(total - missing)} has already arrived."
    if confirm is None:
        notify(Notice(message))
    elif not await _ask(confirm, f"{message} Download it?"):
        raise ModelError("download_declined", f"Nothing was downloaded. {_ALTERNATIVES}")


async def _ask(confirm: Confirm, question: str) -> bool:
    """Asks in a daemon thread: an executor's thread would block Ctrl-C until someone answered."""
    answer: Future[bool] = Future()
    answer.set_running_or_notify_cancel()

    def ask() -> None:
        try:
            answer.set_result(confirm(question))
        except BaseException as error:
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    return await asyncio.wrap_future(answer)


async def _convert(model: Published, folder: Path, notify: Notify) -> Path:
    target = folder / "converted.gguf"
    loop = asyncio.get_running_loop()
    show = _progress(f"Converting {model.name}", notify)
    abandoned = threading.Event()

    def report(share: float) -> None:
        if abandoned.is_set():
            raise InterruptedError
        loop.call_soon_threadsafe(show, share)

    def work() -> None:
        from tallystick.models.local.conversion import convert

        convert(folder, target, report)

    try:
        await asyncio.to_thread(work)
    except (ValueError, KeyError) as error:
        raise _unavailable(
            f"{model.name} could not be converted ({error!r}). Delete {folder} to start again."
        ) from error
    finally:
        abandoned.set()
    show(1.0)
    return target


def _progress(message: str, notify: Notify) -> Callable[[float], None]:
    shown = -1

    def report(share: float) -> None:
        nonlocal shown
        if int(share * 100) != shown:
            shown = int(share * 100)
            notify(Notice(message, share))

    return report


def _size(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


def _unavailable(message: str) -> ModelError:
    return ModelError("model_unavailable", f"{message} {_ALTERNATIVES}")

"""`Agent`: the loop behind `tally`, for a Python program."""

import asyncio
import logging
import os
import threading
import weakref
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterable
from contextlib import suppress
from copy import deepcopy
from functools import partial
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar

from tallystick.api.background import Background
from tallystick.api.driver import Approve, Driver, RunReference, Setup, Swaps
from tallystick.api.functions import FunctionTool, as_tool
from tallystick.api.options import given_options
from tallystick.api.result import Result
from tallystick.core.errors import UsageError
from tallystick.core.events import NumbersMode
from tallystick.core.journal import Entry
from tallystick.core.messages import Json
from tallystick.core.model import Live, Model
from tallystick.core.state import RunState
from tallystick.runtime.options import options_from
from tallystick.runtime.tools import check_names
from tallystick.runtime.workspaces import choose_workspace
from tallystick.settings import load_settings
from tallystick.views.payloads import payload_of

if TYPE_CHECKING:
    import typing_extensions
    from typing_extensions import TypeForm

    from tallystick.receipts.explain.results import Why
    from tallystick.receipts.replay.verify import VerifyReport
    from tallystick.workspace.undo import UndoReport

    _T = typing_extensions.TypeVar("_T", default=Any)
else:
    _T = TypeVar("_T")

_P = ParamSpec("_P")
_R = TypeVar("_R")
_Method = Callable[Concatenate[Driver, _P], Coroutine[Any, Any, _R]]
_log = logging.getLogger("tallystick")


class Agent:
    """Carries out goals in one workspace. Any number of tasks and threads may share it.

    The options are those of `tally`, and settings come from the environment as they do for it.
    `tools` add to the built-in ones. `approve` is asked about each call that needs approval, and
    turns `ask` on: it returns True to allow the call, or False or a reason to refuse it.

    Wherever a method takes a `run`, that is a result, an id or an id's prefix, and by default the
    workspace's latest run.
    """

    def __init__(
        self,
        *,
        workspace: str | os.PathLike[str] | None = None,
        model: str | Model | None = None,
        tools: Iterable[Callable[..., Any] | FunctionTool] = (),
        enabled_tools: Iterable[str] | None = None,
        approve: Approve | None = None,
        ask: bool | None = None,
        max_steps: int | None = None,
        max_cost: float | None = None,
        read_only: bool | None = None,
        web: bool | None = None,
        no_sandbox: bool | None = None,
        numbers: NumbersMode | None = None,
        mcp_config: str | os.PathLike[str] | None = None,
        timeout: float | None = None,
        python: str | os.PathLike[str] | None = None,
        allow_read: Iterable[str | os.PathLike[str]] | None = None,
        env: Iterable[str] | None = None,
        check: str | None = None,
    ) -> None:
        if workspace == "":
            raise UsageError("the workspace is an empty path")
        if callable(tools) or isinstance(tools, FunctionTool) or isinstance(enabled_tools, str):
            raise UsageError("tools and enabled_tools each take a list")
        if approve is not None and not callable(approve):
            raise UsageError(f"approve must be a function, not {approve!r}")
        settings = load_settings()
        chosen = choose_workspace(workspace or settings.workspace)
        for notice in settings.notices:
            _log.warning("%s", notice)
        if not chosen.files:
            _log.warning("File and script tools are off in %s; name a workspace.", chosen.path)
        given = given_options(
            model=getattr(model, "name", model) if hasattr(model, "reply") else model,
            enabled_tools=None if enabled_tools is None else tuple(enabled_tools),
            ask=True if approve and ask is None else ask,
            max_steps=max_steps,
            max_cost=max_cost,
            read_only=read_only,
            web=web,
            no_sandbox=no_sandbox,
            numbers=numbers,
            mcp_config=mcp_config,
            timeout=timeout,
            python=python,
            allow_read=allow_read,
            env=env,
            check=check,
        )
        defaults = options_from(settings, files=chosen.files)
        models = () if model is None or isinstance(model, str) else (model,)
        extra = tuple(map(as_tool, tools))
        check_names(extra, given.get("enabled_tools", ()))
        self._setup = Setup(settings, chosen.path, defaults, given, models, extra, approve)
        self._lock = threading.Lock()
        self._started: tuple[Background, Driver] | None = None

    async def run(
        self,
        goal: str,
        *,
        continue_run: RunReference = None,
        output_type: "TypeForm[_T] | None" = None,
        output_schema: Json | None = None,
    ) -> Result[_T]:
        """Carry out `goal`. A run that fails or stops short is a result too: read its `status`.

        Cancelling the call cancels the run, which can then be resumed.
        """
        return await self._call(Driver.run, goal, continue_run, output_type, output_schema)

    def run_sync(
        self,
        goal: str,
        *,
        continue_run: RunReference = None,
        output_type: "TypeForm[_T] | None" = None,
        output_schema: Json | None = None,
    ) -> Result[_T]:
        """`run`, blocking. It also works while an event loop is running, as in a notebook."""
        return self._call_blocking(Driver.run, goal, continue_run, output_type, output_schema)

    async def stream(
        self,
        goal: str,
        *,
        continue_run: RunReference = None,
        output_type: "TypeForm[Any] | None" = None,
        output_schema: Json | None = None,
    ) -> AsyncGenerator[Json]:
        """`run`, as the events that `tally --events` prints. Leaving early cancels the run."""
        background, driver = self._start()
        loop, events = asyncio.get_running_loop(), asyncio.Queue[Json | None]()

        def hand_over(event: Json | None) -> None:
            with suppress(RuntimeError):  # The caller's loop has closed.
                loop.call_soon_threadsafe(events.put_nowait, event)

        def listen(state: RunState, item: Entry | Live) -> None:
            hand_over(deepcopy(payload_of(state, item)))

        job = background.start(
            partial(driver.run, goal, continue_run, output_type, output_schema, listen)
        )
        job.outcome.add_done_callback(lambda _: hand_over(None))
        try:
            while event := await events.get():
                yield event
            job.outcome.result()
        finally:
            await job.abandon()

    async def resume(
        self,
        run: RunReference = None,
        *,
        approve: bool | str | None = None,
        max_steps: int | None = None,
        max_cost: float | None = None,
        output_type: "TypeForm[_T] | None" = None,
    ) -> Result[_T]:
        """Carry on a run that was stopped, paused or killed. Caps count the whole run.

        It keeps its options, but for those given to this agent. `approve` answers the approval
        that it is waiting for.
        """
        return await self._call(Driver.resume, run, approve, max_steps, max_cost, output_type)

    def resume_sync(
        self,
        run: RunReference = None,
        *,
        approve: bool | str | None = None,
        max_steps: int | None = None,
        max_cost: float | None = None,
        output_type: "TypeForm[_T] | None" = None,
    ) -> Result[_T]:
        return self._call_blocking(Driver.resume, run, approve, max_steps, max_cost, output_type)

    async def undo(
        self,
        run: RunReference = None,
        *,
        dry_run: bool = False,
        redo: bool = False,
        force: bool = False,
    ) -> "UndoReport":
        """Restore the files that a run changed, leaving alone any that were edited since.

        With `force` those are replaced too, and a redo brings them back.
        """
        return await self._call(Driver.undo, run, dry_run, redo, force)

    def undo_sync(
        self,
        run: RunReference = None,
        *,
        dry_run: bool = False,
        redo: bool = False,
        force: bool = False,
    ) -> "UndoReport":
        return self._call_blocking(Driver.undo, run, dry_run, redo, force)

    async def verify(self, run: RunReference = None) -> "VerifyReport":
        """Check, with no model, that a run's numbers still hold."""
        return await self._call(Driver.verify, run)

    def verify_sync(self, run: RunReference = None) -> "VerifyReport":
        return self._call_blocking(Driver.verify, run)

    async def refresh(
        self,
        run: RunReference = None,
        *,
        swaps: Swaps | None = None,
        dry_run: bool = False,
        include_edited: bool = False,
    ) -> Result[Any]:
        """Do a run's work again on today's files, with no model, and update its numbers.

        `swaps` maps a file that the run read to the one to read instead. See the result's
        `updates` and `review`. If a call fails, its status is "failed" and no file has changed.
        """
        return await self._call(Driver.refresh, run, swaps, dry_run, include_edited)

    def refresh_sync(
        self,
        run: RunReference = None,
        *,
        swaps: Swaps | None = None,
        dry_run: bool = False,
        include_edited: bool = False,
    ) -> Result[Any]:
        return self._call_blocking(Driver.refresh, run, swaps, dry_run, include_edited)

    async def why(self, number: str, run: RunReference = None) -> "Why":
        """Follow a number, as it is written, down to the rows that went into it."""
        return await self._call(Driver.why, number, run)

    def why_sync(self, number: str, run: RunReference = None) -> "Why":
        return self._call_blocking(Driver.why, number, run)

    async def rows_behind(self, number: str, run: RunReference = None) -> bytes:
        """All the rows that went into a number, as the content of a CSV file."""
        return await self._call(Driver.rows_behind, number, run)

    def rows_behind_sync(self, number: str, run: RunReference = None) -> bytes:
        return self._call_blocking(Driver.rows_behind, number, run)

    def close(self) -> None:
        """Cancel what is running, and free connections, MCP servers and the embedded model.

        That also happens when the agent is discarded, and at exit. A later call opens them again.
        """
        with self._lock:
            started, self._started = self._started, None
        if started:
            started[0].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)

    async def _call(self, method: _Method[_P, _R], *args: _P.args, **kwargs: _P.kwargs) -> _R:
        background, driver = self._start()
        return await background.call(partial(method, driver, *args, **kwargs))

    def _call_blocking(self, method: _Method[_P, _R], *args: _P.args, **kwargs: _P.kwargs) -> _R:
        background, driver = self._start()
        return background.call_blocking(partial(method, driver, *args, **kwargs))

    def _start(self) -> tuple[Background, Driver]:
        with self._lock:
            if not (self._started and self._started[0].is_usable):
                driver = Driver(self._setup)
                background = Background(driver.close)
                weakref.finalize(self, background.stop)
                self._started = background, driver
            return self._started

"""The event loop on which Tallystick runs."""

import asyncio
import os
import sys
from collections.abc import Coroutine
from typing import Any, TypeVar

_Result = TypeVar("_Result")


def new_loop() -> asyncio.AbstractEventLoop:
    """psycopg can't use Windows' usual loop, which is otherwise the better one there."""
    if sys.platform == "win32" and os.environ.get("TALLY_DATABASE_URL", "").strip():
        return asyncio.SelectorEventLoop()
    return asyncio.new_event_loop()


def run_to_end(work: Coroutine[Any, Any, _Result]) -> _Result:
    with asyncio.Runner(loop_factory=new_loop) as runner:
        return runner.run(work)

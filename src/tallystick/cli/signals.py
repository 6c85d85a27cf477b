"""Turning Ctrl-C, a kill and a closed terminal into a cancellation, so that work is tidied up."""

import asyncio
import signal
from typing import Any

_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")


async def wait_cancelling_on_signals(task: asyncio.Task[Any]) -> list[int]:
    """Waits for the task, cancelling it on a signal. Returns the signals received.

    A second signal kills the process, which the journal and the sandbox also survive.
    """
    loop = asyncio.get_running_loop()
    received: list[int] = []

    def cancel(number: int, _: object) -> None:
        received.append(number)
        signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(task.cancel)

    numbers = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]
    # Keep SIGHUP ignored under nohup, and Ctrl-\ ignored in a background job.
    numbers[2:] = [each for each in numbers[2:] if signal.getsignal(each) != signal.SIG_IGN]
    before = {number: signal.signal(number, cancel) for number in numbers}
    try:
        await asyncio.wait([task])
        return received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)

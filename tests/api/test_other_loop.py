import asyncio
import threading
from contextvars import ContextVar

import pytest

from tallystick.api.other_loop import run_on

label = ContextVar("label")


@pytest.fixture
def other():
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    yield loop
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


async def test_calls_that_are_sent_together_keep_their_own_context_and_outcome(other):
    async def work():
        return 1 / label.get(), asyncio.get_running_loop()

    async def call(value):
        label.set(value)
        return await run_on(other, work)

    half, failed, quarter = await asyncio.gather(*map(call, (2, 0, 4)), return_exceptions=True)
    assert (half, quarter) == ((0.5, other), (0.25, other))
    assert isinstance(failed, ZeroDivisionError)


async def test_cancelling_reaches_work_that_has_begun(other):
    begun, stopped = threading.Event(), threading.Event()

    async def work():
        try:
            begun.set()
            await asyncio.Event().wait()
        finally:
            stopped.set()

    task = asyncio.create_task(run_on(other, work))
    assert await asyncio.to_thread(begun.wait, 30)
    task.cancel()
    assert await asyncio.to_thread(stopped.wait, 30)


async def test_work_that_is_cancelled_before_it_is_sent_never_begins(other):
    begun = []

    async def work(name):
        begun.append(name)

    task = asyncio.create_task(run_on(other, lambda: work("cancelled")))
    await asyncio.sleep(0)
    task.cancel()
    await run_on(other, lambda: work("later"))
    assert begun == ["later"]


async def test_a_closed_loop_is_an_error_and_not_an_endless_wait():
    closed = asyncio.new_event_loop()
    closed.close()
    with pytest.raises(RuntimeError, match="closed"):
        await run_on(closed, lambda: asyncio.sleep(0))

import asyncio
import threading
from contextlib import ExitStack

import pytest

from tests.doubles.gemini import steps_so_far
from tests.server.serving import Client, eventually, in_thread


@pytest.fixture
def serve(gemini, folder):
    """Starts the service with these settings and run options, and gives a client."""
    with ExitStack() as stack:

        def start(environment=None, **options):
            url = stack.enter_context(in_thread(folder, environment, **options))
            return stack.enter_context(Client(url))

        yield start


@pytest.fixture
def client(serve):
    return serve()


class HeldModel:
    """Gives `replies` by step, so that a step can be asked again. Step `at` waits for `release`."""

    def __init__(self, replies, at):
        self._replies, self._at = replies, at
        self._released = threading.Event()
        self.waiting = 0

    async def __call__(self, body):
        step = steps_so_far(body)
        if step == self._at:
            self.waiting += 1
            while not self._released.is_set():
                await asyncio.sleep(0.02)
        return self._replies[step]

    def reached(self, count=1):
        eventually(lambda: self.waiting >= count)

    def release(self):
        self._released.set()


@pytest.fixture
def hold(gemini):
    def held(*replies, at=0):
        gemini.respond = HeldModel(replies, at)
        return gemini.respond

    return held

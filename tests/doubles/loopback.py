"""An aiohttp application on a loopback port, served from a thread of its own."""

import asyncio
import threading

from aiohttp import web


class LoopbackServer:
    """Subclasses give `routes`. Use it in a `with` block; `url` is its address."""

    def routes(self):
        raise NotImplementedError

    def __enter__(self):
        app = web.Application(client_max_size=256 * 2**20)
        app.add_routes(self.routes())
        self._runner = web.AppRunner(
            app, access_log=None, shutdown_timeout=0.05, handler_cancellation=True
        )
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._wait_for(self._runner.setup())
        self._wait_for(web.TCPSite(self._runner, "127.0.0.1", 0, backlog=4096).start())
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    def __exit__(self, *_):
        self._wait_for(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _wait_for(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(30)

"""Ways to start sooner that affect the whole process, and so are not for a user's own program."""

import atexit
import gc
import os
from importlib import import_module

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def collect_garbage_seldom() -> None:
    """Imports make many objects but little garbage, and no collection is needed at exit."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def load_aiohttp() -> None:
    """Importing aiohttp would read the system's certificates twice, for unused TLS contexts."""
    before = os.environ.get("SSL_CERT_FILE")
    os.environ["SSL_CERT_FILE"] = os.devnull
    try:
        import_module("aiohttp")
    finally:
        del os.environ["SSL_CERT_FILE"]
        if before is not None:
            os.environ["SSL_CERT_FILE"] = before

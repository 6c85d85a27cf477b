"""Ways to start sooner that affect the whole process, and so are not for a user's own program."""

import atexit
import gc
import os
from importlib import import_module

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def collect_garbage_seldom() -> None:
    """Imports make many objects and little garbage, and at the exit none needs to be found."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def load_aiohttp() -> None:
    """Its import reads all the system's certificates twice, for TLS contexts that we never use."""
    before = os.environ.get("SSL_CERT_FILE")
    os.environ["SSL_CERT_FILE"] = os.devnull
    try:
        import_module("aiohttp")
    finally:
        del os.environ["SSL_CERT_FILE"]
        if before is not None:
            os.environ["SSL_CERT_FILE"] = before

"""Loaded by a script's Python before the script, because this folder is on its PYTHONPATH."""

import os
import sys

if "TALLY_WATCH_LOG" in os.environ and sys.version_info >= (3, 8):
    __import__("tally_watch").start()

# From Python 3.14, `multiprocessing` starts workers through a server on a Unix socket.
if "TALLY_NO_UNIX_SOCKETS" in os.environ and sys.version_info >= (3, 14):
    import multiprocessing.context as _context

    # `set_start_method` would make the script's own call to it an error.
    _context._default_context._default_context = _context._concrete_contexts["spawn"]

# This file shadows the environment's own `sitecustomize`, so that is imported too, if it exists.
sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
_this = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError:
    sys.modules[__name__] = _this
